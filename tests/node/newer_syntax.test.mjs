// Static blocks, `using`, import attributes and the like. Node says what a program means, and acorn
// what is JavaScript.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as acorn from "acorn";
import { serveDuring } from "../support/http_client.mjs";
import { acornAccepts, postSource, roundTripFault } from "../support/source_round_trip.mjs";

const SCRIPTS = [
  "class A { static {} static { var a; let b; function c() {} } static { var b; this.x = super.y + new.target; } }",
  "let a; class A { static { var a; (function await(await) { arguments; return; }); () => { let await; }; } }",
  "for (class { static { a in b; } }; ; );",
  "class A { static\n{ a: for (;;) break a; } static static() {} }",
  "class A { static { return; } }",
  "class A { static { arguments; } }",
  "async function f() { class A { static { await 1; } } }",
  "function* f() { class A { static { yield; } } }",
  "class A { static { let await; } }",
  "class A { static { (await) => 1; } }",
  "a: for (;;) { class A { static { break a; } } }",
  "class A { static { let a; var a; } }",
  "class A extends B { static { super(); } }",
  "{ using a = b, c = d; }",
  "async function f() { await using a = b; for (await using c of d); for await (using e of g); }",
  "for (using a of b); for (using a = b; ; ); for (using of = b; ; ); for (using of of);",
  "var using; using[a] = using; using\na; for (using in a); using: using(a)",
  "async function f() { await using; await using\na; await using in a; await using[a]; }",
  "{ using a; }",
  "{ using a = b, [c] = d; }",
  "{ using a = b; var a; }",
  "{ using let = b; }",
  "if (a) using b = c;",
  "switch (a) { case 1: using b = c; }",
  "for (using a in b);",
  "function f() { await using a = b; }",
  "import(a, b); import(a, (b, c),); import(a,); for (import(a, b in c); ; );",
  "import(a, b, c)",
  "import(a, ...b)",
  "var \u{11F04}, \u{2EBF0}, \u{10D4A}, a\u30FB;",
  "var \u{1FAE8};",
  "var \u2E7F;",
  "f() &&= 1",
  "[f()] = a",
  "f?.() = 1",
  "f`` = 1",
  "'use strict'; f() = 1",
];
const MODULES = [
  "import a from 'a' with { type: 'json', 'b c': 'd', if: '', }; import 'b' with {}",
  "export * from 'a' with { type: 'json' }; export { b } from 'b'\nwith { type: 'json' }",
  "import a from 'a' with { b: 'c', 'b': 'd' }",
  "import a from 'a' with { b: 1 }",
  "import { 'a b' as c, '*' as d, '' as e } from 'a'; export { c as 'a b', d as '*', e as '' }",
  "export { '*', '*' as a, 'b c' as 'd e' } from 'a'",
  "export * as '*' from 'a'",
  "import { 'a' } from 'a'",
  "let a; export { 'a' }",
  "let a; export { a as '\\uD800' }",
  "let a; export { a, a as 'a' }",
  "using a = b; await using c = d; export { a }",
  "export using a = b",
  "new.target",
];

function shapeOf(source, sourceType) {
  const tree = acorn.parse(source, { ecmaVersion: "latest", sourceType });
  return JSON.stringify(tree, (key, value) => {
    if (key === "start" || key === "end" || key === "raw") return undefined;
    return value?.type === "Literal" ? value.value : value?.type === "Identifier" ? value.name : value;
  });
}

test("newer syntax gets acorn's verdict, and prints to acorn's same tree", async (t) => {
  const server = await serveDuring(t);
  for (const [sources, sourceType, file] of [[SCRIPTS, "script", "a.cjs"], [MODULES, "module", "a.mjs"]]) {
    const isModule = sourceType === "module";
    for (const source of sources) {
      const { status, text } = await postSource(server, source, { file, emit: "js" });
      assert.equal(status === 200, acornAccepts(source, isModule), `${source}\n${text}`);
      if (status !== 200) continue;
      assert.equal(shapeOf(text, sourceType), shapeOf(source, sourceType), text);
      assert.equal(await roundTripFault(server, source, isModule), undefined, source);
    }
  }
});

