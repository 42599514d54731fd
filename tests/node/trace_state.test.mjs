// An equation shows all that its call depended on: private fields, outer variables and promises.
import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root, seededRandom } from "../support/hopstage.mjs";
import { decodeTrace } from "../support/trace_decoder.mjs";
import { equations, onBothRuntimes, traced, view } from "../support/traced_programs.mjs";

onBothRuntimes("private fields show, and tell calls apart", (options) => {
  const { file } = traced(`
    class A { #b = 0; deposit(n) { this.#b -= n; } peek() { return this.#b < 1; } }
    class B extends A { #b; #list = []; add(x, other) { this.#list.push(other.#b = x); return this.#b++; } }
    class Lost { #a = 1; #b = 2; swap() { [this.#a] = [this.#b]; } }
    const a = new A(), b = new B();
    a.peek(); a.deposit(5); a.peek(); b.add(1, b); new Lost().swap();`, options);
  assert.deepEqual(equations(file, "deposit"), ["A {#b: 0}.deposit(5) = undefined, leaving this = A {#b: -5}"]);
  assert.deepEqual(equations(file, "peek"), ["A {#b: 0}.peek() = true", "A {#b: -5}.peek() = true"]);
  assert.equal(view("observe", file, "add").calls[0].changes.this, "B {#b: 0, #b: 2, #list: [1]}");
  // A field that a pattern assigns is never shown with a stale value.
  assert.deepEqual(equations(file, "swap"), ["Lost {#a: _, #b: 2}.swap() = undefined"]);
});

onBothRuntimes("a callback shows the arguments that it takes apart", (options) => {
  const { file } = traced(`
    [[1, 2]].map(([a, b]) => a + b);
    [{ x: 1, y: { z: [2, 3, 4] }, w: 5 }].map(({ x, y: { z: [, second, ...others] }, ...rest }) => x);
    [7].map((...[first]) => first);`, options);
  assert.deepEqual(equations(file, "_ in map"), [
    "<callback of map, main.js:2>([1, 2]) = 3",
    "<callback of map, main.js:3>({x: 1, y: {z: [_, 3, 4]}, w: 5}) = 1",
    "<callback of map, main.js:4>(7) = 7",
  ]);
});

onBothRuntimes("outer variables show in the call that uses them, and in those above it", (options) => {
  const { file } = traced(`
    function counter(count) { return function next() { return ++count; }; }
    const a = counter(2), b = counter(10), RATE = 3, seen = new Set();
    let last;
    function both() { return a() + a() + b(); }
    function own() { return counter(0)(); }
    function price(n) { seen.add(last = n); return n * RATE; }
    function order() { return price(2); }
    class Sum { n = 0; add(all) { all.forEach((x) => { this.n += x; }); } }
    both(); own(); order(); new Sum().add([4]);`, options);
  assert.equal(equations(file, "next")[0], "next() = 3, with count = 2, leaving count = 3");
  assert.deepEqual(["both", "own", "price", "order", "Sum.add", "_ in forEach"].flatMap((name) => equations(file, name)), [
    "both() = 18, with count = 2, with count (2) = 10, leaving count = 4, leaving count (2) = 11",
    "own() = 1",
    "price(2) = 6, with seen = Set {}, with RATE = 3, leaving seen = Set {2}, leaving last = 2",
    "order() = 6, with seen = Set {}, leaving seen = Set {2}, leaving last = 2",
    "Sum {n: 0}.add([4]) = undefined, leaving this = Sum {n: 4}",
    "<callback of forEach in Sum.add, main.js:9>(4) = undefined, with this = Sum {n: 0}, leaving this = Sum {n: 4}",
  ]);
});

