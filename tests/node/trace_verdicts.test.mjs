// detect says no more than the trace and the answers bear out, and its questions can be answered.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { detect } from "../support/detect_session.mjs";
import { root } from "../support/hopstage.mjs";
import { traced, tracedFiles, view, viewText } from "../support/traced_programs.mjs";

const files = (verdict) => verdict.modules.map(({ file }) => file);
const wrongIf = (pattern) => (call) => (pattern.test(call.equation) ? "n" : "y");
const functions = (calls) => calls.map((call) => call.function);

test("when every call is right, each module's top level is a suspect", async () => {
  const modules = tracedFiles({
    "main.mjs": `import { area } from "./util.mjs"; const w = 2, h = 3; console.log(area(w, w));`,
    "util.mjs": `export function area(w, h) { return w * h; }`,
  }).file;
  const verdict = await detect(modules, () => "y");
  assert.deepEqual([verdict.function, verdict.sure, files(verdict)], ["main.mjs", false, ["main.mjs", "util.mjs"]]);
  assert.match(viewText("detect", modules, [], "y"), /Unsure\. .*top level of:\n {2}main.mjs\n {2}util.mjs\n/);

  const required = tracedFiles({
    "main.js": `function tax(sum, rate) { return sum * rate; } console.log(tax(100, require("./rates.js").vat));`,
    "rates.js": `exports.vat = 2;`,
  }).file;
  const unsure = await detect(required, () => "y");
  assert.deepEqual([unsure.sure, files(unsure)], [false, ["main.js", "rates.js"]]);

  const alone = await detect(traced(`function twice(n) { return 2 * n; } twice(3);`).file, () => "y");
  assert.deepEqual([alone.function, alone.topLevel, alone.sure], ["main.js", true, true]);
});

test("a call that took a module's constant as given may not be at fault", async () => {
  const { file } = traced(`const RATE = 2; function tax(sum) { return sum * RATE; } tax(100);`);
  const verdict = await detect(file, () => "n");
  assert.deepEqual([verdict.function, verdict.sure], ["tax", false]);
  assert.match(verdict.doubts[0], /RATE .* top level of main.js/);
});

test("a call that read a global of the program's own may not be at fault", async () => {
  for (const [read, doubt] of [["rate", /`rate`/], ["globalThis.rate", /`globalThis.rate`/], ["process.env.RATE", /`process.env`/], ["Math.PI"]]) {
    const { file } = traced(`globalThis.rate = 2; function tax(sum) { return sum * ${read}; } tax(100);`);
    const verdict = await detect(file, () => "n");
    assert.deepEqual([verdict.function, verdict.sure], ["tax", !doubt], read);
    if (doubt) assert.match(verdict.doubts[0], doubt);
  }
});

test("a call that was given an iterator may not be at fault", async () => {
  for (const iterator of ["[1].values()", "new Set([1]).keys()", "(function* () { yield 1; })()"]) {
    const { file } = traced(`function first(items) { const [item] = items; return item; } first(${iterator});`);
    const verdict = await detect(file, wrongIf(/^first/));
    assert.deepEqual([verdict.function, verdict.sure], ["first", false], iterator);
  }
});

test("calls that differ only beyond what was recorded are not merged, and leave the verdict unsure", async () => {
  const { file } = traced(`function sum(list) { let all = 0; for (let i = 0; i < list.length - 1; i++) all += list[i]; return all; }
    function both() { const zeros = Array(100).fill(0); return sum([...zeros, 0]) + sum([...zeros, 7]); }
    both();`);
  const { calls } = view("observe", file, "sum");
  assert.deepEqual(calls.map(({ count, resembles }) => [count, resembles]), [[1, undefined], [1, calls[0].id]]);
  const verdict = await detect(file, wrongIf(/^both/));
  assert.equal(verdict.asked.filter((equation) => equation.startsWith("sum")).length, 2);
  assert.deepEqual([verdict.sure, functions(verdict.unsure)], [false, ["sum", "sum"]]);
  assert.match(verdict.unsure[0].why, /too large/);
});

