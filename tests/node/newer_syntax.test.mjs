// Static blocks, `using`, import attributes and the like. Node says what a program means, and acorn
// what is JavaScript.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as acorn from "acorn";
import { hopstage, run, scratchFolder } from "../support/hopstage.mjs";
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
      const { status, text } = await postSource(server, source, { file, emit: "formatted" });
      assert.equal(status === 200, acornAccepts(source, isModule), `${source}\n${text}`);
      if (status !== 200) continue;
      assert.equal(shapeOf(text, sourceType), shapeOf(source, sourceType), text);
      assert.equal(await roundTripFault(server, source, isModule), undefined, source);
    }
  }
});

const PROGRAM = `
  var a = "outer";
  function f(x) { console.log("f", x); }
  class A { static b = 1; static { var a = this.b + 1; for (const c of [a]) f(c); } static { f(a); } }
  const attempts = [() => { f(1) = f(2); }, () => f(3)++, () => { (f(4)) += 1; }, () => { for (f(5) in A); }];
  for (const attempt of attempts) try { attempt(); } catch (error) { f(error.name); }
  f(typeof new.target);
  import("data:application/json,7", { with: { type: "json" } }).then((module) => f(module.default));`;

test("stages keep the meaning of newer syntax", () => {
  const cwd = scratchFolder();
  const outputOf = (source) => {
    writeFileSync(join(cwd, "run.cjs"), source);
    const { status, stdout, stderr } = spawnSync(process.execPath, ["run.cjs"], { cwd, encoding: "utf8" });
    assert.equal(status, 0, stderr);
    return stdout;
  };
  const wanted = outputOf(PROGRAM);
  assert.match(wanted, /^f 2\nf outer\n(f \d\nf ReferenceError\n){4}f undefined\nf 7\n$/);
  writeFileSync(join(cwd, "a.cjs"), PROGRAM);
  for (const stage of ["cover", "trace"]) {
    assert.equal(outputOf(run(stage, join(cwd, "a.cjs"))), wanted, stage);
  }
});

test("what hopc cannot read is refused on the way to it", () => {
  const file = join(scratchFolder(), "a.js");
  for (const [source, what] of [
    ["class A { static {} }", "a static block"],
    ["{ using a = b; }", "`using`"],
    ["import a from 'a' with { type: 'json' }", "import attributes"],
    ["import(a, b)", "import attributes"],
    ["import { 'a' as b } from 'a'", "a string as the name"],
    ["let a; export { a as 'b' }", "a string as the name"],
    ["f() = 1", "an assignment to a call"],
  ]) {
    writeFileSync(file, source);
    const { stderr } = hopstage(["run", "identity", file, "--emit", "outline", "--tree", "hopc"]);
    assert.ok(stderr.includes(`error[not-for-hopc]: hopc 3.7 cannot be given ${what}`), `${source}\n${stderr}`);
  }
});

// Each is the source, words of the message, and the text at which it points.
const TYPESCRIPT = [
  ["interface A { b: number }", "`interface` declarations", "interface"],
  ["export interface A {}", "`interface` declarations", "interface"],
  ["import 'a'; interface A {}", "`interface` declarations", "interface"],
  ["type A = string;", "`type` declarations", "type"],
  ["export type A<T> = T[];", "`type` declarations", "type"],
  ["export type { A } from 'a';", "`type` declarations", "type"],
  ["enum A { B }", "`enum` declarations", "enum"],
  ["export const enum A { B }", "`enum` declarations", "enum"],
  ["declare const a: number;", "`declare` declarations", "declare"],
  ["namespace A {}", "`namespace` declarations", "namespace"],
  ["import type { A } from 'a';", "`import type`", "type"],
  ["import type A from 'a';", "`import type`", "type"],
  ["import { b, type A } from 'a';", "`import type`", "type"],
  ["import a = require('a');", "`import =`", "="],
  ["const b = c as D;", "`as` expressions", "as"],
  ["f([1] as const);", "`as` expressions", "as"],
  ["b = {} satisfies C;", "`satisfies` expressions", "satisfies"],
  ["a!.b;", "non-null", "!"],
  ["f(a.get(b)!);", "non-null", "!"],
  ["function f<T>(a) {}", "generics", "<"],
  ["class A<T> {}", "generics", "<"],
  ["class A extends B<C> {}", "generics", "<"],
  ["a = new Map<string, Set<number>>();", "generics", "<"],
  ["const a = new Map<string, number>();", "generics", "<"],
  ["useState<string[]>([]);", "generics", "<"],
  ["abstract class A {}", "`abstract` modifiers", "abstract"],
  ["class A { private b = 1; }", "`private` modifiers", "private"],
  ["class A { static readonly b = 1; }", "`readonly` modifiers", "readonly"],
  ["class A { constructor(public b) {} }", "`public` modifiers", "public"],
  ["class A implements B {}", "`implements` clauses", "implements"],
  ["let a: string;", "type annotations", ":"],
  ["const { a }: B = c;", "type annotations", ":"],
  ["function f(a: B) {}", "type annotations", ":"],
  ["function f(): void {}", "type annotations", ":"],
  ["f((a: B) => a);", "type annotations", ":"],
  ["f = (): B => a;", "type annotations", ":"],
  ["class A { b: C; }", "type annotations", ":"],
  ["function f(a?: B) {}", "optional marks", "?"],
  ["class A { b?: C; }", "optional marks", "?"],
  ["export @a class B {}", "decorators", "@"],
];
const SLIPS = ["f(a b)", "a = { b: 1; }", "f(a: 1)", "if (a<b c) d", "a ! b", "let type; let type", "a @ 1", "a = b ? c"];

test("TypeScript is refused by name, and a slip in JavaScript is not taken for it", async (t) => {
  const server = await serveDuring(t);
  const faults = [];
  for (const [source, words, mark] of TYPESCRIPT) {
    const { text } = await postSource(server, source);
    const parts = ["error[unsupported-syntax]", words, `:1:${source.indexOf(mark) + 1}\n`, "to JavaScript first"];
    if (!parts.every((part) => text.includes(part))) faults.push(`${source}\n${text}`);
  }
  assert.deepEqual(faults, []);
  for (const source of SLIPS) assert.match((await postSource(server, source)).text, /^error\[syntax-error\]/, source);
  assert.match((await postSource(server, "f(a b)", { file: "a.ts" })).text, /^error\[unsupported-syntax\]: TypeScript/);
});
