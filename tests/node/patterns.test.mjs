// What patterns match, and what their fixes write or refuse to.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { runInNewContext } from "node:vm";
import { seededRandom } from "../support/hopstage.mjs";
import { serveStages } from "../support/stage_folder.mjs";

const server = await serveStages();
after(server.stop);

const pipeline = (options) =>
  `match;${Object.entries(options).map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join(";")}`;
const findings = async (options, source) =>
  JSON.parse(await server.succeed(`${pipeline(options)}?emit=findings`, `${source}\n`)).findings;
const matches = async (pattern, source) =>
  (await findings({ pattern }, source)).map(({ begin, end }) => source.slice(begin.offset, end.offset));
const fixed = async (options, source) => (await server.succeed(pipeline(options), `${source}\n`)).trimEnd();

test("each pattern matches just the code between « and »", async () => {
  for (const [pattern, marked] of [
    ["f($A, 'x')", `«f ( /* c */ (1), "x", )»; «(f)(2, \`x\`)»; f(1); f(1, "y"); f(...a, "x")`],
    ["$A + 16", "«a + 0x10»; «(a, b) + 16.0»; a + 16n; a - 16; 16 + a"],
    ["-0", "«-0»; 0"],
    ["/a/g", "«/a/g»; /a/; /b/g"],
    ["`a${$X}`", "«`a${1}`»; `b${1}`; `a${1}b`; t`a${1}`"],
    ["t`a${$X}`", "«t`a${1}`»; t`b${1}`"],
    ["'b'", `a.b; ({ b: «"b"», [«"b"»]: 1 }); \`b\${«"b"»}\``],
    ["'$A'", `f(«"$A"», "x")`],
    ["$A", "«a»; let b; «[«1», , ]»"],
    ["$A.$B", `«a.b»; «a["b"]»; a[b]; a["b c"]; a[0]; a?.b`],
    ["$A[$B]", `a.b; «a[b]»; «a["b c"]»; «a[0]»`],
    ["this.$P", "class C { #p; m() { «this.#p»; } }"],
    ["$A?.b.c", "«a?.b.c»; (a?.b).c; a.b.c"],
    ["$A.f()", "«a?.b.f()»; a?.f(); a.f?.()"],
    ["return $A;", "function f() { return; «return undefined;» } () => 1"],
    ["return;", "function f() { «return;» return undefined; }"],
    ["let $A = $B", "let a; «let b = 1;» const c = 1; var d = 1; «let { e } = f;» let g = 1, h = 2;"],
    ["var $$$", "«var a, [b] = c;» let d;"],
    ["if ($A) $B;", "«if (a) { b; }» if (a) b; else c;"],
    ["function ($$$) { $$$ }", "function f() {} («function (a) { b; }»); ({ m() {} }); (function* () {}); (function g() {})"],
    ["function $F($_, $_) { $$$ }", "«function f(a, { b }) {}» function g(a) {} async function h(a, b) {}"],
    ["class $C extends $B { $$$; m() { $$$ } $$$ }", "«class A extends B { x; m() {} }» class C { m() {} }"],
    ["({ $$$, id: $V, $$$ })", `(«{ a, "id": 1 }»); ({ [id]: 1 }); ({ ...id })`],
    ["import $D from 'm'", `«import a from "m";» import { b } from "m"; import c from "n";`],
    ["export const $A = $B", "«export const a = 1;» const b = 2;"],
    ["$L: for (;;) break $L;", "«a: for (;;) break a;» a: b: for (;;) break a;"],
    ["await $A", "async function* f() { «await a»; yield a; }"],
    ["f($$$, 1, $$$, 2)", "«f(1, 2)»; «f(2, 1, 2, 1, 2)»; f(2, 1)"],
    ["f($$$, $A, $$$, $A, $$$)", "«f(1, 2, 3, 2)»; f(1, 2, 3)"],
    ["f([$$$A], [$$$A])", "«f([1, a], [1, (a)])»; f([1], [1, a])"],
    ["$_ + $_", "«a + b»"],
    ["const $X = $V; $$$; return $X;", "function f() { «const a = 1; const b = 2; return a;» }"],
    // Names.
    ["console.log($A)", "«console.log(1)»; (console) => console.log(2); with (a) console.log(3);"],
    ["console.log($A)", "const console = {}; console.log(1)"],
    ["helper($A)", "function helper() {} «helper(1)»; (helper) => helper(2)"],
    ["undefined", "«undefined»; let a; (undefined) => undefined"],
    ["$A === $A", "«a.b(1) === (a['b'](1))»; a === b; «((x) => x) === ((x) => x)»"],
    ["f($A, ($_) => $A)", "let a; «f(a, (b) => a)»; f(a, (a) => a); «f(this, (b) => this)»"],
    ["f($A, function () { return $A; })", "f(this, function () { return this; })"],
    ["($X) => $X", "«a => a»; a => b; a => { return a; }"],
  ]) {
    const [wanted, starts] = [[], []];
    let source = "";
    for (const letter of marked) {
      if (letter === "«") starts.push([wanted.push("") - 1, source.length]);
      else if (letter === "»") wanted[starts.at(-1)[0]] = source.slice(starts.pop()[1]);
      else source += letter;
    }
    assert.deepEqual(await matches(pattern, source), wanted, pattern);
  }
});

