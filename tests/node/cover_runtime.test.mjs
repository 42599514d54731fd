// What covered programs do at run time, in Node and in the imitation of Hop's runtime.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { hopstage, programs, root, run, scratchFolder } from "../support/hopstage.mjs";
import { writeInto } from "../support/printed_programs.mjs";

const hop = join(root, "tests/support/hop_runtime.cjs");
const hosts = { Node: [], Hop: [hop], "Hop with listener methods": [hop, "--emitter"], "Hop 3.3": [hop, "--release", "3.3"] };

/** Runs the first of the files. Gives its output, and how often each named function was called. */
function execute(host, files, { pipeline = "cover", plain = [], output = ".nyc_output", env = {} } = {}) {
  const folder = scratchFolder();
  mkdirSync(join(folder, "source"));
  const paths = Object.entries(files).map(([name, text]) =>
    writeInto(folder, name, plain.includes(name) ? text : run(pipeline, writeInto(join(folder, "source"), name, text))),
  );
  const result = spawnSync(process.execPath, [...host, paths[0]], { cwd: folder, encoding: "utf8", env: { ...process.env, ...env } });
  const written = pipeline === "identity" ? [] : readdirSync(join(folder, output));
  const calls = {};
  for (const name of written) {
    assert.match(name, /\.json$/);
    for (const { path, fnMap, f } of Object.values(JSON.parse(readFileSync(join(folder, output, name), "utf8")))) {
      for (const key of Object.keys(f).filter((each) => !fnMap[each].name.startsWith("("))) {
        const label = `${basename(path)} ${fnMap[key].name}`;
        calls[label] = (calls[label] ?? 0) + f[key];
      }
    }
  }
  return { seen: { stdout: result.stdout, status: result.status }, calls, written, stderr: result.stderr };
}

const handlers = `
  function work() {}
  process.on("exit", function first(code) { console.log("first", code); work(); });
  process.on("exit", function second(code) { console.log("second", code); work(); });`;

for (const [name, host] of Object.entries(hosts)) {
  test(`${name}: the program's exit handlers run as they would, and are counted`, () => {
    const endings = ["", "process.exit(3);", "throw 1;", 'process.on("exit", function () { process.exit(4); });'];
    if (host === hosts.Node || host.includes("--emitter")) endings.push('process.removeListener("exit", work);');
    for (const ending of endings) {
      const files = { "a.cjs": handlers + ending };
      const { seen, calls, written } = execute(host, files);
      assert.deepEqual(seen, execute(host, files, { pipeline: "identity" }).seen, ending);
      assert.equal(calls["a.cjs work"], seen.stdout.split("\n").length - 1, ending);
      assert.equal(written.length, 1);
    }
  });

  test(`${name}: several modules share one file`, () => {
    const { seen, calls, written } = execute(host, {
      "main.cjs": 'process.on("exit", function done() { console.log(b.two()); }); var b = require("./b.cjs"); require("./c.cjs");',
      "b.cjs": "exports.two = function two() { return 2; };",
      "c.cjs": 'function unused() {} require("./b.cjs").two();',
    });
    assert.deepEqual(seen, { stdout: "2\n", status: 0 });
    assert.deepEqual(calls, { "main.cjs done": 1, "b.cjs two": 2, "c.cjs unused": 0 });
    assert.equal(written.length, 1);
  });

  test(`${name}: cover and trace share the exit with the program's own handler`, () => {
    for (const pipeline of ["cover+trace", "trace+cover"]) {
      const trace = join(scratchFolder(), "both.hat");
      const files = { "a.cjs": `require("./b.cjs"); ${handlers}`, "b.cjs": "(function b() {})();" };
      const { seen, calls } = execute(host, files, { pipeline, env: { HOPSTAGE_TRACE: trace } });
      assert.deepEqual(seen, execute(host, files, { pipeline: "identity" }).seen);
      const worked = seen.stdout.split("\n").length - 1;
      assert.deepEqual([calls["a.cjs work"], calls["b.cjs b"]], [worked, 1], pipeline);
      assert.equal(hopstage(["trace", "check", trace]).status, 0);
      assert.match(hopstage(["trace", "observe", trace]).stdout, new RegExp(`^(?=.*\\bwork\\b)\\s*${worked}\\b`, "m"));
    }
  });

  test(`${name}: a program may declare the names that the runtime uses`, { skip: host.includes("3.3") && "printed source reaches them by globalThis" }, () => {
    const shadowing = `
      const process = 1, JSON = 2, Object = 3, Math = 4, hopstage$cover = 5;
      var Float64Array, Date, Function;
      function require() { return "mine"; }
      console.log(process + JSON + Object + Math + hopstage$cover, require());`;
    const { seen, calls } = execute(host, { "a.cjs": shadowing });
    assert.deepEqual(seen, { stdout: "15 mine\n", status: 0 });
    assert.deepEqual(calls, { "a.cjs require": 1 });
  });

  test(`${name}: HOPSTAGE_COVERAGE names the folder, and a function's text has no counters`, () => {
    const text = readFileSync(join(programs, "function-text.js"), "utf8");
    const portable = "console.log(Function('return ' + function (a) { if (a > 1 || !a) return a ? 1 : 2; })()(0));";
    const output = "out/deeper";
    const { seen, calls } = execute(host, { "a.cjs": text + portable }, { output, env: { HOPSTAGE_COVERAGE: output } });
    assert.equal(seen.stdout, "function same(a) { return a; }\n2\n");
    assert.deepEqual(calls, { "a.cjs same": 0 });
  });
}

