// Traced programs in unusual surroundings, and programs that get in the recorder's way.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import vm from "node:vm";
import { hopstage, programs, run, scratchFolder } from "../support/hopstage.mjs";
import { equations, runIn, traced, writeTraced } from "../support/traced_programs.mjs";

const pass = "function pass(value) { return value; }";

function assertRuns({ stdout, stderr, file }, printed, calls) {
  assert.equal(stdout, printed, stderr);
  assert.deepEqual(equations(file, "pass"), calls.map((value) => `pass(${value}) = ${value}`));
}

test("a module by its package's type, or by import.meta alone, needs no require", () => {
  for (const [type, source] of [["module", ""], [undefined, '"use strict"; import.meta.url;']]) {
    const folder = scratchFolder();
    writeFileSync(join(folder, "package.json"), JSON.stringify({ type }));
    writeTraced(folder, "main.js", `${source} ${pass} console.log(pass(1));`);
    assertRuns(runIn(folder, "main.js", { flags: type ? [] : ["--experimental-default-type=module"] }), "1\n", ["1"]);
  }
});

test("a program runs with frozen intrinsics", () => {
  assertRuns(traced(`${pass} console.log(pass({ a: [1] }).a[0]);`, { flags: ["--frozen-intrinsics"] }), "1\n", ["{a: [1]}"]);
});

test("with no fs, as in a browser or a new context, the program stops with a clear message", () => {
  const code = run("trace", join(programs, "factorial.js"));
  for (const globals of [{}, { console }, { console, process: { env: {} } }]) {
    assert.throws(() => vm.runInNewContext(code, globals), /hopstage trace: .* lacks `fs`/);
  }
});

test("a proxy that has every name does not take the recorder's", () => {
  const result = traced(`${pass} var all = new Proxy({}, { has: () => true, get: (_, name) => name === "f" ? pass : name === "a" });
    with (all) { if (a) f(f(2).toFixed(f(1))); }`);
  assertRuns(result, "", ["2", "1", '"2.0"']);
});

test("RegExp.$1 outlives toString and the loading of a traced module", () => {
  const folder = scratchFolder();
  writeTraced(folder, "other.js", "[].push(1); console.info;");
  writeTraced(folder, "main.js", `${pass} require("./other.js"); delete require.cache[require.resolve("./other.js")];
    /(kept)/.test("kept"); String(pass); console.log(RegExp.$1, "prototype" in Function.prototype.toString);`);
  writeTraced(folder, "last.js", "[].push(1); console.log(RegExp.$1);");
  writeFileSync(join(folder, "first.js"), `/(kept)/.test("kept"); ${readFileSync(join(folder, "last.js"))}`);
  assert.equal(runIn(folder, "main.js").stdout, "kept false\n");
  assert.equal(runIn(folder, "first.js").stdout, "kept\n");
});

for (const pipeline of ["trace", "cover+trace", "trace+cover"]) {
  test(`${pipeline}: a function or a class has the text that was written`, () => {
    const texts = ["class B { f = () => 1; }", "class C { f = [() => 1]; }", "class D { made = Array(1); }", "class{ m() {} }",
      "class E extends (class { m() {} }) {}", "class F { inner = class G { m() {} }; }", "class H { static { [1].map((x) => x); } }",
      "function f(g = () => 1) { return g; }", "(g = class { m() {} }) => g"];
    const { stdout, stderr } = traced(texts.map((text) => `console.log(String(${text}));`).join("\n"), { pipeline });
    assert.deepEqual(stdout.split("\n"), [...texts, ""], stderr);
  });
}

test("a function with a function among its parameters is still the callee", () => {
  const { file } = traced("function f(x, g = () => 1) { return x; } f(2);");
  assert.deepEqual(equations(file, "f in main.js"), ["f(2) = 2"]);
});

for (const [title, sabotage] of Object.entries({
  "replaces the arrays' iterator": 'Array.prototype[Symbol.iterator] = function () { throw new Error("iterated"); };',
  "deletes the arrays' iterator": "delete Array.prototype[Symbol.iterator];",
  "puts accessors on indexes of prototypes": `for (var i = 0; i < 9; i++) Object.defineProperty(i % 2 ? Array.prototype : Object.prototype, i,
    { get: Function("throw new Error('got')"), set: Function("throw new Error('set')") });`,
})) {
  test(`a program that ${title} runs, and is recorded`, () => {
    const result = traced(`${pass} function* one() { yield 1; } var write = require("fs").writeSync; ${sabotage}
      pass({ list: [{}, 2], map: new Map().set(1, 2) }); one().next(); pass(1.5, pass, pass, pass); write(1, "done");`);
    assert.equal(result.stdout, "done", result.stderr);
    assert.deepEqual(equations(result.file, "pass").map((line) => line.split(" = ")[1]), ["{list: [{}, 2], map: Map {1 => 2}}", "1.5"]);
  });
}

for (const pipeline of ["trace", "trace;detail=calls"]) {
  test(`${pipeline}: an object that only a WeakRef holds is collected`, () => {
    const { stdout, stderr } = traced(`${pass}
      const uses = [(o) => pass(o), (o) => pass(pass, o), (o) => pass(pass, pass, o), (o) => pass(pass, pass, pass, o), (o) => o.call(),
        (o) => o(), (o) => ({ pass }).pass([o]), (o) => { try { throw o; } catch {} }];
      const refs = uses.map((use) => { const o = () => {}; use(o); return new WeakRef(o); });
      refs.push(new WeakRef(pass({})));
      setTimeout(() => { gc(); console.log(refs.filter((ref) => ref.deref()).length); });`, { pipeline, flags: ["--expose-gc"] });
    assert.equal(stdout, "0\n", stderr);
  });
}

test("a class's long name is not repeated for each method", () => {
  const methods = Array.from({ length: 600 }, (_, index) => `m${index}() {}`).join("");
  const sizeWith = (name) => {
    const folder = scratchFolder();
    writeTraced(folder, "main.js", `class ${name} { ${methods} }`);
    return readFileSync(join(folder, "main.js")).length;
  };
  assert.ok(sizeWith("A".repeat(60000)) - sizeWith("A") < 5 * 60000);
});

test("with runtime=PATH, a one-line program gains under 100 nodes, and is traced on Node and on Hop", () => {
  const folder = scratchFolder();
  const runtime = join(folder, "recorder.cjs");
  writeFileSync(runtime, hopstage(["runtime", "trace"]).stdout);
  writeFileSync(join(folder, "line.js"), "console.log(1);");
  const nodesAfter = (pipeline) => run(pipeline, join(folder, "line.js"), { emit: "outline" }).match(/J2S\w+/g).length;
  const pipeline = `trace;runtime=${encodeURIComponent(runtime)}`;
  const added = nodesAfter(pipeline) - nodesAfter("identity");
  assert.ok(added < 100, `${added} nodes`);
  for (const onHop of [false, true]) assertRuns(traced(`${pass} console.log(pass([1])[0]);`, { pipeline, onHop }), "1\n", ["[1]"]);
});
