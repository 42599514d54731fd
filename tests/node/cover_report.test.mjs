// `hopstage cover report`: its figures are nyc's, and other tools read its formats.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { createInstrumenter } from "istanbul-lib-instrument";
import { filesIn, folderWith, hopstage, run, scratchFolder, seededRandom } from "../support/hopstage.mjs";

const require = createRequire(import.meta.url);

const project = (files) => realpathSync(folderWith(files));

function succeed(command, args, options) {
  const result = spawnSync(command, args, { encoding: "utf8", ...options });
  assert.equal(result.status, 0, result.error ?? result.stderr);
  return result;
}

/** Runs a covered copy of the file, in one process for each list of arguments. */
function runCovered(cwd, name, ...argumentLists) {
  const copy = join(scratchFolder(), "covered.cjs");
  writeFileSync(copy, run("cover", join(cwd, name)));
  for (const args of argumentLists.length ? argumentLists : [[]]) succeed(process.execPath, [copy, ...args], { cwd });
}

const report = (cwd, ...args) => hopstage(["cover", "report", ...args], { cwd });
function reported(cwd, format, ...args) {
  const result = report(cwd, "--format", format, ...args);
  assert.equal(result.status, 0, result.stderr);
  return format === "json" ? JSON.parse(result.stdout) : result.stdout;
}
const namesIn = (cwd, ...args) => Object.keys(reported(cwd, "json", ...args)).map((path) => path.slice(cwd.length + 1));

function rows({ statementMap, s, fnMap, f, branchMap, b }) {
  const each = (map, row) => Object.keys(map).map((key) => JSON.stringify(row(map[key], key))).sort();
  return {
    statements: each(statementMap, (span, key) => [span.start.line, span.start.column, span.end.line, span.end.column, s[key]]),
    functions: each(fnMap, ({ loc }, key) => [loc.start.line, loc.start.column, f[key]]),
    branches: each(branchMap, ({ type, loc }, key) => [type, loc.start.line, b[key]]),
  };
}

function istanbulRows(source) {
  const instrumenter = createInstrumenter({ autoWrap: true });
  instrumenter.instrumentSync(source, "a.js");
  return rows(instrumenter.lastFileCoverage());
}

const sign = `function sign(n = 0) {
  if (n < 0) return -1;
  return n > 0 && n < 9 ? 1 : 0;
}
function unused() {
  const a = 1;

  return a;
}
sign(+process.argv[2]);
`;

const typed = `interface Shape { side: number }

enum Size { Small, Large }
export class Square implements Shape {
  constructor(public side: number = 1) {}
  size(): Size {
    return this.side > 9 ? Size.Large : Size.Small;
  }
  async later(other?: Shape): Promise<number> {
    if (other?.side) return other.side;
    throw new Error("none");
  }
}
new Square(+process.argv[2]).size();
`;

function compiledFiles(name, source) {
  const { outputText, sourceMapText } = require("typescript").transpileModule(source, {
    fileName: `${name}.ts`,
    compilerOptions: { target: "es2015", module: "commonjs", sourceMap: true },
  });
  const map = JSON.stringify({ ...JSON.parse(sourceMapText), sources: [`../src/${name}.ts`] });
  return { [`src/${name}.ts`]: source, [`dist/${name}.js`]: outputText, [`dist/${name}.js.map`]: map };
}

test("the counts of several processes, and of compiled TypeScript, come to what nyc reports", () => {
  const cwd = project({ "sign.js": sign, ...compiledFiles("square", typed), ".gitignore": "dist\n" });
  runCovered(cwd, "sign.js", ["1"], ["10"], ["1"]);
  runCovered(cwd, "dist/square.js", ["1"], ["2"]);
  const reporters = ["json", "json-summary", "lcovonly"].map((name) => `--reporter=${name}`);
  succeed(process.execPath, [require.resolve("nyc/bin/nyc.js"), "report", ...reporters], { cwd });
  const theirs = (name) => readFileSync(join(cwd, "coverage", name), "utf8");

  assert.deepEqual(namesIn(cwd), ["sign.js", "src/square.ts"]);
  const ours = reported(cwd, "json");
  for (const [path, file] of Object.entries(JSON.parse(theirs("coverage-final.json")))) {
    assert.deepEqual(rows(ours[path]), rows(file), path);
  }
  const table = reported(cwd, "text").split("\n");
  for (const [path, sums] of Object.entries(JSON.parse(theirs("coverage-summary.json")))) {
    const row = table.find((line) => line.startsWith(path === "total" ? "All files" : path.slice(cwd.length + 1)));
    const figures = row.match(/[\d.]+(?=%)/g).map(Number);
    assert.deepEqual(figures, [sums.statements.pct, sums.branches.pct, sums.functions.pct, sums.lines.pct], path);
  }
  assert.match(table[1], /% {2}6-8$/);
  const records = (text) => text.split("\n").map((line) => line.replace(/^(BRDA:\d+),\d+/, "$1")).sort();
  assert.deepEqual(records(reported(cwd, "lcov")), records(theirs("lcov.info")));
});