test("a safe fix is applied", async () => {
  for (const [pattern, fix, source, wanted] of [
    ["twice($A)", "$A * 2", "twice(a + b) ** 2", "((a + b) * 2) ** 2"],
    ["id($A)", "$A", "id(id(id(f(id(1)))))", "f(1)"],
    ["id($A)", "$A", "id(a.b)(); id(eval)('x')", "(0, a.b)(); (0, eval)('x')"],
    ["f($A)", "f(f($A))", "f(f(1))", "f(f(f(f(1))))"],
    ["!!$A", "Boolean($A)", "!!!!a", "Boolean(Boolean(a))"],
    ["square($A)", "$A * $A", "let a = 0; a++; square(a + 1)", "let a = 0; a++; (a + 1) * (a + 1)"],
    ["f($A)", "[$A, $A]", "f(!a === (b == null))", "[!a === (b == null), !a === (b == null)]"],
    ["let $A = $B", "const $A = $B", "let a = () => 1;", "const a = () => 1;"],
    ["set($A, $B)", "$A = $B", "set(a.b, () => 1)", "a.b = () => 1"],
    ["f($A)", "g($A)", "f(1); () => eval(a); () => { 'use strict'; f(eval(a)); }", "g(1); () => eval(a); () => { 'use strict'; g(eval(a)); }"],
    ["f($A, $B)", "f($B, $A)", "const a = 1; f(a, g()); f(() => h(), g())", "const a = 1; f(g(), a); f(g(), () => h())"],
    ["f($A, $_)", "f($A)", "f(g(), [1, b])", "f(g())"],
    ["!$A ? $B : $C", "$A ? $C : $B", "!a() ? b() : c()", "a() ? c() : b()"],
    ["$A && $A.$B", "$A?.$B", "a && a.b", "a?.b"],
    ["this.$P = $V", "set($P, $V)", "this.a = 1", 'set("a", 1)'],
    ["({ $A: $A })", "({ $A })", "x = { a: a }", "x = ({ a })"],
    ["merge({ $$$A }, { $$$B })", "{ $$$A, $$$B }", "x = merge({ a }, { b: 1 })", "x = { a, b: 1 }"],
    ["f($A)", "Number($A)", "f(1); (Number) => f(2)", "Number(1); (Number) => globalThis.Number(2)"],
    ["f($A)", "helper($A)", "function helper() {} f(1)", "function helper() {} helper(1)"],
    ["f($A)", "((t) => t + t)($A)", "f(t)", "((t2) => t2 + t2)(t)"],
    ["var $A = $B", "let $A = $B", "var a = 1; for (var i = 0;; i++) f(a, i); () => a", "let a = 1; for (let i = 0;; i++) f(a, i); () => a"],
    ["$A.f($$$B)", "$A.g($$$B)", "({ m() { super.f(...a); } })", "({ m() { super.g(...a); } })"],
    ["($$$P) => f()", "($$$P) => f($$$P)", "(a, b) => f()", "(a, b) => f(a, b)"],
    ["f($A)", "await $A", "async () => f(1)", "async () => await 1"],
    ["log($$$);", "", "a();\nlog(b());\nif (c) log(); else log();", "a();\nif (c) {}"],
    ["log($$$)", "", "log(log(1)); a();", "a();"],
    ["both($A, $B);", "$A; $B;", "if (c) both(a(), b());", "if (c) {\n  a();\n  b();\n}"],
    ["$A && $F($$$B)", "if ($A) $F($$$B);", "a && f(1);", "if (a) f(1);"],
    ["const $X = $V; return $X;", "return $V;", "function f() { const a = g(); return a; }", "function f() { return g(); }"],
    ["function ($$$P) { return $V; }", "($$$P) => $V", "f(function (a, b) { return a.c(b); })", "f((a, b) => a.c(b))"],
  ]) {
    assert.equal((await fixed({ pattern, fix }, source)).replace(/;$/, ""), wanted.replace(/;$/, ""), pattern);
  }
});

