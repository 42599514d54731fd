// The `cover` stage: covered programs behave the same, and count what Istanbul counts.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, readFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { test } from "node:test";
import { createInstrumenter } from "istanbul-lib-instrument";
import { captures, filesIn, hopstage, programs, run, scratchFolder } from "../support/hopstage.mjs";
import {
  assertSameResults, awkwardPrograms, captureCases, libraries, misbehaving, outputsOf, sourceCases, workOf, writeInto,
} from "../support/printed_programs.mjs";

const nyc = createRequire(import.meta.url).resolve("nyc/bin/nyc.js");

/** Every file's coverage in a folder of results, by its path. */
function coverageIn(folder) {
  return Object.assign({}, ...filesIn(folder, ".json").map((file) => JSON.parse(readFileSync(file, "utf8"))));
}

/** What each of Istanbul's reports is made from. */
function counts({ statementMap, s, fnMap, f, branchMap, b }) {
  const rows = (map, row) => Object.keys(map).map((key) => row(map[key], key).join(" ")).sort();
  const place = ({ start }) => `${start.line}:${start.column}`;
  return {
    statements: rows(statementMap, (span, key) => [place(span), s[key]]),
    functions: rows(fnMap, ({ loc }, key) => [place(loc), f[key]]),
    branches: rows(branchMap, ({ type, loc }, key) => [type, loc.start.line, b[key]]),
  };
}

function istanbulInstrumented(file, output) {
  const instrumenter = createInstrumenter({ esModules: file.endsWith(".mjs"), autoWrap: true });
  const save = `process.on("exit", () => require("fs").writeFileSync(${JSON.stringify(output)},
    JSON.stringify(globalThis.__coverage__ ?? {})));`;
  return { text: instrumenter.instrumentSync(readFileSync(file, "utf8"), file), save };
}

/** Runs the files under Istanbul and under `cover`, and gives both results. */
function coverageOfBoth(files, textOf = (file) => run("cover", file)) {
  const [ours, theirs] = [scratchFolder(), scratchFolder()];
  const place = (folder, file, text) => writeInto(folder, basename(file).replace(/\.js$/, ".cjs"), text);
  outputsOf(files.map((file) => place(ours, file, textOf(file))), { cwd: ours });
  const instrumented = files.map((file) => istanbulInstrumented(file, join(theirs, "all.json")));
  outputsOf([
    writeInto(theirs, "save.cjs", instrumented[0].save),
    ...files.map((file, index) => place(theirs, file, instrumented[index].text)),
  ]);
  return [coverageIn(join(ours, ".nyc_output")), coverageIn(theirs)];
}

test("every shared program, and each of its captures, logs its .out when covered", () => {
  assert.deepEqual(misbehaving("cover", sourceCases()), {});
  // The URL dialect has no source, so the program must find it when it ends.
  const folder = scratchFolder();
  const cases = captureCases(["syntax"]).map(({ input, name }, index) => {
    const request = Buffer.from(readFileSync(input, "latin1").replaceAll('"/src/', '"'), "latin1");
    return { name, input: writeInto(folder, `${index}.request`, request) };
  });
  assert.deepEqual(misbehaving("cover", cases, { HOPSTAGE_COVERAGE: scratchFolder(), HOPSTAGE_COVERAGE_ROOT: programs }), {});
});

test("awkward syntax behaves the same when covered, also twice and among other probes", () => {
  for (const pipeline of ["cover", "cover+cover", "js2http+cover"]) assertSameResults(pipeline);
});

test("statements, functions and branches count as under Istanbul", () => {
  // Babel runs out of stack on the deep chain.
  const shared = sourceCases().filter(({ name }) => name !== "deep-chain").map(({ input }) => input);
  const renamed = scratchFolder();
  const awkward = awkwardPrograms.map((file) => writeInto(renamed, `awkward-${basename(file)}`, readFileSync(file)));
  const [ours, theirs] = coverageOfBoth([...shared, ...awkward]);
  for (const file of [...shared, ...awkward]) {
    const none = { statementMap: {}, fnMap: {}, branchMap: {} };
    const [found, expected] = [counts(ours[file]), counts(theirs[file] ?? none)];
    // This field's function could not keep its name beside a counter.
    if (file.endsWith("awkward-functions.js")) expected.statements.splice(expected.statements.indexOf("12:22 4"), 1);
    assert.deepEqual(found, expected, file);
  }
});

test("hopc's own trees count as their source does", () => {
  const cases = captureCases(["syntax"]).filter(({ input, name }) => input.includes("graph-") && name !== "imports");
  for (const release of ["3.3", "3.7"]) {
    const own = cases.filter(({ input }) => input.includes(`/${release}/`));
    const [fromCaptures, fromSource] = [scratchFolder(), scratchFolder()];
    misbehaving("cover", own, { HOPSTAGE_COVERAGE: fromCaptures });
    const names = new Set(own.map(({ name }) => name));
    misbehaving("cover", sourceCases().filter(({ name }) => names.has(name)), { HOPSTAGE_COVERAGE: fromSource });
    const byName = (folder) =>
      Object.fromEntries(Object.values(coverageIn(folder)).map((file) => [basename(file.path), counts(file)]));
    assert.deepEqual(byName(fromCaptures), byName(fromSource));
  }
});