onBothRuntimes("every form of assignment leaves the value that the program sees", (options) => {
  const random = seededRandom(3);
  const pick = (choices) => choices[random(choices.length)];
  const change = () => {
    const [target, other, value] = [pick(["a", "b", "this.#c"]), pick(["a", "b", "this.#c"]), random(9)];
    const forms = [`${target} = ${value}`, `${target} += ${other}`, `${target}++`, `--${target}`, `${target} ||= ${value}`,
      `${target} &&= ${other} + 1`, `(${target}) = ${other} = ${value}`, `(() => ${target} %= 7)()`];
    const onVariables = ["[a, b] = [b, a]", `({ a = ${value} } = {})`, `for (b of [${value}]);`, "((x = a++) => x)()"];
    return pick([...forms, ...forms, ...onVariables]);
  };
  const steps = Array.from({ length: 120 }, (_, step) => `step${step}(mark) { ${change()}; ${change()}; }`);
  const { file, stdout } = traced(`function make(a, b) {
      return new (class { #c = 1; ${steps.join("\n")} all() { return { a, b, c: this.#c }; } })();
    }
    const made = make(0, 5), seen = [made.all()];
    for (let i = 0; i < ${steps.length}; i++) { made["step" + i]("step"); seen.push(made.all()); }
    console.log(JSON.stringify(seen));`, options);
  const seen = JSON.parse(stdout);
  const calls = view("observe", file, '_("step")', "--limit", 1000).calls;
  assert.equal(calls.length, steps.length);
  for (const [step, call] of calls.entries()) {
    const shown = { ...seen[step] };
    for (const [name, value] of Object.entries(call.with ?? {})) assert.equal(value, String(shown[name]), steps[step]);
    for (const [name, value] of Object.entries(call.changes ?? {})) shown[name === "this" ? "c" : name] = Number(/-?\d+(?=}?$)/.exec(value));
    assert.deepEqual(shown, seen[step + 1], steps[step]);
  }
});

test("trail does not name an assignment that came after the variable was read", () => {
  const { file } = traced(`function f(a, b) {}
    function g() { let x = 1; x = 2; f(x, x = 5); }
    function h() { let x = 1; x = 2; try { return x; } finally { x = 3; } }
    let y = 0; function bump() { y = 9; } function k() { y = 4; f(y, bump()); }
    function sound() { let x = 1; x = 6; f(x, bump()); }
    g(); h(); k(); sound();`);
  const how = ([query, part]) => view("trail", file, "--call", view("observe", file, query).calls[0].id, part).steps[0].how;
  assert.deepEqual([["f in g", 1], ["h", "result"], ["f in k", 1], ["f in sound", 1]].map(how), ["read here", "read here", "read here", "assigned here"]);
});

test("a string that grows in an outer variable costs its length, and not the square of it", () => {
  const sizes = [2000, 20000].map((count) => {
    const { file } = traced(`let out = ""; function add(n) { out += "line " + n; } for (let i = 0; i < ${count}; i++) add(i);`);
    return statSync(file).size;
  });
  assert.ok((sizes[1] - sizes[0]) / 18000 < 40, String(sizes));
});

onBothRuntimes("a promise shows how it settled", (options) => {
  const { file } = traced(`
    const pass = (name, promise) => promise;
    async function twice(n) { await 0; return 2 * n; }
    async function fails() { throw new RangeError("no"); }
    const unseen = Function("return Promise.resolve(7)");
    async function main() {
      pass("async", twice(2));
      pass("made", new Promise((resolve) => setTimeout(() => resolve([1]), 1)));
      pass("adopted", new Promise((resolve) => resolve(twice(3))));
      pass("refused", new Promise((_, reject) => reject("why"))).catch(Boolean);
      pass("then", Promise.resolve(1).then((n) => n + 1));
      pass("given", unseen()).then((n) => {});
      pass("never", (async () => { await new Promise(() => {}); })());
      pass("unknown", unseen());
      await pass("all", Promise.all([twice(4)]));
      try { await pass("thrown", Promise.all([fails()])); } catch (error) {}
    }
    main();`, options);
  const results = view("observe", file, "pass").calls.map((call) => `${JSON.parse(call.arguments[0])} ${call.result.replace(/#\d+/, "#")}`);
  assert.deepEqual(results, [
    "async Promise {fulfilled: 4}", "made Promise {fulfilled: [1]}", "adopted Promise {fulfilled: 6}",
    'refused Promise {rejected: "why"}',
    // On Hop a function object does not say which function it is.
    ...(options.onHop ? ["then Promise#", "given Promise#"] : ["then Promise {fulfilled: 2}", "given Promise {fulfilled: 7}"]),
    "never Promise {pending}", "unknown Promise#", "all Promise {fulfilled: [8]}", 'thrown Promise {rejected: RangeError("no")}',
  ]);
});

test("an async method shows what it left, after its pauses", () => {
  const { file } = traced(`class Job { #done = 0; async run() { await 0; this.#done++; } } new Job().run();`);
  assert.deepEqual(equations(file, "run"), ["Job {#done: 0}.run() = undefined, leaving this = Job {#done: 1}"]);
});