test("on Hop, a handler that uncovered code added earlier still runs", () => {
  const files = { "a.cjs": `${handlers} require("./b.cjs");`, "b.cjs": "(function b() {})();" };
  const { seen, calls } = execute(hosts["Hop with listener methods"], files, { plain: ["a.cjs"] });
  assert.deepEqual([seen.stdout, calls], ["second 0\n", { "b.cjs b": 1 }]);
});

test("in Node, coverage outlives removed listeners, a changed folder and a module loaded twice", () => {
  const { seen, calls } = execute(hosts.Node, {
    "a.cjs": `console.log(process.listenerCount("exit"), Object.keys(global).join().includes("hopstage"));
      require("./b.cjs"); delete require.cache[require.resolve("./b.cjs")]; require("./b.cjs");
      process.removeAllListeners("exit"); process.chdir("source"); require("fs").writeFileSync = null;`,
    "b.cjs": "(function b() {})();",
  });
  const plain = spawnSync(process.execPath, [writeInto(scratchFolder(), "a.cjs", 'console.log(process.listenerCount("exit"), false)')]);
  assert.deepEqual([seen.stdout, calls], [String(plain.stdout), { "b.cjs b": 2 }]);
});

test("in a cycle of modules, a function may be called before its module has started", () => {
  const { seen, calls } = execute(hosts.Node, {
    "a.mjs": `import "./b.mjs"; export function early(n = 1) { return n ? "early" : ""; }
      export default function () { return "default"; } early();`,
    "b.mjs": 'import other, { early } from "./a.mjs"; console.log(early(), other(), early.toString().includes("hopstage"));',
  });
  assert.deepEqual([seen.stdout, calls], ["early default false\n", { "a.mjs early": 2 }]);
});

test("a folder that cannot be written is reported, and the exit code stays", () => {
  const folder = scratchFolder();
  const covered = writeInto(folder, "covered.cjs", run("cover", writeInto(folder, "a.js", "process.exitCode = 7;")));
  const env = { ...process.env, HOPSTAGE_COVERAGE: join(covered, "below-a-file") };
  const result = spawnSync(process.execPath, [covered], { env, encoding: "utf8" });
  assert.equal(result.status, 7);
  assert.match(result.stderr, /^hopstage: .*below-a-file/);
});
