// Coverage where it is easily lost: on Hop, in sandboxes, threads and other folders.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, readdirSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import vm from "node:vm";
import libCoverage from "istanbul-lib-coverage";
import { createInstrumenter } from "istanbul-lib-instrument";
import { captures, filesIn, hopstage, programs, root, run, scratchFolder } from "../support/hopstage.mjs";
import { writeInto } from "../support/printed_programs.mjs";

const require = createRequire(import.meta.url);
const hop = join(root, "tests/support/hop_runtime.cjs");

/** A folder with the files, each of `covered` in its instrumented form. */
function project(covered, plain = {}, pipeline = "cover") {
  const folder = realpathSync(scratchFolder());
  for (const [name, text] of Object.entries({ ...plain, ...covered })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeInto(folder, name, text);
    if (name in covered) writeInto(folder, name, run(pipeline, name, { cwd: folder }));
  }
  return folder;
}

const node = (cwd, ...args) => spawnSync(process.execPath, args, { cwd, encoding: "utf8" });

function prints(folder, args, expected) {
  const { stdout, stderr, status } = node(folder, "--no-warnings", ...args);
  assert.deepEqual({ stdout, stderr, status }, { stdout: expected, stderr: "", status: 0 });
}

function coverageIn(folder) {
  const map = libCoverage.createCoverageMap();
  for (const file of filesIn(join(folder, ".nyc_output"), ".json")) map.merge(JSON.parse(readFileSync(file, "utf8")));
  return JSON.parse(JSON.stringify(map));
}

const callsIn = (coverage) =>
  Object.fromEntries(Object.values(coverage).flatMap(({ fnMap, f }) => Object.keys(f).map((key) => [fnMap[key].name, f[key]])));

const withLevel = (name, level) => {
  const request = readFileSync(join(captures, "3.7/graph-syntax", `${name}.request`), "latin1");
  return writeInto(scratchFolder(), "a.request", Buffer.from(request.replace(/(":optim": ?)0/, `$1${level}`), "latin1"));
};

test("on Hop, a module of 5,000 statements gets its coverage", () => {
  const folder = project({ "a.cjs": `var n = 0;\n${"n++;\n".repeat(4999)}` });
  prints(folder, [hop, "a.cjs"], "");
  assert.deepEqual(Object.values(coverageIn(folder)[join(folder, "a.cjs")].s), Array(5000).fill(1));
});

test("counters take the shape that suits hopc's level, and count the same in each", () => {
  for (const name of ["factorial", "switch", "default-rest-spread"]) {
    const results = [[0, /hopstage\$cover_hit\(1\)/], [6, /hopstage\$cover_1\+\+/]].map(([level, shape]) => {
      const text = run("cover", withLevel(name, level), { emit: "js" });
      assert.match(text, shape);
      const folder = project({}, { "a.cjs": text });
      prints(folder, [hop, "a.cjs"], readFileSync(join(programs, `${name}.out`), "utf8"));
      return Object.values(coverageIn(folder))[0];
    });
    const folder = project({}, { "a.cjs": run("cover", join(programs, `${name}.js`)) });
    node(folder, "a.cjs");
    const [{ s, f, b }] = Object.values(coverageIn(folder));
    for (const found of results) assert.deepEqual([found.s, found.f, found.b], [s, f, b], name);
  }
});

test("trace leaves hopc's counters alone", () => {
  for (const level of [0, 6]) {
    const folder = project({}, { "a.cjs": run("cover+trace", withLevel("factorial", level), { emit: "js" }) });
    node(folder, "a.cjs");
    assert.deepEqual(Object.values(callsIn(coverageIn(folder))), [5]);
    const observed = hopstage(["trace", "observe", join(folder, "factorial.hat")]);
    assert.deepEqual([observed.status, observed.stdout.includes("hopstage")], [0, false]);
  }
});

test("a reply to hopc spells out no function's name", () => {
  const request = join(captures, "3.7/graph-syntax/function-name.request");
  const strings = JSON.parse(run("cover", request)).set.filter(([, field]) => field === "val").map(([, , value]) => value);
  assert.deepEqual([strings.includes("maps"), strings.includes("garnish")], [true, false]);
  assert.match(run("cover", request, { emit: "js" }), /garnish: function/);
});