for (const library of libraries) {
  test(`${library.name} still works when covered, and counts as under Istanbul`, () => {
    const [ours, theirs] = [scratchFolder(), scratchFolder()];
    const file = writeInto(ours, "library.cjs", run("cover", library.file));
    assert.equal(workOf(library, file, { cwd: ours }), workOf(library, library.file));
    const { text, save } = istanbulInstrumented(library.file, join(theirs, "all.json"));
    workOf(library, writeInto(theirs, "library.cjs", text + save));
    const [found, expected] = [coverageIn(join(ours, ".nyc_output")), coverageIn(theirs)].map((all) => all[library.file]);
    assert.deepEqual(counts(found), counts(expected));
    const ends = (coverage) => Object.values(coverage.statementMap).map((span) => JSON.stringify(span)).sort();
    assert.deepEqual(ends(found), ends(expected));
  });
}

test("`nyc report` reads the result", () => {
  const folder = scratchFolder();
  copyFileSync(join(programs, "early-return.js"), join(folder, "early.js"));
  writeInto(folder, "half.js", "function used(a) {\n  return a ? 1 : 2;\n}\nfunction unused() {\n  return 3;\n}\nused(1);\n");
  for (const name of ["early.js", "half.js", "half.js"]) {
    const covered = writeInto(folder, "covered.cjs", run("cover", name, { cwd: folder }));
    assert.equal(spawnSync(process.execPath, [covered], { cwd: folder }).status, 0);
  }
  assert.equal(readdirSync(join(folder, ".nyc_output")).length, 3);
  const reporters = ["text", "lcovonly", "html"].map((name) => `--reporter=${name}`);
  const report = spawnSync(process.execPath, [nyc, "report", ...reporters], { cwd: folder, encoding: "utf8" });
  assert.match(report.stdout, /early\.js\s*\|\s*100 \|\s*100 \|\s*100 \|\s*100 \|/);
  assert.match(report.stdout, /half\.js\s*\|\s*66\.66 \|\s*50 \|\s*50 \|\s*66\.66 \| 5/);
  assert.match(readFileSync(join(folder, "coverage/lcov.info"), "utf8"), /FNDA:2,used\nFNDA:0,unused\nDA:2,2\nDA:5,0\nDA:7,2\n/);
  assert.match(readFileSync(join(folder, "coverage/half.js.html"), "utf8"), /"statement not covered" >\s*return 3;<\/span>/);
});

test("without a source, lines come from the file when the program ends", () => {
  const folder = scratchFolder();
  const source = join(folder, "factorial.js");
  const request = readFileSync(join(captures, "3.7/url-syntax/factorial.request"), "utf8");
  const moved = writeInto(folder, "a.request", request.replaceAll('"/src/factorial.js"', JSON.stringify(source)));
  const covered = writeInto(folder, "covered.cjs", run("cover", moved, { emit: "js" }));
  const execute = () => spawnSync(process.execPath, [covered], { cwd: folder, encoding: "utf8" });
  assert.match(execute().stderr, /no coverage for .*factorial\.js, whose lines are unknown/);
  copyFileSync(join(programs, "factorial.js"), source);
  assert.equal(execute().stderr, "");
  const { statementMap, s } = coverageIn(join(folder, ".nyc_output"))[source];
  const lines = Object.keys(s).map((key) => [statementMap[key].start.line, s[key]]);
  assert.deepEqual(lines, [[1, 1], [5, 5], [6, 1], [8, 4], [11, 1]]);
});

test("a later tree is refused, with the driver line to use", () => {
  const refusal = (capture) => hopstage(["run", "cover", join(captures, capture, "factorial.request")]).stderr;
  assert.match(refusal("3.7/graph-symbol"), /tree-too-late[^]*--js-driver \.\.\.,syntax,cover\.hop /);
  assert.match(refusal("3.7/url-symbol"), /--js-driver \.\.\.,syntax,http:\S+\/hop\/cover /);
  assert.match(refusal("3.3/graph-symbol"), /--js-driver syntax,cover\.hop,sourcemap,\S+,scheme /);
});

test("every capture gets a reply that hopc's dialect can carry", () => {
  const some = ["destructuring", "async", "switch", "default-rest-spread", "empty"];
  for (const { input } of captureCases(["syntax"]).filter(({ name }) => some.includes(name))) {
    assert.match(run("cover", input), /J2SDeclFun[^]*hopstage\$cover_start|hopstage\$cover_start[^]*J2SDeclFun/);
  }
});

test("long chains stay flat", () => {
  const folder = scratchFolder();
  for (const link of ["a ? b : ", "a || ", "if (a) b; else "]) {
    const covered = run("cover", writeInto(folder, "chain.js", `${link.repeat(20_000)}c;`));
    assert.ok(covered.split("]++").length > 20_000);
  }
});

test("operators that are shared 64 levels deep are counted once each", () => {
  const folder = scratchFolder();
  const source = writeInto(folder, "a.js", Array(65).fill("a").join(" || "));
  const graph = JSON.parse(run("identity", source, { emit: "json" }));
  for (const { fields } of graph.nodes.filter((node) => node.class === "J2SBinary")) fields.rhs = fields.lhs;
  const covered = JSON.parse(run("cover", writeInto(folder, "a.json", JSON.stringify(graph))));
  assert.ok(covered.nodes.length < 5000);
});