test("an unsafe fix is reported, and applied only on request", async () => {
  for (const [pattern, fix, source, reason, forced] of [
    ["square($A)", "$A * $A", "square(f())", "twice", "f() * f()"],
    ["square($A)", "$A * $A", "square(square(a.b))", "twice", "a.b * a.b * (a.b * a.b)"],
    ["square($A)", "$A * $A", "square(a + 1)", "twice", "(a + 1) * (a + 1)"],
    ["square($A)", "$A * $A", "let a = 0; a = {}; square(-a)", "twice", "let a = 0; a = {}; -a * -a"],
    ["square($A)", "$A * $A", "for (const a of b) square(`${a}`)", "twice", "for (const a of b) `${a}` * `${a}`"],
    ["f($A, $B)", "f($B, $A)", "(a, b) => f(+a, +b)", "before", "(a, b) => f(+b, +a)"],
    ["id($A)", "$A", "const f = id(() => 1)", "`name`", "const f = () => 1"],
    ["$A = $A || $B", "$A ||= $B", "a = a || class {}", "`name`", "a ||= class {}"],
    ["f({ $K: $V })", "f($V)", "f({ a: function () {} })", "`name`", "f(function () {})"],
    ["[($A) = $V] = []", "[$A = $V] = []", "[(a) = function () {}] = []", "`name`", "[a = function () {}] = []"],
    ["$A * 2", "Number($A) * 2", "() => { eval(a); () => b * 2; }", "may declare", "() => { eval(a); () => Number(b) * 2; }"],
    ["{ $A; $B; }", "$A; $B;", "{ eval(a); b; }", "another scope", "eval(a);\nb;"],
    ["$A * 0", "0", "f() * 0", "never", "0"],
    ["f($_)", "f()", "f(g())", "drop", "f()"],
    ["f($A, $B)", "f($B, $A)", "f(a(), b())", "before", "f(b(), a())"],
    ["f($A, $B)", "f($B, $A)", "let a; f(a, a++)", "before", "let a; f(a++, a)"],
    ["or($A, $B)", "$A || $B", "or(a, b())", "other conditions", "a || b()"],
    ["f($A)", "f(() => $A)", "let a; f(a); a = 1", "another time", "let a; f(() => a); a = 1"],
    ["f($A)", "[$A, $A]", "f({})", "object", "[{}, {}]"],
    ["switch ($A) { case 1: $B; }", "if ($A === 1) $B;", "for (;;) switch (a) { case 1: break; }", "go elsewhere", "for (;;) if (a === 1) break;"],
    ["call($F)", "$F()", "call(a.b)", "another `this`", "a.b()"],
    ["function () { return $V; }", "() => $V", "f(function () { return this; })", "another `this`", "f(() => this)"],
    ["let $A = $B", "const $A = $B", "let a = 1; a++;", "assigned again", "const a = 1; a++;"],
    ["var $A = $B", "let $A = $B", "a; var a = 1;", "hoisted", "a; let a = 1;"],
    ["var $A = $B", "let $A = $B", "var a = a || 1;", "hoisted", "let a = a || 1;"],
    ["var $A = $B", "let $A = $B", "{ var a = 1; } a;", "hoisted", "{ let a = 1; } a;"],
    ["var $A = $B", "let $A = $B", "for (var i = 0;;) () => i;", "hoisted", "for (let i = 0;;) () => i;"],
    ["var $A = $B", "let $A = $B", "f(); var a = 1; function f() { g(); } function g() { a; }", "hoisted", "f(); let a = 1; function f() { g(); } function g() { a; }"],
    ["let $A = $B", "const $A = $B", "let a = 1; eval('a++');", "`eval`", "const a = 1; eval('a++');"],
    ["f($A)", "f(() => $A)", "for (var a of b) f(a)", "another time", "for (var a of b) f(() => a)"],
    ["f($A)", "f(() => $A)", "f(a); var a = 1", "another time", "f(() => a); var a = 1"],
    ["f($A)", "f(() => $A)", "(function (a) { f(a); arguments[0] = 1; })", "another time", "(function (a) { f(() => a); arguments[0] = 1; })"],
    ["function () { return $V; }", "() => $V", "f(function () { return eval(a); })", "another `this`", "f(() => eval(a))"],
    ["function () { return $V; }", "() => $V", "const C = function () { return 1; }; new C", "constructor", "const C = () => 1; new C"],
    ["function () { return $V; }", "() => $V", "C = function () { return 1; }; C.prototype.a", "constructor", "C = () => 1; C.prototype.a"],
    ["$A.m", "get($A)", "a.m()", "another `this`", "get(a)()"],
    ["id($A)", "$A", "delete id(a.b)", "`delete`", "delete a.b"],
    ["id($A)", "$A", "typeof id(a)", "`typeof`", "typeof a"],
    ["f({$A: $A})", "f({$A})", "f({__proto__: __proto__})", "`__proto__`", "f({ __proto__ })"],
    ["($X) => $V", "() => $V", "f((a) => a)", "still used", "f(() => a)"],
    ["f($A, ($X) => $B)", "f(($X) => [$A, $B])", "const a = 1; f(a, (a) => 2)", "mean something else", "const a = 1; f((a) => [a, 2])"],
  ]) {
    const [{ not_fixed }] = await findings({ pattern, fix }, source);
    assert.ok(not_fixed?.startsWith("unsafe: ") && not_fixed.includes(reason), `${pattern}: ${not_fixed}`);
    assert.equal(await fixed({ pattern, fix }, source), source);
    assert.equal(await fixed({ pattern, fix, unsafe: true }, source), forced);
  }
});

