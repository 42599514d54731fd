// `hopstage exec`, on small projects that Node itself loads.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";

import { binary, filesIn, folderWith, hopstage, root, scratchFolder } from "../support/hopstage.mjs";

const env = { ...process.env, XDG_CACHE_HOME: scratchFolder(), NODE_TEST_CONTEXT: undefined };
const node = process.execPath;

const project = (files) => folderWith(files, join(realpathSync(scratchFolder()), `a "b" é`));

const exec = (cwd, ours, command, options) => hopstage(["exec", ...ours, "--", ...command], { cwd, env, ...options });

/** How often the first function of each covered file was called. */
function calls(cwd) {
  const counts = {};
  for (const file of filesIn(join(cwd, ".nyc_output"), ".json")) {
    for (const [path, { f }] of Object.entries(JSON.parse(readFileSync(file, "utf8")))) {
      counts[relative(cwd, path)] = (counts[relative(cwd, path)] ?? 0) + (f[0] ?? 0);
    }
  }
  return counts;
}

test("covers both kinds of module, in workers and children, from clean counts", () => {
  const files = {
    "lib/a.cjs": "exports.a = function () {};",
    "lib/b.mjs": 'import { a } from "./a.cjs"; export function b() { a(); }',
    "lib/unused.js": "console.log(1);",
    "node_modules/other/index.js": "module.exports = () => 1;",
    "test/job.mjs": 'import { b } from "../lib/b.mjs"; b();',
    "test/main.mjs": `
      import { execFileSync } from "node:child_process";
      import { readFile } from "node:fs/promises";
      import { Worker } from "node:worker_threads";
      import "other";
      import "./job.mjs";
      new Worker("./test/job.mjs");
      execFileSync(process.execPath, ["job.mjs"], { cwd: "test" });
      process.stdout.write(await readFile(new URL("../lib/b.mjs", import.meta.url)));`,
  };
  const cwd = project(files);
  for (let run = 0; run < 2; run++) {
    const result = exec(cwd, ["cover"], [node, "test/main.mjs"]);
    assert.equal(result.status, 0, result.stderr);
    assert.equal(result.stdout, files["lib/b.mjs"]);
    assert.deepEqual(calls(cwd), { "lib/a.cjs": 3, "lib/b.mjs": 3 });
    assert.match(result.stderr, /b\.mjs\D+100/);
    assert.match(result.stderr, /unused\.js\D+0/);
  }
  for (const [name, text] of Object.entries(files)) assert.equal(readFileSync(join(cwd, name), "utf8"), text);
  assert.deepEqual(readdirSync(cwd).sort(), [".nyc_output", "lib", "node_modules", "test"]);

  exec(cwd, ["cover", "--include", "lib", "--exclude", "*.cjs"], [node, "test/job.mjs"]);
  assert.deepEqual(calls(cwd), { "lib/b.mjs": 1 });
});

test("counts that nyc left are not added in, and the folder's other files stay", () => {
  const cwd = project({ "a.js": "function f() {}\nif (process.argv[2]) f();", "package.json": "{}" });
  execFileSync(join(root, "tests/node_modules/.bin/nyc"), ["--silent", node, "a.js", "call"], { cwd, env });
  assert.deepEqual(calls(cwd), { "a.js": 1 });
  writeFileSync(join(cwd, ".nyc_output/notes.txt"), "mine");
  assert.equal(exec(cwd, ["cover"], [node, "a.js"]).status, 0);
  assert.deepEqual(calls(cwd), { "a.js": 0 });
  assert.equal(readFileSync(join(cwd, ".nyc_output/notes.txt"), "utf8"), "mine");
});

test("covers what a required ES module imports", { skip: !process.features.require_module }, () => {
  const cwd = project({ "a.mjs": 'import { b } from "./b.mjs"; (() => b())();', "b.mjs": "export function b() {}" });
  assert.equal(exec(cwd, ["cover"], [node, "-e", 'require("./a.mjs")']).status, 0);
  assert.deepEqual(calls(cwd), { "a.mjs": 1, "b.mjs": 1 });
});

test("covers what the program's own loader makes, and what it passes on, once", () => {
  const cwd = project({
    "node_modules/loader.mjs": `export const load = (url, context, next) => url.endsWith(".x")
      ? { format: "module", source: 'import "./b.mjs"; (() => 1)();', shortCircuit: true } : next(url, context);`,
    "a.x": "",
    "b.mjs": "(() => 2)();",
  });
  const script = `require("module").register(url.pathToFileURL("node_modules/loader.mjs")); import("./a.x");`;
  const result = exec(cwd, ["cover"], [node, "-e", script]);
  assert.deepEqual(calls(cwd), { "a.x": 1, "b.mjs": 1 }, result.stderr);
});

test("what `require` is given for another extension is CommonJS, whatever the package says", () => {
  const cwd = project({ "package.json": '{"type": "module"}', "a.x": "" });
  const script = `require.extensions[".x"] = (module, path) => module._compile("(() => module)();", path); require("./a.x");`;
  const result = exec(cwd, ["cover"], [node, "-e", script]);
  assert.deepEqual(calls(cwd), { "a.x": 1 }, result.stderr);
});

test("compiles a long module, and one that the command rewrites", () => {
  const cwd = project({ "a.js": `module.exports = "${"é".repeat(200_000)}".length;` });
  const script = `console.log(require("./a.js")); fs.writeFileSync("a.js", "module.exports = 2;");
    delete require.cache[require.resolve("./a.js")]; console.log(require("./a.js"));`;
  assert.equal(exec(cwd, ["cover"], [node, "-e", script]).stdout, "200000\n2\n");
});

