// observe, trail, stack and check, and the file format that they read.
import assert from "node:assert/strict";
import { closeSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { hopstage, programs, root, scratchFolder, seededRandom } from "../support/hopstage.mjs";
import { decodeTrace } from "../support/trace_decoder.mjs";
import { equations, traced, view, viewText } from "../support/traced_programs.mjs";

const sortSource = readFileSync(join(programs, "buggy-sort.js"), "utf8");
const sort = traced(sortSource).file;
const kept = join(root, "tests/fixtures/trace/version-1.hat");

/** The source from a position on. */
const from = (source, position, length) => source.substr(position.offset, length);

function refusal(...args) {
  const result = hopstage(["trace", ...args]);
  assert.equal(result.status, 1, result.stdout);
  return result.stderr;
}

function savedAs(bytes) {
  const file = join(scratchFolder(), "saved.hat");
  writeFileSync(file, bytes);
  return file;
}

test("observe without a query counts the calls of each function", () => {
  const counts = Object.fromEntries(view("observe", sort).functions.map(({ name, calls }) => [name, calls]));
  assert.deepEqual(counts, { insert: 6, sort: 5, last: 2, slice: 7, concat: 2, join: 1, "console.log": 1 });
});

test("observe matches arguments, results and callers", () => {
  const firsts = (query) => view("observe", sort, query).calls.map((call) => call.arguments.join(" "));
  assert.deepEqual(equations(sort, "insert(1, _)"), ["insert(1, [2, 3, 4]) = [1, 2]"]);
  for (const [query, expected] of Object.entries({
    "insert 4": ["4 [2, 3]", "4 [3]", "4 []"],
    "insert 4 _ in sort": ["4 [2, 3]"],
    "insert(_, []) in insert": ["4 []"],
    "insert(_, [2, ...]) = [_, _]": ["1 [2, 3, 4]"],
    "insert(4)": [],
    "_ = false": ["[true, false]", "[false]"],
    "_('1,2', ...)": ['"1,2" false'],
    "sort throws": [],
  })) {
    assert.deepEqual(firsts(query), expected, query);
  }
});

test("observe matches objects, classes and errors, and counts repeats", () => {
  const { file } = traced(`class P { constructor(x) { this.x = x; } }
    function f(p) { if (!p) throw new TypeError("none"); return p.x; }
    f(new P(-1.5)); f({ x: { y: "a" } }); f({ x: { y: "a" } }); try { f(null); } catch (e) {}`);
  assert.deepEqual(equations(file, "f P"), ["f(P {x: -1.5}) = -1.5"]);
  assert.deepEqual(equations(file, "f({x: -1.5})"), equations(file, "f(P {x: _})"));
  assert.equal(view("observe", file, 'f {x: {y: "a"}}').calls[0].count, 2);
  assert.deepEqual(equations(file, 'f throws TypeError("none")'), ['f(null) throws TypeError("none")']);
  assert.deepEqual(equations(file, "f throws RangeError"), []);
  const cut = view("observe", file, "f", "--limit", 2);
  assert.deepEqual([cut.calls.length, cut.more], [2, true]);
});

test("observe can hide recursive calls, through callbacks too", () => {
  const { file } = traced(`function size(tree) { return tree.reduce((sum, child) => sum + size(child), 1); } size([[[]], []]); size([]);`);
  assert.deepEqual(equations(file, "size", "--no-recursive"), ["size([[[]], []]) = 4", "size([]) = 1"]);
  assert.equal(equations(file, "size").length, 3);
});

test("observe finds the calls of every function that it lists, whatever its name", () => {
  const { file } = traced(`const o = { new() {}, "a b"() {}, 'q"('() {}, _() {} };
    o.new(); o["a b"](); o['q"('](); o._(); [Math.abs][0](1); [1].map((n) => n);`);
  const { functions } = view("observe", file);
  assert.ok(functions.length >= 7);
  for (const { name, query } of functions) assert.equal(view("observe", file, query).calls.length, 1, name);
  const callback = functions.find(({ name }) => name.startsWith("callback of map"));
  assert.equal(equations(file, callback.name).length, 1);
  assert.equal(equations(file, `${callback.query}(2)`).length, 0);
});

test("a value keeps the member that the call used, and show opens any part that was cut", () => {
  const { file } = traced(`function test(range) { return range.set[0][0].version.major > 1; }
    const options = { loose: false, includePrerelease: false };
    test({ options, loose: false, raw: "x".repeat(300) + "end", set: [[{ options, operator: ">=", version: { options, major: 7 } }]] });`);
  const [{ id, equation }] = view("observe", file, "test").calls;
  assert.match(equation, /major: 7/);
  assert.match(equation, /…/);
  assert.match(viewText("show", file, [id]), /defined at main.js:1:[^]*function test\(range\)[^]*\n {2}1: \{/);
  assert.match(viewText("show", file, [id, "1.set[0][0]"]), /\n {2}1.set\[0\]\[0\].operator: ">="\n/);
  assert.equal(view("show", file, id, "1.raw").value, `"${"x".repeat(300)}end"`);
  assert.match(refusal("show", file, id, "1.sets"), /shows no `.sets`/);
});

test("every viewer fails when its output cannot be written", () => {
  const full = openSync("/dev/full", "w");
  for (const [viewer, ...args] of [["observe"], ["trail"], ["stack"], ["check"], ["nonterm"], ["detect"], ["show", 2], ["diff", sort]]) {
    for (const json of [[], ["--json"]]) {
      const { status, stderr } = hopstage(["trace", viewer, sort, ...args, ...json], { input: "y ".repeat(20), stdio: ["pipe", full, "pipe"] });
      assert.deepEqual([status, /cannot write the output/.test(stderr)], [1, true], viewer);
    }
  }
  closeSync(full);
});

test("a bad query, part or number gets an error that says what to do", () => {
  assert.match(refusal("observe", sort, "insert(1 2)"), /expected `,` or `\)` at column 10/);
  assert.match(refusal("observe", sort, "insert " + "[".repeat(5000)), /less deeply nested/);
  assert.match(refusal("observe", sort, "isnert"), /no function named `isnert`[^]*`insert`/);
  assert.match(refusal("trail", sort, "3"), /console.log\("1,2", false\) = undefined has no such part/);
  assert.match(refusal("trail", sort, "--call", "999"), /no call 999/);
  assert.match(refusal("trail", sort, "--error"), /did not end in an uncaught error/);
});

test("trail places last([true, false]) at items[0] in last, not at the literal", () => {
  const [step] = view("trail", sort, "2").steps;
  assert.equal(step.call.equation, "last([false]) = false");
  assert.equal(from(sortSource, step.position, 8), "items[0]");
  assert.equal(step.position.line, 10);
  const outer = view("observe", sort, "last([true, false])").calls[0];
  assert.deepEqual(view("trail", sort, "--call", outer.id, "result").steps[0].position, step.position);
});

test("trail steps back from the output to the faulty return", () => {
  const { steps } = view("trail", sort, "--output", 1, "1", "this", "2");
  assert.deepEqual(steps.map((step) => step.call.equation), [
    '[1, 2].join() = "1,2"', "insert(1, [2, 3, 4]) = [1, 2]", "[2].concat([3, 4]) = [2, 3, 4]",
  ]);
  assert.equal(from(sortSource, steps[1].position, 14), "[x, sorted[0]]");
});

test("trail follows parameters, variables, awaits and assignments, and never guesses", () => {
  const source = `function id(x) { return x; }
    function make() { kept = { n: 0, inner: [] }; }
    function bump(o) { o.n = 5; }
    function five() { return 2 + 3; }
    async function later() { return five(); }
    function use() {}
    var kept; make(); bump(kept);
    async function main() { const a = await later(); five(); use(id(7), a, 10 / 2, kept); }
    main();`;
  const { file } = traced(source);
  const start = view("observe", file, "use").calls[0].id;
  const step = (part) => view("trail", file, "--call", start, part).steps[0];
  assert.deepEqual([step("1").call.equation, from(source, step("1").position, 2)], ["id(7) = 7", "x;"]);
  assert.equal(from(source, step("1").origin.position, 2), "7)");
  assert.equal(from(source, step("2").position, 5), "2 + 3");
  assert.equal(step("2").call.parent, view("observe", file, "later").calls[0].id);
  assert.deepEqual([step("3").how, from(source, step("3").position, 6)], ["computed here", "10 / 2"]);
  assert.deepEqual([step("4").origin.call.function, from(source, step("4").origin.position, 4)], ["make", "{ n:"]);
  assert.deepEqual([step("4.n").how, step("4.n").call.function], ["assigned", "bump"]);
  assert.equal(from(source, step("4.inner").position, 2), "[]");
});

test("trail follows a variable that is assigned more than once to the assignment that gave its value", () => {
  const source = `function parse(text) { return Number(text) + 0; }
    function largest(texts) {
      let max = null;
      texts.forEach((text) => { const n = parse(text); if (max === null || n > max) max = n; });
      return max;
    }
    function clamp(n) { if (n > 9) n = 9; return n; }
    largest(["1", "7", "3"]); clamp(4); clamp(40);`;
  const { file } = traced(source);
  const result = (query) => view("trail", file, "--call", view("observe", file, query).calls[0].id, "result").steps[0];
  const max = result("largest");
  assert.deepEqual([max.how, from(source, max.position, 7), max.call.arguments], ["assigned here", "max = n", ['"7"']]);
  assert.equal(max.origin.call.left, 'parse("7")');
  assert.deepEqual([result("clamp(40)").how, from(source, result("clamp(40)").position, 5)], ["assigned here", "n = 9"]);
  assert.equal(from(source, result("clamp(4)").origin.position, 2), "4)");
});

test("stack goes on through the calls that scheduled or awaited one", () => {
  const frames = (source) => view("stack", traced(source).file).frames.map(({ call, how }) => [how, call.function].join(" ").trim());
  assert.deepEqual(frames(`function fail() { null.x; } function plan() { setTimeout(fail, 1); } plan();`), ["fail", "scheduled setTimeout", "plan", "main.js"]);
  assert.deepEqual(
    frames(`async function fail() { await null; null.x; } async function use(job) { await job; } use(fail());`),
    ["fail", "awaited use", "main.js"],
  );
});

for (const onHop of [false, true]) {
  test(`stack and trail show the calls behind an uncaught error${onHop ? ", on Hop's runtime" : ""}`, () => {
    const source = `function check(n) { if (n > 1) throw new RangeError("too big: " + n); }
      function all(list) { try { list.forEach((n) => check(n)); } finally { check(0); } }
      try { all([9]); } catch (error) {}
      all([1, 2]);`;
    const { file, status } = traced(source, { onHop });
    const stack = view("stack", file);
    assert.deepEqual([status, stack.reason, stack.error], [1, "error", 'RangeError("too big: 2")']);
    const callback = onHop ? "fun@main.js" : "callback of forEach in all";
    assert.deepEqual(stack.frames.map(({ call }) => call.left.replace(/(?<=\.js):\d+/, "")), [
      "check(2)", "<callback of forEach in all, main.js>(2)", `[1, 2].forEach(<${callback}>)`, "all([1, 2])", "<main.js>",
    ]);
    assert.equal(from(source, stack.frames[0].position, 5), "throw");
    assert.equal(view("trail", file).start.call.left, "check(2)");
  });
}

test("stack follows a rejection through awaits, and tells an exit from an end", () => {
  const rejected = traced(`async function inner(n) { await n; n.a.b; } async function outer() { await inner(1); } outer();`);
  assert.deepEqual(view("stack", rejected.file).frames.map(({ call }) => call.left), ["inner(1)", "outer()", "<main.js>"]);
  const exited = view("stack", traced(`function quit(code) { process.exit(code); } quit(3);`).file);
  assert.deepEqual([exited.reason, exited.frames[1].call.left], ["exited", "quit(3)"]);
  assert.equal(view("stack", sort).reason, "finished");
  const endless = view("stack", traced(`function down(n) { down(n + 1); } down(0);`).file, "--limit", 4);
  assert.deepEqual(endless.frames.slice(2).map(({ call }) => call.left), ["down(0)", "<main.js>"]);
  assert.ok(endless.omitted > 1000);
});

test("a source with CRLF and a byte-order mark has the same lines and columns", () => {
  const place = (file) => view("trail", file, "2").steps[0].position;
  const saved = place(traced("\uFEFF" + sortSource.replaceAll("\n", "\r\n")).file);
  assert.deepEqual({ ...saved, offset: 0 }, { ...place(sort), offset: 0 });
});

test("check accounts for every byte, and agrees with a reader written from the specification", () => {
  for (const file of [sort, kept]) {
    const { bytes, records } = view("check", file);
    assert.equal(Object.values(records).reduce((sum, tally) => sum + tally.bytes, 0), bytes);
    delete records.framing;
    const counts = Object.fromEntries(Object.entries(records).map(([name, tally]) => [name, tally.count]));
    assert.deepEqual(decodeTrace(readFileSync(file), () => {}).counts, counts);
  }
});

// Never write this file again: users' traces of version 1 look like it.
test("the kept trace of version 1 still opens, with the same meaning", () => {
  const expected = readFileSync(kept.replace(/hat$/, "txt"), "utf8");
  assert.deepEqual(equations(kept, "_", "--limit", 1000), expected.trimEnd().split("\n"));
  assert.equal(view("stack", kept).frames[0].position.line, 27);
});

test("a trace that was cut anywhere shows its complete chunks", () => {
  const bytes = readFileSync(kept);
  const random = seededRandom(1);
  const cuts = Array.from({ length: 20 }, () => 16 + random(bytes.length - 16)).concat(bytes.length - 1).sort((a, b) => a - b);
  const counts = cuts.map((size) => {
    const result = view("check", savedAs(bytes.subarray(0, size)));
    assert.match(result.notices[0], /no end mark/);
    return result.calls;
  });
  assert.deepEqual(counts, [...counts].sort((a, b) => a - b));
  assert.equal(counts.at(-1), view("check", kept).calls);
});

test("a damaged, foreign or newer file gets a clear error", () => {
  const bytes = readFileSync(kept);
  const random = seededRandom(2);
  const changed = (at, byte) => savedAs(Buffer.from(bytes).fill(byte, at, at + 1));
  for (const at of [16, 20, 24, ...Array.from({ length: 20 }, () => 16 + random(bytes.length - 16))]) {
    assert.match(refusal("check", changed(at, bytes[at] ^ (1 << random(8)))), /damaged: a chunk with a wrong \w+ at byte \d+/);
  }
  assert.match(refusal("check", changed(8, 3)), /has version 3, and this hopstage reads up to version 2/);
  assert.match(refusal("check", savedAs(Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1"))), /copy it as binary/);
  assert.match(refusal("observe", join(programs, "factorial.js")), /not a trace file/);
  assert.match(refusal("observe", savedAs("")), /not a trace file/);
  assert.match(refusal("stack", "absent.hat"), /cannot read absent.hat: No such file/);
});

test("the walk in docs/trace.md shows what the commands print", () => {
  const { file } = traced(sortSource, { name: "buggy-sort.js" });
  const page = readFileSync(join(root, "docs/trace.md"), "utf8");
  const sessions = [...page.matchAll(/^\$ hopstage trace (\w+) buggy-sort.hat ?(.*)\n([^]*?)^```/gm)];
  assert.equal(sessions.length, 3);
  for (const [, viewer, rest, shown] of sessions) {
    const args = rest.match(/'.*'|\S+/g)?.map((word) => word.replaceAll("'", "")) ?? [];
    const input = shown.match(/(?<=suspects\) )\w\n/g)?.join("");
    const { stdout } = hopstage(["trace", viewer, file, ...args], { input });
    assert.equal(stdout.split("\nTo go on")[0], shown.replace(/(?<=suspects\) )\w\n/g, ""));
  }
});