test("a var becomes a let only where nothing else declares it or reaches it first", async () => {
  const rule = { pattern: "var $A = $B", fix: "let $A = $B" };
  for (const source of ["function f(a) { var a = 1; }", "try {} catch (a) { var a = 1; }", "var a = f(); function f() { a; }"]) {
    assert.equal(await fixed(rule, source), source);
  }
  assert.equal(await fixed(rule, "var a = 1; f(); function f() { a; f(); }"), "let a = 1; f(); function f() { a; f(); }");
});

test("a fix that cannot stand is never applied", async () => {
  for (const [pattern, fix, source, reason] of [
    ["log($A)", "", "x = log(1)", "value is used"],
    ["$A.size", "size($A)", "a.size = 1; a.size++; delete a.size; [a.size] = b; for (a.size of b);", "assigned"],
    ["$A.f()", "f($A)", "a?.b.f(); a?.b.f().c", "optional chain"],
    ["f($A)", "helper($A)", "(helper) => f(1)", "local variable"],
    ["let $A = $B", "const $A = $B", "export let a = 1", "export"],
    ["let $A = $B", "f($B);", "for (let a = 1; ; );", "this place"],
    ["let $A = $B", "const $A = $B", "let [a] = b", "does not fit"],
    ["[$$$A]", "f($$$A)", "[1, , 2]", "does not fit"],
    ["f($$$A)", "($$$A, 1)", "f(...a)", "does not fit"],
    ["$A.m()", "f($A)", "({ m() { super.m(); } })", "does not fit"],
    ["$A.m", "$A?.m", "({ m() { super.m; } })", "does not fit"],
    ["this.$P", "({ $P: 1 })", "class C { #p = this.#p; }", "does not fit"],
    ["($$$P) => $V", "($$$P) => f($$$P)", "(a, ...b) => 1", "does not fit"],
    ["($$$P) => $V", "($$$P, last) => $V", "(a, ...b) => 1", "does not fit"],
    ["var $A = $B", "$A = $B", "var [a] = b", "does not fit"],
    ["$A in $B", "has($B, $A)", "class C { #p = #p in a; }", "does not fit"],
    ["f($A)", "await $A", "f(1); async () => () => f(2)", "cannot stand here"],
    ["f($A);", "return $A;", "class C { static { f(1); } }", "cannot stand here"],
    ["function () { $$$B }", "() => { $$$B }", "f(function () { 'use strict'; })", "directive"],
  ]) {
    const found = await findings({ pattern, fix, unsafe: true }, source);
    assert.ok(found.length > 0 && found.every(({ not_fixed }) => not_fixed?.includes(reason)), JSON.stringify(found));
    assert.equal(await fixed({ pattern, fix, unsafe: true }, source), source);
  }
});