test("any split of the counts among processes gives the same report", () => {
  const cwd = project({ "sign.js": sign });
  runCovered(cwd, "sign.js", ["1"]);
  const [first] = filesIn(join(cwd, ".nyc_output"), ".json");
  const saved = JSON.parse(readFileSync(first, "utf8"));
  const [file] = Object.values(saved);
  const sums = structuredClone(file);
  const random = seededRandom(15);
  for (let number = 0; number < 40; number++) {
    for (const counts of ["s", "f"]) {
      for (const key in file[counts]) sums[counts][key] += file[counts][key] = random(3) * 2 ** 31;
    }
    for (const key in file.b) file.b[key].forEach((_, index) => (sums.b[key][index] += file.b[key][index] = random(5)));
    writeFileSync(join(cwd, ".nyc_output", `${number}.json`), JSON.stringify(saved, null, random(2)));
  }
  assert.deepEqual(rows(reported(cwd, "json")[file.path]), rows(sums));
});

test("files that were never loaded are uncovered, and tests and packages do not count", () => {
  const others = ["test/a.js", "lib/a.test.js", "lib/__tests__/a.js", "test.js", "node_modules/p/a.js", "x.config.js"];
  const cwd = project({
    "sign.js": sign, "lib/latest.js": sign, "lib/broken.js": "let = = 1", ...compiledFiles("square", typed),
    ...Object.fromEntries(others.map((name) => [name, sign])),
  });
  runCovered(cwd, "sign.js");
  runCovered(cwd, "test/a.js");
  assert.deepEqual(namesIn(cwd), ["lib/latest.js", "sign.js", "src/square.ts"]);
  assert.deepEqual(rows(reported(cwd, "json")[join(cwd, "lib/latest.js")]), istanbulRows(sign));
  assert.match(report(cwd).stderr, /lib\/broken\.js:1:[^]*leaves it out/);
  assert.deepEqual(namesIn(cwd, "--exclude", "lib", "--exclude", "*.ts"), ["sign.js"]);
  assert.deepEqual(namesIn(cwd, "--include", "lib", "--include", "sign.js"), ["lib/latest.js", "sign.js"]);
  assert.deepEqual(namesIn(cwd, "--include", "lib/a.test.js", "--include", "test", "--include", "node_modules"), ["lib/a.test.js", "test/a.js"]);
  assert.deepEqual(namesIn(cwd, "--include", "{dist,sign.js}"), ["sign.js", "src/square.ts"]);
});

test("`istanbul ignore` leaves out what Istanbul does", () => {
  const source = `/* istanbul ignore next */
function a(x = 1) { return x ? 1 : 2; }
function b(x) {
  // istanbul ignore if: a reason
  if (x) { a(() => 1); } else { a(2); }
  /* istanbul ignore else */
  if (x) a(3); else if (x > 1) a(4);
  /* istanbul ignore else */
  if (x) a(5);
  if (x) a(6); else /* istanbul ignore next */ if (x > 2) a(7);
  switch (x) {
    /* istanbul ignore next */
    case 1: a(8);
    case 2:
      /* istanbul ignore next */
      a(9);
      a(10);
  }
  /* istanbul ignore nextdoor */
  a("/* istanbul ignore next */", x ? /* istanbul ignore next */ 1 : 2);
  var c = /* istanbul ignore next */ function () { a(11); }, /* istanbul ignore next */ d = a(12);
  /* istanbul ignore next */
  var e = () => 1, g = 2;
  return x || /* istanbul ignore next */ (x && c) || d || /* istanbul ignore next */ e;
}
class K {
  /* istanbul ignore next */
  static m() { a(13); }
  n() { /* istanbul ignore next */ a(14); a(15); }
}
var o = { /* istanbul ignore next */ m() { a(16); }, n() {} };
`;
  const cwd = project({ "loaded.js": source, "unloaded.js": source, "whole.js": `/* istanbul ignore file */\n${sign}` });
  runCovered(cwd, "loaded.js");
  assert.deepEqual(namesIn(cwd), ["loaded.js", "unloaded.js"]);
  const [loaded, unloaded] = Object.values(reported(cwd, "json"));
  assert.deepEqual(rows(unloaded), istanbulRows(source));
  for (const map of ["statementMap", "fnMap", "branchMap"]) assert.deepEqual(loaded[map], unloaded[map]);
});

