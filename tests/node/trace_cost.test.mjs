// The recorder saves work only where the trace stays true.
import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { test } from "node:test";
import { decodeTrace } from "../support/trace_decoder.mjs";
import { onBothRuntimes, traced, view } from "../support/traced_programs.mjs";

onBothRuntimes("a string that `+=` extends costs a few bytes each time, and keeps its start", (options) => {
  const { file } = traced(`let outer = "a".repeat(2000);
    class Out { open = "b".repeat(2000); #own = "c".repeat(2000); add(x) { outer += x; this.open += x; this.#own += x; } }
    const out = new Out();
    for (let i = 0; i < 5000; i++) out.add("line");
    function show(text, out) {} show(outer, out);`, options);
  assert.ok(statSync(file).size < 5000 * 100);
  assert.equal(decodeTrace(readFileSync(file), () => {}).counts.longer, 15000);
  assert.match(view("observe", file, "show", "--width", 5000).calls[0].equation, /^show\("a{1000}"…, Out \{open: "b{1000}"…, #own: "c{1000}"…\}\)/);
});

test("a string that is replaced, or that grows at its start, is not shown with its old start", () => {
  const { file } = traced(`const box = { text: "a".repeat(2000) };
    function show(n, text) {} function swap() { box.text = "b".repeat(2001); return "!"; }
    show(0, box); box.text += swap(); show(1, box.text);
    box.text = "c" + box.text; box.text += "!"; show(2, box.text);`);
  const starts = view("observe", file, "show").calls.slice(1).map((call) => call.arguments[1].slice(0, 3));
  assert.deepEqual(starts, ['"aa', '"ca']);
});

test("a long string that grows in any other way is read only as it doubles", () => {
  const { file } = traced(`function add(text) { return text + "line"; }
    let text = "a".repeat(20000); for (let i = 0; i < 5000; i++) text = add(text);`);
  assert.ok(statSync(file).size < 5000 * 40);
});

// Each changes `s` or leaves it alone, as `JSON.stringify` then tells.
const STANDARD = `Object.isFrozen(s); s.date.getUTCDay(); s.date["setUTC" + "Date"](5); push.call(s.list, 1);
  push.apply(s.list, [2, 3]); [].reverse.call(s.list); some.call(s.list, (x) => x); keys(s); assign(s.plain, { a: 1 });
  Object.defineProperty(s.plain, "b", { value: 2, enumerable: true }); define(s.plain, "c", { value: 3, enumerable: true });
  delete s.plain.a; delete s["pl" + "ain"]["" + "none"]; s.list.copyWithin(0, 1); s.stack.push(4); s.stack.shift();
  new Child(); s.child.n = 5; Math.max.apply(null, s.list); Reflect.ownKeys(s)`.split(/;\s*/);
const UNTRACED = ["s.list.forEach(outside)", "some.call(s.list, outside)", "some.apply(s.list, [outside])", "new Heir()",
  "Object.assign(s.trap, { x: 1 })", "Object.assign(Object.create(s.trap), { x: 1 })", "s.trap.x = 1", "push.call(proxy, 1)",
  "({ push: outside }).push()", "new Field()",
  ...["for (const x of it) look()", "for (const x of it) { look(); break; }", "[...it]", "Math.max(...it)", "Array.from(it)",
    "new Set(it)", "const [x] = it", "[] = it"].map((use) => `{ const it = steps(); look(); ${use}; }`)];

function afterEach(changes) {
  const { file, stdout, stderr } = traced(`const { push, some } = [], { keys, assign, defineProperty: define } = Object;
    class Stack extends Array {} class Parent { m() {} }
    class Child extends Parent { all = new Map(); constructor() { super(); } set n(n) { this.m = n; } }
    const s = { n: 0, list: [0], date: new Date(0), plain: {}, stack: Stack.of(1), child: new Child() }, seen = [];
    const [outside, Base, trap, steps] = Function("s", \`const outside = () => { s.n++; };
      return [outside, class { constructor() { s.n++; } }, Object.defineProperty({}, "x", { set: outside }),
        function* () { try { s.n++; yield 1; s.n++; yield 2; } finally { s.n++; } }]\`)(s);
    class Heir extends Base { m() {} } class Field { a = outside(); m() {} }
    const proxy = new Proxy(s.list, {});
    s.trap = trap;
    function probe(step, state) {}
    function look() { probe(seen.length, s); seen.push([s.n, [...s.list], s.date.toISOString(), { ...s.plain }, [...s.stack], s.child.m]); }
    function all() { ${changes.map((change) => `look(); ${change};`).join("\n")} look(); }
    all();
    console.log(JSON.stringify(seen));`);
  assert.equal(stderr, "");
  const list = (items) => `[${items.join(", ")}]`;
  const expected = JSON.parse(stdout).map(([n, items, date, plain, stack, m]) =>
    `{n: ${n}, list: ${list(items)}, date: Date(${date}), plain: {${Object.entries(plain).map((entry) => entry.join(": ")).join(", ")}}, ` +
    `stack: Stack ${list(stack)}, child: Child {all: Map {}${m ? `, m: ${m}` : ""}}, trap: {[x]: <getter>}}`);
  assert.deepEqual(view("observe", file, "probe", "--width", 1000, "--limit", 100).calls.map((call) => call.arguments[1]), expected);
  return view("check", file).records.forget.count;
}

test("after a standard function, under any name, only what it changes is read again", () => {
  assert.equal(afterEach(STANDARD), afterEach([]));
});

test("objects are read again whenever untraced code can have run", () => {
  assert.ok(afterEach(UNTRACED) > UNTRACED.length);
});
