// diff, which compares two runs, and nonterm, which explains one that did not end.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { hopstage, root } from "../support/hopstage.mjs";
import { PLANTED_FAULTS } from "../support/planted_faults.mjs";
import { traced, tracedFiles, view, viewText } from "../support/traced_programs.mjs";

/** The traces of a program as it is, and with one text in the place of another. */
function runs(source, right, wrong) {
  assert.equal(source.split(right).length, 2);
  return [traced(source).file, traced(source.replace(right, wrong)).file];
}
const first = (...args) => view("diff", ...args).differences[0];

test("diff names each planted fault, with the help of the source and without", () => {
  const correct = readFileSync(join(root, "tests/fixtures/traced/correct.cjs"), "utf8");
  const good = traced(correct).file;
  for (const [name, right, wrong] of PLANTED_FAULTS) {
    const bad = traced(correct.replace(right, wrong)).file;
    assert.deepEqual([first(good, bad).bad.function, first(good, bad, "--ignore-source").bad.function], [name, name], wrong);
  }
  const same = view("diff", good, traced(correct).file);
  assert.deepEqual([same.differences, same.edited], [[], []]);
  assert.ok(same.compared > 50);
});

test("diff shows both equations, the part that differs, and the source", () => {
  const pair = runs(`function fill(box) { box.rows[1].seen = true; } fill({ rows: [{}, { seen: null }] });`, "true", "false");
  const { part, bad } = first(...pair);
  assert.deepEqual(part, { path: "leaving.box.rows[1].seen", good: "true", bad: "false" });
  assert.equal(view("show", pair[1], bad.id, part.path).value, "false");
  assert.match(viewText("diff", pair[0], [pair[1]]), /^Given the same, fill has another result:\n {2}good: fill.*\n {2}bad: {2}fill[^]*seen = false; \}/);
});

test("diff pairs calls by their inputs, across moved lines, other names of files and harmless edits", () => {
  const program = (order, twice, half) => `function twice(n) { return ${twice}; }
    const halves = (list) => list.map((n) => ${half});
    for (const n of ${order}) halves([twice(n)]);`;
  const good = traced(program("[1, 2, 3]", "n + n", "n / 2"), { name: "good.js" }).file;
  const bad = traced(`\n\n${program("[9, 3, 2]", "2 * n", "n / 3")}`, { name: "bad.js" }).file;
  const found = first(good, bad);
  assert.deepEqual([found.bad.arguments, found.good.result, found.bad.result, found.edited], [["6"], "3", "2", true]);
});

test("diff does not take the clock for the fault, nor other state for the same inputs", () => {
  const pair = runs(`let count = 0;
    function stamp() { return Math.random(); }
    function next() { return ++count; }
    function skip() { count += 1; }
    stamp(); skip(); next();`, "+= 1", "+= 2");
  assert.deepEqual(view("diff", ...pair).differences.map(({ bad }) => bad.function), ["skip"]);
  assert.equal(first(...pair, "--ignore-source").bad.function, "random");
});

test("diff names a function that only makes other calls, and says when the cause is elsewhere", () => {
  const calls = first(...runs(`function send(n) {} function notify(n) { send(n + 1); } notify(1);`, "n + 1", "n - 1"));
  assert.deepEqual([calls.bad.function, calls.kind, calls.parting.good.left, calls.parting.bad.left], ["notify", "calls", "send(2)", "send(0)"]);

  const withRate = (rate) => tracedFiles({
    "main.mjs": `import { tax } from "./tax.mjs"; tax(100);`,
    "tax.mjs": `const RATE = ${rate}; export function tax(sum) { return sum * RATE; }`,
  }).file;
  assert.match(viewText("diff", withRate(2), [withRate(3)]), /tax has another result[^]*Unsure: its text is the same[^]*the top level of tax.mjs/);
});