test("`c8 ignore` leaves out lines", () => {
  const cwd = project({
    "a.js": `var kept = [1];
/* c8 ignore next */
if (!kept) (() => {})();
kept.push(4);
/* c8 ignore next 2 */
kept.pop();
kept.pop();
kept.push(8);
kept.pop(); /* c8 ignore next */
kept.push(10);
/* c8 ignore start */
function f() { return kept || 1; }
/* c8 ignore stop */
kept.push(14);
/* c8 ignore start */
kept.pop();
`,
  });
  runCovered(cwd, "a.js");
  assert.deepEqual(reported(cwd, "lcov").match(/^(DA|FN|BRDA):.*/gm), [1, 4, 8, 10, 14].map((line) => `DA:${line},1`));
});

test("genhtml reads the lcov, and finds the same totals", () => {
  const cwd = project({ "a b.js": `${sign}{ function unused() {} }\n` });
  runCovered(cwd, "a b.js", ["1"]);
  writeFileSync(join(cwd, "lcov.info"), reported(cwd, "lcov"));
  const { stdout, stderr } = succeed("genhtml", ["--branch-coverage", "-o", "out", "lcov.info"], { cwd });
  assert.equal(stderr, "");
  assert.match(stdout, /3 of 5 lines[^]*1 of 3 functions[^]*4 of 7 branches/);
});

test("--fail-under compares the share of lines", () => {
  const cwd = project({ "sign.js": sign });
  runCovered(cwd, "sign.js");
  assert.equal(report(cwd, "--fail-under", "60").status, 0);
  const under = report(cwd, "--fail-under", "60.01");
  assert.equal(under.status, 1);
  assert.match(under.stdout, /All files/);
  assert.match(under.stderr, /60% of lines are covered \(3 of 5\)/);
  for (const bad of ["101", "nan", "most"]) assert.match(report(cwd, "--fail-under", bad).stderr, /--fail-under/);
});

test("missing, lost and damaged counts are errors", () => {
  const cwd = project({ "sign.js": sign });
  const refuses = (pattern, ...args) => {
    const { status, stdout, stderr } = report(cwd, ...args);
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, pattern);
  };
  refuses(/no counts in \.nyc_output/);
  runCovered(cwd, "sign.js");
  refuses(/no included file/, "--include", "lib");
  const whole = readFileSync(filesIn(join(cwd, ".nyc_output"), ".json")[0], "utf8");
  const damaged = [whole.slice(0, -9), whole.replace('"s":{', '"s":{"x":1,'), whole.replace('"f":{"0":', '"f":{"0":-'),
    "", "[]", "1", '{"a":1}'];
  for (const text of damaged) {
    writeFileSync(join(cwd, ".nyc_output/other.json"), text);
    refuses(/other\.json holds no coverage/);
  }
  rmSync(join(cwd, ".nyc_output/other.json"));
  writeFileSync(join(cwd, "empty.js"), "");
  runCovered(cwd, "empty.js");
  refuses(/no code to count/, "--include", "empty.js");
  writeFileSync(join(cwd, ".nyc_output/hopstage-1.lost"), "");
  refuses(/without saving its counts.*hopstage-1\.lost/);
});

test("the HTML has counts in the margin, and links an uncovered call to its definition", () => {
  const cwd = project({
    "main.js": 'if (process.argv[2]) {\n  const { helper } = require("./<b>.js");\n  helper();\n}\n',
    "<b>.js": "function helper() {}\nexports.helper = helper;\n",
    ...compiledFiles("square", typed),
  });
  runCovered(cwd, "main.js", [], []);
  // The second run must not count the first one's script.
  for (let pass = 0; pass < 2; pass++) assert.match(reported(cwd, "html", "-o", "out"), /Wrote 3 pages/);
  const page = (name) => readFileSync(join(cwd, "out", `${name}.html`), "utf8");
  assert.match(page("main.js"), /id="L1".*class="partly" data-note="2×"/);
  assert.match(page("main.js"), /id="L3".*class="missed" data-note="0×".*href="[^"]*#helper"/);
  assert.match(page("src/square.ts"), /id="L7".*class="missed".*this\.side &gt; 9/);
  assert.match(page("index"), /href="%3Cb%3E\.js\.html">&lt;b&gt;\.js</);
  assert.ok(!existsSync(join(cwd, "coverage")));
});