test("a stack has the positions that Node gives without the pipeline", () => {
  const cwd = project({
    "a.cjs": "exports.a = function a(x) {\n  if (x) return new Error('no').stack;\n};",
    "b.mjs": 'import { a } from "./a.cjs";\nconst b = () => {\n  return a(1);\n};\nconsole.log(b());',
  });
  for (const [pipeline, ...flags] of [["cover"], ["trace"], ["cover", "--enable-source-maps"]]) {
    const { stdout } = exec(cwd, [pipeline], [node, ...flags, "b.mjs"]);
    assert.deepEqual(stdout.match(/\w\.[cm]js:\d+:\d+/g), ["a.cjs:2:17", "b.mjs:3:10", "b.mjs:5:13"], stdout);
  }
});

test("input, arguments, the user's options and the status pass through", () => {
  const cwd = project({
    "a.js": "console.log(require('fs').readFileSync(0, 'utf8'), process.title, process.argv[2]); process.exit(7);",
  });
  const options = { input: "in", env: { ...env, XDG_CACHE_HOME: "/dev/null", NODE_OPTIONS: "--title=kept" } };
  const result = exec(cwd, ["identity"], [node, "a.js", "[a,b]"], options);
  assert.deepEqual([result.stdout, result.stderr, result.status], ["in kept [a,b]\n", "", 7]);
});

test("a signal reaches the command, and ends hopstage as it ended that", async () => {
  const cwd = project({ "a.js": "console.log('ready'); setTimeout(() => {}, 60000);" });
  const TMPDIR = scratchFolder();
  const child = spawn(binary, ["exec", "identity", "--", node, "a.js"], { cwd, env: { ...env, TMPDIR } });
  await once(child.stdout, "data");
  child.kill("SIGTERM");
  assert.deepEqual(await once(child, "close"), [null, "SIGTERM"]);
  assert.deepEqual(readdirSync(TMPDIR), []);
});

test("a module that cannot be compiled is named and fails the command, if it is loaded", () => {
  const cwd = project({ "a.js": "try { require('./bad.js'); } catch {}", "bad.js": "let 1;", "idle.js": "let 2;" });
  const result = exec(cwd, ["identity"], [node, "a.js"]);
  assert.equal(result.status, 1);
  assert.match(result.stderr, /failed on bad\.js\n[^]*bad\.js:1:5/);
  assert.doesNotMatch(result.stderr, /idle/);
});

test("a command that loads nothing of the project fails", () => {
  const result = exec(project({ "a.js": "" }), ["cover"], [node, "-e", "0"]);
  assert.equal(result.status, 1);
  assert.match(result.stderr, /loaded no module/);
});

test("trace ends with the command that opens this run's trace", () => {
  const cwd = project({ "test/a.js": "function twice(x) { return 2 * x; } twice(Number(process.argv[2]));" });
  exec(cwd, ["trace"], [node, "test/a.js", "1"]);
  const { stderr } = exec(cwd, ["trace"], [node, "test/a.js", "4"]);
  assert.equal(stderr, "To open the trace:\n  hopstage trace view trace.hat\n");
  assert.match(hopstage(["trace", "observe", "trace.hat", "twice"], { cwd }).stdout, /^twice\(4\) = 8/);
});

test("modules that run through `vm` as Jest's do are covered, and as Vitest's do are refused", () => {
  const cwd = project({ "src/a.js": "", "src/b.js": "" });
  const jest = `const code = "(() => 1)();";
    vm.compileFunction(code, ["require"], { filename: path.resolve("src/a.js") })(require);
    new vm.Script('({"Object.<anonymous>":function(require){' + code + "\\n}});", { filename: path.resolve("src/b.js") })
      .runInThisContext()["Object.<anonymous>"](require);`;
  assert.equal(exec(cwd, ["cover"], [node, "-e", jest]).status, 0);
  assert.deepEqual(calls(cwd), { "src/a.js": 1, "src/b.js": 1 });

  const vitest = `try { vm.runInThisContext("(__vite_ssr_import__) => {}", { filename: path.resolve("src/a.js") }); } catch {}`;
  const result = exec(cwd, ["cover"], [node, "-e", vitest]);
  assert.equal(result.status, 1);
  assert.match(result.stderr, /server: \{ deps: \{ external: \[\/\\\/src/);
});

test("a runner's worker saves its counts when the runner ends it", () => {
  const cwd = project({
    "a.js": "(() => 1)();",
    "node_modules/vitest/worker.js": 'require("../../a.js"); process.on("message", () => {}).send(1);',
  });
  const runner = `const worker = child_process.fork("node_modules/vitest/worker.js", { execArgv: [] });
    worker.on("message", () => worker.kill());`;
  assert.equal(exec(cwd, ["cover"], [node, "-e", runner]).status, 0);
  assert.deepEqual(calls(cwd), { "a.js": 1 });
});

test("wrong use is explained", () => {
  const cwd = project({ "a.js": "" });
  assert.match(hopstage(["exec", "cover", "node", "a.js"], { cwd }).stderr, /must follow `--`/);
  assert.match(exec(cwd, ["cover"], []).stderr, /followed by a command/);
  assert.match(exec(cwd, ["covre"], [node]).stderr, /`cover`/);
  assert.match(exec(cwd, ["cover"], ["./absent"]).stderr, /cannot run \.\/absent/);
});