test("an anonymous function is named by where it stands", () => {
  const { file } = traced(`function total(all) { return all.map((x) => [x].some(function () {})); }
    function adder() { return () => {}; }
    total([1]); adder()(); (() => {})(); new Promise(() => {});`);
  const anonymous = view("observe", file, "_").calls.filter((call) => call.left.startsWith("<"));
  assert.deepEqual(anonymous.map((call) => call.left.replace(/\(.*/, "")), [
    "<callback of map in total, main.js:1>", "<callback of some in total, main.js:1>", "<function from adder, main.js:2>",
    "<function, main.js:3>", "<callback of new Promise, main.js:3>",
  ]);
});

test("a value that is cut keeps the members that the call used or changed", () => {
  const { file } = traced(`
    const noise = () => ({ raw: "x".repeat(40), loose: false, options: { a: [1, 2, 3], b: "y".repeat(40) } });
    function holds(part, n) { return part.operator === ">" && n > part.bound; }
    function satisfies(range, n) { return range.set[0].every((part) => holds(part, n)); }
    function count(range) { range.hits = 1; return range.raw; }
    const range = { ...noise(), set: [[{ ...noise(), operator: ">", bound: 3 }]] };
    satisfies(range, 4); count(range);`);
  assert.deepEqual(equations(file, "satisfies"), ['satisfies({set: [[{operator: ">", bound: 3, …}]], …}, 4) = true']);
  assert.equal(view("observe", file, "count").calls[0].changes.range, "{hits: 1, …}");
});

onBothRuntimes("a program can pause and resume the recording", (options) => {
  const source = `
    const box = { n: 0 };
    function work(name) { box.n++; return name; }
    function* each() { yield work("yielded"); }
    async function serve(n) {
      await 0;
      if (n === 2) hopstageTrace.resume();
      work("request " + n);
      for (const item of each());
      hopstageTrace.pause();
    }
    function around() { hopstageTrace.pause(); console.log(work("unseen")); hopstageTrace.resume(); return work("after"); }
    work("first");`;
  const paused = traced(`${source} for (let n = 1; n <= 3; n++) serve(n);`, { ...options, pipeline: "trace;start=paused" });
  assert.deepEqual(equations(paused.file, "work"), [
    'work("request 2") = "request 2", with box = {n: 3}, leaving box = {n: 4}',
    'work("yielded") = "yielded", with box = {n: 4}, leaving box = {n: 5}',
  ]);
  assert.match(view("check", paused.file).notices.join(), /^The recording was paused[^.]*\.$/);

  const { file, stdout } = traced(`${source} around();`, options);
  assert.equal(stdout, "unseen\n");
  assert.deepEqual(view("observe", file, "work in around").calls.map((call) => call.with), [{ box: "{n: 2}" }]);
  assert.equal(view("observe", file, "around").calls[0].result, '"after"');
});

test("a call in an optional chain has a site, and is skipped with the chain", () => {
  const { file, stdout } = traced(`const a = { b: { f(x) { return x; } }, c: [1] }, one = 1;
    console.log(a.b?.f(one), a.none?.f(console.log("ran")), a.b.g?.(one), a.c?.indexOf(one));`);
  assert.equal(stdout, "1 undefined undefined 0\n");
  assert.deepEqual(["f", "indexOf"].map((name) => view("observe", file, name).calls.map((call) => call.site.line)), [[2], [2]]);
});

test("a property that is frozen or redefined is not shown with the value that was assigned", () => {
  const { file, stdout } = traced(`function show(x) {} function set(o, n) { o.n = n; }
    const frozen = { n: 0 }, guarded = { n: 0 };
    set(frozen, 1); Object.freeze(frozen); set(frozen, 2); show(frozen);
    set(guarded, 1); Object.defineProperty(guarded, "n", { get() { console.log("ran"); }, set(n) {} }); set(guarded, 2); show(guarded);`);
  assert.equal(stdout, "");
  assert.deepEqual(equations(file, "show"), ["show({n: 1}) = undefined", "show({n: <getter>}) = undefined"]);
});

// Never write this file again: users' traces of version 2 look like it.
const kept = join(root, "tests/fixtures/trace/version-2.hat");

test("the kept trace of version 2 means what a new one does, and both follow the specification", () => {
  const fresh = traced(readFileSync(kept.replace(/hat$/, "js")), { name: "version-2.js" }).file;
  assert.deepEqual(equations(kept, "_"), equations(fresh, "_"));
  assert.equal(equations(kept, "pass")[1], "pass(1, Box {#n: 0}) = 1, with count = 1, leaving count = 2");
  for (const file of [kept, fresh]) {
    const { counts } = decodeTrace(readFileSync(file), () => {});
    const { records } = view("check", file);
    for (const name of "read write assign await promise settle resolve cause name turns recording".split(" ")) {
      assert.equal(counts[name], records[name].count, name);
    }
  }
});