test("safe fixes keep the value and the effects of random programs", async () => {
  const random = seededRandom(16);
  const identities = [
    ["square($A)", "$A * $A"],
    ["minus($A, $B)", "-$B + $A"],
    ["first($A, $B)", "$A"],
    ["or($A, $B)", "$A || $B"],
  ];
  const code = (depth) => {
    const forms = ["1", "2", "x", "c", "x++", "t(@)", "o.p", "-o", "(@ + @)", "square(@)", "minus(@, @)", "first(@, @)", "or(@, @)"];
    return forms[depth === 0 ? random(5) : 3 + random(forms.length - 3)].replaceAll("@", () => code(depth - 1));
  };
  const source = `let x = 3; const c = 0, log = [], t = (v) => (log.push(v), v), o = { get p() { return t(x--); }, valueOf: () => t(x++) };
    const square = (a) => a * a, minus = (a, b) => a - b, first = (a) => a, or = (a, b) => a || b;
    ${Array.from({ length: 400 }, () => `log.push(${code(1 + random(3))}, x %= 7);`).join("\n")}
    JSON.stringify(log);`;
  const wanted = runInNewContext(source);
  for (const [pattern, fix] of identities) {
    const found = await findings({ pattern, fix }, source);
    assert.ok(found.filter((each) => each.fixed).length > 20, pattern);
    assert.equal(runInNewContext(await fixed({ pattern, fix }, source)), wanted, pattern);
    assert.notEqual(runInNewContext(await fixed({ pattern, fix, unsafe: true }, source)), wanted, pattern);
  }
});

test("each fix in SARIF is what fixing that match alone gives", async () => {
  const source = `// é
a = f(f(1, 2) /* kept */, f(3,
  4)) * f(5, 6)
f(7, 8).b
log(1); // its own
log(f(g(), 9));
if (a) log(2); else log(3);
f(g(), g());
`;
  const lineStarts = [0, ...[...source.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const offsets = ({ startLine, startColumn, endLine, endColumn }) =>
    [[startLine, startColumn], [endLine, endColumn]].map(([line, column]) => lineStarts[line - 1] + column - 1);
  const tree = (code) => server.succeed("identity?emit=formatted", code);
  for (const [name, fix, unsafe] of [["f", "[$B, $A]", 2], ["f", "$A + $B", 0], ["log", "", 0]]) {
    const rule = (callee) => ({ pattern: `${callee}(${fix ? "$A, $B" : "$$$"})`, fix });
    const { results } = JSON.parse(await server.succeed(`${pipeline(rule(name))}?emit=sarif`, source)).runs[0];
    assert.equal(results.filter(({ fixes }) => !fixes).length, unsafe, fix);
    for (const { locations, fixes } of results.filter(({ fixes }) => fixes)) {
      const edited = fixes[0].artifactChanges[0].replacements.reduceRight((text, { deletedRegion, insertedContent }) => {
        const [begin, end] = offsets(deletedRegion);
        return text.slice(0, begin) + insertedContent.text + text.slice(end);
      }, source);
      const [begin] = offsets(locations[0].physicalLocation.region);
      const alone = await fixed(rule("only"), `${source.slice(0, begin)}only${source.slice(begin + name.length)}`);
      assert.equal(await tree(edited), await tree(alone), edited);
      assert.ok(edited.includes("// é") && edited.includes("/* kept */") === alone.includes("/* kept */"), edited);
    }
  }
});

test("lists and depth cannot make matching exponential, or overflow the stack", async () => {
  const ones = `f(${Array(3000).fill(1)})`;
  assert.deepEqual(await matches(`f(${"$$$, 1, ".repeat(40)}$$$, 2, $$$)`, ones), []);
  const chain = Array(30_000).fill("a").join(" + ");
  assert.equal((await matches("$A === $A", `${chain} === ${chain}`)).length, 1);
  assert.equal(await fixed({ pattern: "f($A)", fix: "[$A, $A].length" }, `let a; f(${chain})`), `let a; [${chain}, ${chain}].length`);
});

test("a bad pattern or fix is a 400 that says where", async () => {
  for (const [options, wanted] of [
    [{ pattern: "f($A" }, /bad-pattern.*pattern:1:5/s],
    [{ pattern: "$$$A + 1" }, /no list.*pattern:1:1/s],
    [{ pattern: "$$$; f();" }, /begin or end/],
    [{ pattern: "// nothing" }, /no expression or statement/],
    [{ pattern: "f($$$, $A, $$$, $A, $$$, $A, $$$)" }, /repeated hole/],
    [{ pattern: "a" + " + a".repeat(600) }, /over 1000 nodes/],
    [{ pattern: "f($A)", fix: "g($B)" }, /bad-fix.*`\$B`.*fix:1:3/s],
    [{ pattern: "f($_)", fix: "g($_)" }, /bad-fix/],
    [{ pattern: "f($A)", fix: "import 'm';" }, /bad-fix/],
    [{ pattern: "var x = $A", fix: "let x = $A" }, /both declare `x`/],
    [{ fix: "a" }, /needs a pattern/],
  ]) {
    const { status, text } = await server.post(pipeline(options));
    assert.equal(status, 400, text);
    assert.match(text, wanted);
  }
});