test("diff does not blame the calls that a crash left waiting", () => {
  const pair = runs(`async function wait() { await new Promise(setImmediate); }
    function size(list) { return list.length; }
    wait();
    if (size([]) !== 0) throw new Error("not empty");`, "list.length", "list.size");
  const { differences } = view("diff", ...pair, "--ignore-source");
  assert.deepEqual(differences.map(({ bad }) => bad.function), ["size"]);
});

test("diff refuses runs of unlike detail", () => {
  const { status, stderr } = hopstage(["trace", "diff", traced("1;").file, traced("1;", { pipeline: "trace;detail=calls" }).file]);
  assert.equal(status, 1);
  assert.match(stderr, /same `detail`/);
});

test("nonterm shows the cycle behind a stack overflow, and whether its inputs come back", () => {
  const { file } = traced(`function even(n) { return n === 0 || odd(n - 1); }
    function odd(n) { return n !== 0 && even(n < 4 ? n + 1 : n - 1); }
    function start() { even(8); }
    start();`);
  const { reason, cycle } = view("nonterm", file);
  assert.deepEqual([reason, cycle.repeats, cycle.frames.length], ["overflow", true, 3]);
  assert.deepEqual(new Set(cycle.frames.map(({ call }) => call.left)), new Set(["even(4)", "odd(3)"]));
  assert.match(viewText("nonterm", file), /^The stack overflowed.\nThese calls went round \d+ times, and came back to the same inputs/);
  assert.match(viewText("stack", file), /^Uncaught RangeError\("Maximum call stack size exceeded"\)/);

  const growing = view("nonterm", traced(`function down(n) { down(n + 1); } down(0);`).file).cycle;
  assert.deepEqual([growing.repeats, growing.frames.map(({ call }) => call.left), growing.entry.call.left], [false, ["down(0)", "down(1)"], "<main.js>"]);
});

// The programs interrupt themselves, after a known amount of work.
const interrupt = `process.kill(process.pid, "SIGKILL")`;

test("nonterm shows the loop of an interrupted run, and not the loops inside it that end", () => {
  const { file } = traced(`function spin(n) {
      while (n !== 0) { for (let i = 0; i < 3; i++) n += 2; if (n > 9e6) ${interrupt}; }
    }
    spin(1);`);
  const { reason, loop } = view("nonterm", file);
  assert.deepEqual([reason, loop.call.left, loop.position.line], ["interrupted", "spin(1)", 2]);
  assert.match(loop.source, /^while \(n !== 0\)/);
});

test("nonterm knows a slow loop by its calls, and an endless chain of callbacks as a cycle", () => {
  const slow = traced(`function poll(n) { console.log(n); } async function wait() { for (let n = 0; ; n++) { poll(n); await null; if (n === 50) ${interrupt}; } } wait();`);
  const { loop } = view("nonterm", slow.file);
  assert.deepEqual([loop.call.left, loop.calls.map((call) => call.function)], ["wait()", ["poll"]]);
  assert.match(viewText("nonterm", slow.file), /A loop had turned at least 5\d times in\n {2}wait\(\)/);

  const chain = traced(`function again(n) { console.log(n); if (n === 50) ${interrupt}; setImmediate(again, n + 1); } again(0);`);
  assert.deepEqual(view("nonterm", chain.file).cycle.frames.map(({ call }) => call.function), ["again", "setImmediate", "again"]);
});

test("nonterm tells a run that waits for ever from one that finished or failed", () => {
  const waiting = view("nonterm", traced(`async function stuck() { await new Promise(() => {}); } stuck();`).file);
  assert.deepEqual([waiting.reason, waiting.unfinished.map((call) => call.left)], ["waiting", ["stuck()"]]);
  assert.equal(view("nonterm", traced(`function* all() { yield 1; yield 2; } all().next();`).file).reason, "finished");
  assert.equal(view("nonterm", traced(`function down(n) { if (n === 50) throw new RangeError("no"); down(n + 1); } down(0);`).file).reason, "error");
});
