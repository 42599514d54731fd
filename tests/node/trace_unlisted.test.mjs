// State that an object does not list, and state that code holds, is shown or else doubted.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import ts from "typescript";
import { detect } from "../support/detect_session.mjs";
import { run, scratchFolder } from "../support/hopstage.mjs";
import { equations, onBothRuntimes, runIn, traced, view } from "../support/traced_programs.mjs";

const shown = (file) => view("observe", file, "show", "--width", 500, "--limit", 500).calls.map((call) => call.arguments[1]);
/** Runs the statements, with `show(value)` numbered so that no two calls are merged. */
const showing = (source, options) => {
  let count = 0;
  const result = traced(`function show(n, value) {} ${source.replaceAll("show(", () => `show(${count++}, `)}`, options);
  assert.equal(result.stderr, "");
  return shown(result.file);
};

onBothRuntimes("inherited properties show as they were at each call", (options) => {
  assert.deepEqual(showing(`
    const defaults = {}, options = Object.create(defaults);
    show(options); defaults.rate = 1; show(options); defaults.rate = 2; show(options);
    class Point { norm() {} } class Pixel extends Point {}
    const pixel = new Pixel();
    show(pixel); Point.prototype.size = 2; show(pixel); Point.prototype.size++; show(pixel);
    Object.defineProperty(Pixel.prototype, "unit", { value: "px" }); show(pixel);`, options), [
    "{}", "{__proto__: {rate: 1}}", "{__proto__: {rate: 2}}",
    "Pixel {}", "Pixel {__proto__: {size: 2}}", "Pixel {__proto__: {size: 3}}",
    'Pixel {__proto__: {[unit]: "px", __proto__: {size: 3}}}',
  ]);
});

onBothRuntimes("so do properties that are not enumerable, symbols, and the names of an array or a map", (options) => {
  assert.deepEqual(showing(`
    const box = Object.defineProperty({ a: 1 }, "b", { value: 2, writable: true });
    show(box); box.b = 3; show(box); box[Symbol("c")] = 4; show(box); delete box.a; show(box);
    const list = [1], map = new Map();
    list.total = 1; show(list); list.total = 2; show(list); list.push(5); show(list);
    map.limit = 9; show(map); show(/b/.exec("ab")); show(new Error("no", { cause: 1 }));`, options), [
    "{a: 1, [b]: 2}", "{a: 1, [b]: 3}", "{a: 1, [b]: 3, [Symbol(c)]: 4}", "{[b]: 3, [Symbol(c)]: 4}",
    "[1, total: 1]", "[1, total: 2]", "[1, 5, total: 2]",
    "Map {limit: 9}", '["b", index: 1, input: "ab", groups: undefined]', 'Error("no") {[cause]: 1}',
  ]);
});

onBothRuntimes("a regular expression shows its flags, and how far it has got", (options) => {
  assert.deepEqual(showing(`const word = /a/gi;
    show(word); word.test("aaa"); show(word); word.exec("aaa"); show(word);
    "a".replace(word, ""); show(word); word.lastIndex = 7; show(word);`, options),
  ["/a/gi", "/a/gi {lastIndex: 1}", "/a/gi {lastIndex: 2}", "/a/gi", "/a/gi {lastIndex: 7}"]);
});

test("each of these can be opened by its path", () => {
  const { file } = traced(`function show(x) {}
    show(Object.create({ rate: [2] }, { b: { value: 3 }, [Symbol("c")]: { value: 4 } }));`);
  const call = view("observe", file, "show").calls[0].id;
  const { members } = view("show", file, call, "1");
  assert.deepEqual(members.map(({ path }) => [path, view("show", file, call, path).value]),
    [["1.b", "3"], ["1[Symbol(c)]", "4"], ["1.__proto__", "{rate: [2]}"]]);
});

// In each, `read` gives 7 only because something else has put it there.
const READS = [
  ["const o = Object.create({ rate: 7 });", "o.rate", "o"],
  ["const o = /a/g; o.lastIndex = 7;", "o.lastIndex", "o"],
  ["class C { static rate = 7; }", "C.rate"],
  ["class C { static rate = 7; }", "C?.rate"],
  ["class C { static rate = 7; }", 'C["ra" + "te"]'],
  ["class C { static rate = 7; } class D { rate = C.rate; m() {} }", "new D().rate"],
  ["class C { static rate = 7; }", "Object.values(C)[0]"],
  ["class C { static rate = 7; } class D extends C {} const o = new D();", "o.constructor.rate", "o"],
  ["class C { static rates = [0]; } C.rates[0] = 7;", "C.rates[0]"],
  ["function F() {} F.prototype.rate = 7;", "F.prototype.rate"],
  ["function F() {} const o = { F }; Object.keys(o); F.rate = 7;", "o.F.rate", "o"],
  ["const o = Object.assign(() => {}, { rate: 7 });", "o.rate", "o"],
  ["const made = [() => {}][0]; made.rate = 7;", "made.rate"],
  ["exports.rate = 7;", "exports.rate"],
  ["exports.rate = 7;", "module.exports.rate"],
  ['const os = require("os"); os.rate = 7;', "os.rate"],
  ["Math.rate = 7;", "Math.rate"],
  ["process.exitCode = 7;", "process.exitCode"],
  ["globalThis.rate = 7;", 'globalThis["ra" + "te"]'],
  ["globalThis.rate = 7;", "this.rate"],
  ['/(7)/.test("7");', "+RegExp.$1"],
  ['const o = new URL("http://a:7");', "+o.port", "o"],
  ['const fs = require("fs"); fs.writeFileSync("n", "7");', '+fs.readFileSync("n", "utf8")'],
];

test("detect is sure of a function that read a wrong value only if its equation shows the value", async () => {
  const source = READS.map(([setup, value, given = ""], index) => `(function () {
    ${setup} function read${index}(${given}) { return ${value}; } console.log(read${index}(${given})); })();`);
  const { file, stdout } = traced(source.join("\n"));
  assert.equal(stdout, "7\n".repeat(READS.length));
  const { calls } = view("observe", file, "_ = 7", "--limit", 500);
  const sure = [];
  for (const [index, [, value]] of READS.entries()) {
    const call = calls.find((each) => each.function === `read${index}`);
    if ((await detect(file, () => "y", "--call", call.id)).sure) sure.push([value, call.arguments[0]]);
  }
  assert.deepEqual(sure, [["o.rate", "{__proto__: {rate: 7}}"], ["o.lastIndex", "/a/g {lastIndex: 7}"]]);
});

test("a right call that may have changed such state leaves the verdict unsure", async () => {
  for (const [setup, change, value] of [
    ["class C { static n = 0; }", "C.n++", "C.n"],
    ["class C { static n = 0; }", "const alias = C; alias.n++", "C.n"],
    ["class C { static #n = 0; static add() { C.#n++; } static get() { return C.#n; } }", "C.add()", "C.get()"],
    ['const store = new URLSearchParams(), add = Function("s", "return () => s.append(1, 1) || 0")(store);', "add()", "store.getAll(1).length"],
  ]) {
    const { file } = traced(`${setup} function bump() { ${change}; } function get() { return ${value}; }
      function both() { bump(); return get(); } both();`);
    const verdict = await detect(file, (call) => (call.function === "both" ? "n" : "y"));
    assert.deepEqual([verdict.function, verdict.sure, verdict.unsure.some((call) => call.function === "bump")], ["both", false, true], change);
  }
});

test("functions, classes and standard functions that hold no state leave the verdict sure", async () => {
  const { file } = traced(`class Base { static make() { return new Item(); } } class Item extends Base { size() { return 1; } }
    function twice(n) { return 2 * n; } const { max } = Math;
    function all(list) {
      const item = Base.make();
      return [item instanceof Base, list.map(twice), max(Math.PI, 1), new Item().size(), Object.keys(list), new Date(0).getUTCDay()];
    }
    all([1]);`);
  const verdict = await detect(file, (call) => (call.function === "all" ? "n" : "y"));
  assert.deepEqual([verdict.call.with, verdict.doubts, verdict.sure], [undefined, [], true]);
});

onBothRuntimes("a static field shows like an outer variable, and a callback shows all its `arguments`", (options) => {
  const { file } = traced(`class Tax { static rate = 2; } function due(n) { return n * Tax.rate; }
    due(1); Tax.rate = 3; due(1);
    function second() { return arguments[1]; } [7].map(second);`, options);
  assert.deepEqual([...equations(file, "due"), ...equations(file, "second")],
    ["due(1) = 2, with Tax.rate = 2", "due(1) = 3, with Tax.rate = 3", "second(7, 0, [7]) = 0"]);
});

test("leaving the block of an `await using` is a pause, and its methods are the function's calls", () => {
  const source = `function mark(x) { console.log(x); }
    const open = (name) => ({ async [Symbol.asyncDispose]() { mark("closing " + name); await 0; } });
    const lock = { [Symbol.dispose]() { mark("unlocked"); } }, after = { get it() { mark("getter"); } };
    async function work() {
      { using held = lock; await using a = open("a"), b = open("b"), c = lock; mark("inside"); }
      after.it;
      for (await using each of [open("each"), null]) mark("turn");
      try { await using bad = {}; } catch (error) { mark(error.name); }
      await using none = null, neither = undefined;
      return 1;
    }
    function other(n) { mark("other " + n); if (n < 25) Promise.resolve(n + 1).then(other); }
    work().then(mark); other(0);`;
  // Node 20 does not know the syntax, so TypeScript spells it out.
  const [plain, { stdout, file }] = ["identity", "trace"].map((pipeline) => {
    const folder = scratchFolder();
    writeFileSync(join(folder, "main.js"), source);
    const text = run(pipeline, "main.js", { emit: "js", cwd: folder });
    writeFileSync(join(folder, "main.js"), ts.transpile(text, { target: ts.ScriptTarget.ES2022 }));
    return runIn(folder, "main.js");
  });
  assert.match(plain.stdout, /closing b[^]*closing a[^]*TypeError[^]*^1$[^]*other 25/m);
  assert.equal(stdout, plain.stdout);
  const { calls } = view("observe", file, "_ in work", "--limit", 100);
  const count = (name) => calls.filter((call) => call.function === name).reduce((sum, call) => sum + call.count, 0);
  assert.deepEqual(["[Symbol.asyncDispose]", "[Symbol.dispose]", "it", "other"].map(count), [3, 2, 1, 0]);
  assert.match(equations(file, "work")[0], /^work\(\) = 1/);
});