test("a runtime adds few nodes", () => {
  const line = writeInto(scratchFolder(), "a.js", "console.log(1);");
  const size = (pipeline) => JSON.parse(run(pipeline, line, { emit: "json" })).nodes.length;
  for (const [pipeline, limit] of [["cover", 500], ["cover;runtime=/r.so", 100], ["trace;runtime=/r.so", 100]]) {
    const added = [size(pipeline) - size("identity"), JSON.parse(run(pipeline, withLevel("empty", 0))).new.length];
    assert.ok(Math.max(...added) < limit, `${pipeline} adds ${added}`);
  }
});

for (const stage of ["cover", "trace"]) {
  const runtime = hopstage(["runtime", stage]).stdout;
  const work = "function work() { return 1; } console.log(work());";
  const hasResult = (folder, name) =>
    stage === "cover" ? callsIn(coverageIn(folder)).work > 0 : hopstage(["trace", "check", join(folder, name)]).status === 0;

  test(`${stage}: runtime=PATH serves both kinds of module, and the path stays text`, () => {
    const path = writeInto(scratchFolder(), `"'\\u $1 \${a};+%#?.cjs`, runtime);
    for (const args of [["a.cjs"], ["a.mjs"], [hop, "a.cjs"], [hop, "--release", "3.3", "a.cjs"]]) {
      const folder = project({ [args.at(-1)]: work }, {}, `${stage};runtime=${encodeURIComponent(path)}`);
      prints(folder, args, "1\n");
      assert.ok(hasResult(folder, "a.hat"), String(args));
    }
  });

  test(`${stage}: a runtime that is missing or of another version is named`, () => {
    const other = runtime.replace(/exports\["(\w+)-/, 'exports["$1-0');
    for (const plain of [{}, { "r.cjs": other }, { "r.cjs": "module.exports = null;" }]) {
      const { status, stdout, stderr } = node(project({ "a.cjs": work }, plain, `${stage};runtime=./r.cjs`), "a.cjs");
      assert.deepEqual([status, stdout], [1, ""]);
      assert.match(stderr, new RegExp(`^Error: hopstage: ./r.cjs is missing, or is not the runtime .*hopstage runtime ${stage}`, "m"));
    }
  });

  test(`${stage}: a module that imports nothing is still a module`, () => {
    for (const [text, type] of [[work, "module"], [`"use strict"; import.meta.url; ${work}`, undefined]]) {
      const folder = project({ "a.js": text }, { "package.json": JSON.stringify({ type }) }, stage);
      writeInto(folder, "package.json", '{"type": "module"}');
      prints(folder, ["a.js"], "1\n");
      assert.ok(hasResult(folder, "a.hat"));
    }
  });
}

test("only a stage with a runtime prints one", () => {
  const { status, stderr } = hopstage(["runtime", "identity"]);
  assert.notEqual(status, 0);
  assert.match(stderr, /no-runtime[^]*cover, trace/);
});

test("Node finds the same exports in a covered file, whose getters count", () => {
  const files = {
    "a.cjs": `var m = require("./b.cjs"), __exportStar = (from, to) => Object.assign(to, from);
      Object.defineProperty(exports, "bar", { enumerable: true, get: function bar() { return m.x; } });
      Object.defineProperty(module.exports, "baz", { get() { return m; } });
      Object.defineProperty(exports, "costly", { get: function costly() { return m.x + 1; } });
      __exportStar(require("./b.cjs"), exports);
      var _c = require("./c.cjs");
      Object.keys(_c).forEach(function (key) {
        if (key === "default" || key === "__esModule") return;
        exports[key] = _c[key];
      });`,
  };
  const plain = { "b.cjs": "exports.x = 1;", "c.cjs": "exports.y = 2;", "main.mjs": 'import * as a from "./a.cjs"; console.log(Object.keys(a).join(), a.bar);' };
  const expected = node(project({}, { ...files, ...plain }), "main.mjs").stdout;
  assert.match(expected, /^bar,baz,default,.*x,y 1\n/);
  const folder = project(files, plain);
  prints(folder, ["main.mjs"], expected);
  const { bar, costly } = callsIn(coverageIn(folder));
  assert.deepEqual([bar, costly], [1, 0]);
});

test("an inherited toJSON or element, a deleted JSON and frozen intrinsics cost no counts", () => {
  const work = "(function work(a) { return a ? 1 : 2; })();";
  const polluted = `Object.prototype.toJSON = Array.prototype.toJSON = String.prototype.toJSON = () => 1; ${work}`;
  const readOnly = `${work} Object.defineProperty(Array.prototype, 0, { value: 1 });`;
  for (const [text, flags] of [[polluted, []], [readOnly, []], [`${work} delete globalThis.JSON;`, []], [work, ["--frozen-intrinsics"]]]) {
    const folder = project({ "a.cjs": text });
    prints(folder, [...flags, "a.cjs"], "");
    const coverage = coverageIn(folder);
    assert.deepEqual([callsIn(coverage).work, coverage[join(folder, "a.cjs")].b[0]], [1, [0, 1]]);
  }
});

test("String(f) keeps RegExp.$1 and the program's own words", () => {
  const text = `function f(a) { return a ? "hopstage$cover[" : 2; }
    /(x)/.test("x"); const shown = String(f), { toString } = Function.prototype;
    console.log(RegExp.$1, shown.includes("++"), Function("return " + shown)()(1), "prototype" in toString, toString.name, String(toString));`;
  prints(project({ "a.cjs": text }), ["a.cjs"], node(project({}, { "a.cjs": text }), "a.cjs").stdout);
});

test("counts outlive a sandbox with a copy of `process`, as Jest makes", () => {
  const runner = `const vm = require("vm"), text = require("fs").readFileSync("a.cjs", "utf8");
    for (const _ of [1, 2]) {
      const copy = { ...process, env: { ...process.env }, getBuiltinModule: undefined };
      vm.runInNewContext("global = globalThis;" + text, { process: copy, require, console });
    }`;
  const folder = project({ "a.cjs": "(function work() {})();" }, { "runner.cjs": runner });
  prints(folder, ["runner.cjs"], "");
  assert.deepEqual(callsIn(coverageIn(folder)), { work: 2 });
});

test("the main thread saves the counts of workers, or else their loss shows", () => {
  const main = (ending) => ({ "a.cjs": `const w = new (require("worker_threads").Worker)("./w.mjs"); w.on("message", () => ${ending});` });
  const worker = { "w.mjs": 'import { parentPort } from "worker_threads"; (function work() {})(); parentPort.on("message", process.exit).postMessage(1);' };
  for (const ending of ["w.terminate()", "process.exit()", "w.postMessage(0)"]) {
    const folder = project({ ...main(ending), ...worker });
    prints(folder, ["a.cjs"], "");
    assert.equal(callsIn(coverageIn(folder)).work, 1, ending);
  }
  for (const [ending, left] of [["w.terminate()", "lost"], ["w.postMessage(0)", "json"]]) {
    const folder = project(worker, main(ending));
    prints(folder, ["a.cjs"], "");
    assert.deepEqual(readdirSync(join(folder, ".nyc_output")).map((name) => name.split(".")[1]), [left]);
  }
});

test("counts that cannot be written turn a status of 0 into 1", () => {
  const endings = ["", "process.exit(0);", 'process.on("exit", function () { process.exit(0); });'];
  for (const host of [[], [hop]]) {
    for (const ending of endings) {
      const { status, stderr } = node(project({ "a.cjs": ending }, { ".nyc_output": "" }), ...host, "a.cjs");
      assert.equal(status, 1, `${host} ${ending}`);
      assert.match(stderr, /^hopstage: the counts are lost, as .*nyc_output.* cannot be written/);
    }
  }
  const full = `const fs = require("fs"), write = fs.writeFileSync;
    fs.writeFileSync = (name, text) => { write(name, "{"); write("/dev/full", text); }; require("./a.cjs");`;
  const folder = project({ "a.cjs": "1;" }, { "full.cjs": full });
  const { status, stderr } = node(folder, "full.cjs");
  assert.deepEqual([status, /ENOSPC/.test(stderr), readdirSync(join(folder, ".nyc_output"))], [1, true, []]);
});

test("a changed folder and a child elsewhere give real paths, in one output folder", () => {
  const files = {
    "a.cjs": `process.chdir("sub"); require("./sub/b.cjs"); require("child_process").execFileSync(process.execPath, ["c.cjs"]);`,
    "sub/b.cjs": "1;",
    "sub/c.cjs": "2;",
  };
  const named = project({}, files);
  for (const name of Object.keys(files)) writeInto(named, name, run("cover", name, { cwd: named, args: ["--file", name] }));
  for (const folder of [project(files), named]) {
    prints(folder, ["a.cjs"], "");
    assert.deepEqual(Object.keys(coverageIn(folder)).sort(), Object.keys(files).map((name) => join(folder, name)));
    assert.ok(!existsSync(join(folder, "sub/.nyc_output")));
  }
  const late = project({ "b.cjs": "1;" }, { "sub/a.cjs": 'process.chdir("sub"); require("../b.cjs");' });
  prints(late, ["sub/a.cjs"], "");
  assert.deepEqual(Object.keys(coverageIn(join(late, "sub"))), [join(late, "b.cjs")]);
});

test("nyc reports tsc's output on its TypeScript", () => {
  const source = "interface A {\n  a: number;\n}\nfunction unused(a: A) {\n  return a.a;\n}\nconsole.log(1);\n";
  const { outputText, sourceMapText } = require("typescript").transpileModule(source, { fileName: "a.ts", compilerOptions: { sourceMap: true } });
  const folder = project({ "a.js": outputText }, { "a.ts": source, "a.js.map": sourceMapText });
  prints(folder, ["a.js"], "1\n");
  assert.match(node(folder, require.resolve("nyc/bin/nyc.js"), "report").stdout, /a\.ts\s*\|\s*50 \|.*\| 5\s/);
  const lacking = hopstage(["run", "cover", writeInto(scratchFolder(), "a.js", outputText)]);
  assert.deepEqual([lacking.status, /source map `a.js.map` is left out/.test(lacking.stderr)], [0, true]);
});

test("programs from standard input are told apart", () => {
  const folder = scratchFolder();
  for (const input of ["1;", "2; 3;"]) prints(folder, [writeInto(folder, "a.cjs", run("cover", "-", { input }))], "");
  const names = Object.keys(coverageIn(folder)).map((path) => basename(path));
  assert.deepEqual(names.map((name) => /^input-\w+\.js$/.test(name)), [true, true]);
});

test("with no fs, __coverage__ is Istanbul's own, also for awkward spans", () => {
  const source = `const [[q] = []] = [], { a: { b } = {} } = {}, o = { k: 1, l: 2 };
    switch (1) { case 1: case 2: break; default: }
    for (var x = 1 in o) {}
    function later(a) { return a ? 1 : 2; }`;
  const file = writeInto(realpathSync(scratchFolder()), "a.js", source);
  const [ours, theirs] = [run("cover", file), createInstrumenter({ esModules: false }).instrumentSync(source, file)].map((text) => {
    const { path, statementMap, fnMap, branchMap, s, f, b } = JSON.parse(vm.runInNewContext(`${text}\n;later(1); JSON.stringify(__coverage__)`))[file];
    return { path, statementMap, fnMap, branchMap, s, f, b };
  });
  assert.deepEqual(ours, theirs);
});

test("where code from text is forbidden, the program runs and says that it has no coverage", () => {
  const errors = [];
  const context = vm.createContext({ console: { error: (text) => errors.push(text) } }, { codeGeneration: { strings: false } });
  assert.equal(vm.runInContext(run("cover", "-", { input: "var a = 6 * 7;" }) + "\n;a", context), 42);
  assert.match(errors.join(), /^hopstage: no coverage for .*EvalError/);
});

test("with host=any, a module imports nothing", () => {
  const text = run("cover;host=any", writeInto(scratchFolder(), "a.mjs", "export const a = 1;"));
  const load = `const vm = require("vm"), context = vm.createContext(), module = new vm.SourceTextModule(process.argv[1], { context });
    module.link(() => {}).then(() => module.evaluate()).then(() => console.log(Object.values(context.__coverage__)[0].s[0]));`;
  prints(root, ["--experimental-vm-modules", "-e", load, text], "1\n");
});