test("calls that differ only in a private field are told apart", async () => {
  const { file } = traced(`class A { #n; constructor(n) { this.#n = n; } isBig() { return this.#n > 100; } }
    function count() { return new A(1).isBig() + new A(100).isBig(); }
    count();`);
  assert.deepEqual(view("observe", file, "isBig").calls.map((call) => call.count), [1, 1]);
  const verdict = await detect(file, wrongIf(/^count|#n: 100\}\.isBig/));
  assert.deepEqual([verdict.function, verdict.sure], ["A.isBig", true]);
});

test("when every question is skipped, the verdict is unsure", async () => {
  const { file } = traced(`function inner(n) { return n; } function outer(n) { return inner(n); } outer(1);`);
  const verdict = await detect(file, () => "s");
  assert.deepEqual([verdict.sure, functions(verdict.unsure)], [false, ["outer", "inner"]]);
  for (const args of [[], ["--call", 2]]) {
    const text = viewText("detect", file, args, "s s");
    assert.match(text, /^Unsure\.[^]*you skipped it/m);
    assert.doesNotMatch(text, /no call under it|No call was wrong/i);
  }
});

test("a right call is not cleared of what its equation cannot show", async () => {
  const closure = traced(`function adder(n) { const step = n + 1; return (m) => m + step; }
    function five() { return adder(2)(3); } five();`).file;
  const made = await detect(closure, wrongIf(/^five/));
  assert.deepEqual([made.function, made.sure, functions(made.unsure)], ["five", false, ["adder"]]);

  const effect = traced(`function save(n) { require("fs").writeFileSync("n.txt", String(n + 1)); }
    function copy(n) { save(n); return Number(require("fs").readFileSync("n.txt", "utf8")); } copy(1);`).file;
  const saved = await detect(effect, wrongIf(/^copy/));
  assert.deepEqual([saved.sure, functions(saved.unsure)], [false, ["save"]]);
});

test("what ran while a wrong call waited is a suspect, and so is what outlasts a right call", async () => {
  const { file } = traced(`const box = { n: 0 };
    function spoil(box) { box.n -= 1; }
    async function later(box) { await null; spoil(box); }
    function start(box) { later(box); }
    async function read(box) { await null; await null; return box.n; }
    start(box); read(box);`);
  const read = view("observe", file, "read").calls[0].id;
  const fromRead = await detect(file, wrongIf(/^(later|spoil)/), "--call", read);
  assert.deepEqual([fromRead.function, fromRead.sure], ["spoil", true]);
  assert.equal((await detect(file, wrongIf(/^(later|spoil)/))).function, "spoil");
  const waited = await detect(file, () => "y", "--call", read);
  assert.deepEqual([waited.function, waited.sure], ["read", false]);
});

test("a promise that never settles leads to the call that should have settled it", async () => {
  const { file } = traced(`function open(gate) { if (gate.count > 1) gate.wake(); }
    function opened(gate) { return new Promise((wake) => { gate.wake = wake; }); }
    const gate = { count: 1 };
    opened(gate);
    setImmediate(open, gate);`);
  const verdict = await detect(file, wrongIf(/^open/), "--call", view("observe", file, "opened").calls[0].id);
  assert.equal(verdict.function, "open");
});

test("a promise that a call leaves behind is not surely that call's fault", async () => {
  const { file } = traced(`function half(n) { return n / 3; }
    async function work(n) { await null; return half(n); }
    function start(job) { job.done = work(6); }
    start({});`);
  const start = view("observe", file, "start").calls[0].id;
  assert.equal((await detect(file, () => "n", "--call", start)).function, "half");
  const cleared = await detect(file, () => "y", "--call", start);
  assert.deepEqual([cleared.function, cleared.sure], ["start", false]);
});

test("no verdict on a trace of version 1 is sure", async () => {
  const verdict = await detect(join(root, "tests/fixtures/trace/version-1.hat"), () => "n");
  assert.equal(verdict.sure, false);
  assert.match(verdict.doubts.join(), /version 1/);
});

test("after a crash the questions start at the call that threw, then go back from it", async () => {
  const { file } = traced(`function step(n) { return n; }
    function check(n) { throw new RangeError("too big"); }
    function all() { for (let n = 0; n < 20000; n++) step(n); check(0); }
    all();`);
  const all = view("observe", file, "all").calls[0].id;
  for (const args of [[], ["--call", all]]) {
    const { asked } = await detect(file, (_, turn) => (turn === 3 ? "q" : "y"), ...args);
    assert.equal(asked[0], 'check(0) throws RangeError("too big")');
    assert.ok(asked.includes("step(19999) = 19999"), asked.join("\n"));
  }
});

test("a question shows its state and its place, and on request its source and any part of a value", () => {
  const { file } = traced(`class A { #b = 0; deposit(n) { this.#b -= n; } }
    new A().deposit(5);
    [[1, 2]].map(([a, b]) => a + b);`);
  const text = viewText("detect", file, [], "v\no leaving.this.#b\no nothing\ny y y");
  assert.match(text, /A \{#b: 0\}\.deposit\(5\) = undefined, leaving this = A \{#b: -5\}\n {2}defined at main.js:1:\d+, called at main.js:2:\d+/);
  assert.match(text, /\n {2}deposit\(n\) \{ this.#b -= n; \}\n/);
  assert.match(text, /leaving.this.#b is -5\n/);
  assert.match(text, /<callback of map.*main.js:3>\(\[1, 2\]\) = 3\n {2}defined at main.js:3/);
});

test("a reversed comparator in p-queue is found by questions that show its arguments", async () => {
  const read = (name) => readFileSync(join(root, "tests/node_modules/p-queue/dist", name), "utf8").replace("./lower-bound.js", "./lower-bound.mjs");
  const { file } = tracedFiles({
    "main.mjs": `import Queue from "./queue.mjs";
      const queue = new Queue();
      for (const priority of [0, 2]) queue.enqueue(null, { priority });`,
    "queue.mjs": read("priority-queue.js").replace("b.priority - a.priority", "a.priority - b.priority"),
    "lower-bound.mjs": read("lower-bound.js"),
  });
  const verdict = await detect(file, wrongIf(/enqueue\(null, \{priority: 2|^lowerBound|^<callback/));
  assert.match(verdict.call.equation, /^<callback of lowerBound in PriorityQueue.enqueue, queue.mjs:\d+>\(\{priority: 0.*\{priority: 2.*\) = -2$/);
  assert.equal(verdict.source, "(a, b) => a.priority - b.priority");
});
