// detect, answered by hand and by the correct program.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { detect as session } from "../support/detect_session.mjs";
import { hopstage, programs, root } from "../support/hopstage.mjs";
import { PLANTED_FAULTS } from "../support/planted_faults.mjs";
import { traced } from "../support/traced_programs.mjs";

const sort = traced(readFileSync(join(programs, "buggy-sort.js"))).file;

const detect = (file, reply, ...args) => session(file, reply, "--width", 100_000, ...args);

/** Answers by making the same call in the correct program, which declares and prints. */
function oracle(source) {
  const evaluate = new Function("console", `${source}; return (text) => eval(text);`)({ log() {} });
  const plain = (value) => JSON.parse(JSON.stringify([value]));
  // `Stack {items: []}` is an object of that class.
  const revive = (text) => evaluate(`(${text.replace(/^(\w+) (\{.*)/, "Object.setPrototypeOf($2, $1.prototype)")})`);
  return (call) => {
    const self = call.this && revive(call.this);
    const args = call.arguments.map(revive);
    const callee = self ? self[call.function.split(".").at(-1)] : evaluate(call.function);
    let result;
    try {
      result = call.left.startsWith("new ") ? new callee(...args) : callee.apply(self, args);
    } catch {
      return call.state === "threw" ? "y" : "n";
    }
    if (call.state === "threw") return "n";
    const expected = call.yields ? [[...result]] : [result, self];
    const found = call.yields ? [call.yields.map(revive)] : [revive(call.result), self && revive(call.changes?.this ?? call.this)];
    return isDeepStrictEqual(plain(expected), plain(found)) ? "y" : "n";
  };
}

const rightSort = oracle(readFileSync(join(programs, "buggy-sort.js"), "utf8").replace("[x, sorted[0]]", "[x].concat(sorted)"));

test("detect finds insert in buggy-sort.js, and shows its source", async () => {
  const verdict = await detect(sort, rightSort);
  assert.equal(verdict.call.equation, "insert(1, [2, 3, 4]) = [1, 2]");
  const input = verdict.asked.map((equation) => (equation.endsWith("= [1, 2]") ? "No" : "y")).join("\r\n");
  const { stdout, status } = hopstage(["trace", "detect", sort], { input });
  assert.equal(status, 0);
  assert.match(stdout, /The fault is in insert:[^]*function insert\(x, sorted\) \{[^]*return \[x, sorted\[0\]\];\n {2}\}/);
});

const correct = readFileSync(join(root, "tests/fixtures/traced/correct.cjs"), "utf8");

for (const [name, right, wrong] of PLANTED_FAULTS) {
  test(`detect names ${name} when \`${right}\` becomes \`${wrong}\``, async () => {
    assert.equal(correct.split(right).length, 2);
    const verdict = await detect(traced(correct.replace(right, wrong)).file, oracle(correct));
    assert.equal(verdict.function, name);
    assert.equal(new Set(verdict.asked).size, verdict.asked.length, "no equation is asked twice");
  });
}

test("each question halves the suspects", async () => {
  const { file } = traced(`function sum(n) { return n === 0 ? 0 : (n === 300 ? 1 : n) + sum(n - 1); } sum(1000);`);
  const verdict = await detect(file, (call) => (call.arguments[0] < 300 ? "y" : "n"));
  assert.equal(verdict.call.left, "sum(300)");
  assert.ok(verdict.asked.length <= 10, verdict.asked.join("\n"));
});

test("undo asks again, skip is mentioned in the verdict, and trust ends questions on a function", async () => {
  const undone = await detect(sort, (call, turn) => (turn === 1 ? "n" : turn === 2 ? "u" : rightSort(call)));
  assert.equal(undone.asked[2], undone.asked[0]);
  assert.equal(undone.function, "insert");
  const skipped = await detect(sort, (call) => (call.left.startsWith("insert(1,") ? "s" : rightSort(call)));
  assert.deepEqual([skipped.function, skipped.unsure.map((call) => call.function)], ["sort", ["insert"]]);
  const trusted = await detect(sort, (call) => (call.function === "insert" ? "t" : rightSort(call)));
  assert.equal(trusted.asked.filter((equation) => equation.startsWith("insert")).length, 1);
  assert.equal(trusted.function, "sort");
});

test("when every call is right the top level is to blame, and no answer is no verdict", async () => {
  assert.equal((await detect(sort, () => "y")).topLevel, true);
  const { status, stderr } = hopstage(["trace", "detect", sort], { input: "maybe\n" });
  assert.equal(status, 1);
  assert.match(stderr, /Answer y[^]*Stopped before the fault was found/);
});
