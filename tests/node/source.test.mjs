// Source in, as users meet it. Node says what a program means, and acorn what is JavaScript.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { filesIn, programs, seededRandom } from "../support/hopstage.mjs";
import { serveDuring } from "../support/http_client.mjs";
import { acornAccepts, graphLines, postSource, roundTripFault } from "../support/source_round_trip.mjs";

async function printed(server, source, options) {
  const { status, text } = await postSource(server, source, options);
  assert.equal(status, 200, `${source}\n${text}`);
  return text;
}

async function valueOf(source) {
  const log = [];
  const value = await runInNewContext(source, { log: (item) => (log.push(item), item) });
  const spell = (_, item) => (typeof item === "bigint" || Object.is(item, -0) ? `${item}:${1 / Number(item)}` : item);
  return JSON.stringify([value, log], spell);
}

// In each, hopc's own parser would change the meaning, or would refuse.
const FOLLOWING_THE_LANGUAGE = [
  "(function () { { var [a] = [1], { b } = { b: 2 }; } return [a, b]; })()",
  "const [[a], [b, c]] = [new Set([1]), 'xy']; [a, b, c]",
  "(function ([a, b] = 'xy', ...[c]) { return [a, b, c]; })(undefined, 3)",
  "(({ a } = { a: 1 }, [b] = [2]) => a + b)()",
  "function* g() { log(1); yield; log(2); yield; log(3); } let [, , ] = g(); 0",
  "let a, b; ({ x: a, y: { b } } = { get x() { return log(1); }, get y() { return log({ b: 2 }); } }); [a, b]",
  "let a, o = {}, all = []; for ([a, o.b] of [[1, 2]]) all.push(a); for (o.c in { k: 1 }); [all, o]",
  "const k = 'a', { [k]: a, ...rest } = { a: 1, b: 2 }; [a, rest]",
  "const o = { a: 0, b: 1 }; log(o).a ||= 2; log(o).b &&= 3; log(o).c ??= 4; o",
  "[2 ** 3 ** 2, 2 * 3 ** 2, 2 ** 3 * 2, 1 + 2 ** 2]",
  "[- -0, +-0, -0, -0n, - -1n, 5n-1n]",
  "try { +1n; } catch (error) { error.name; }",
  "(function () { return arguments.length; })(1, 2,)",
  "[`a\\n\\x41\\u{1F98A}\\`$${1}`, String.raw`a\\n${1}`, ((texts) => [texts, texts.raw])`\\u`]",
  "(function () { `use strict`; return typeof this; })()",
  "(function () { 'use\\x20strict'; return typeof this; })()",
  "const __proto__ = []; [{ __proto__ }, { ['__proto__']: [] }, { __proto__: [] }].map((o) => o instanceof Array)",
  "new (class { ['constructor']() { log(1); } })(); 0",
  "const o = { get a() { return 1; }, a: 2, set a(v) {} }; typeof o.a",
  "(async () => { async function* g() { yield await 1; yield* [2]; } for await (const x of g()) log(x); })()",
  "if (log(0)) debugger; else log(1); if (0) do; while (0); else log(2)",
  "['\\101\\400\\8\\0', '\\uD83E\\u{DD8A}', '\\uD83E', 'a\\\r\nb', `a\r\nb`]",
  "[0b101, 0O17, 0xFFFFFFFFFFFFFFFFF, 017, 019, 1_000.5e1_0, 0x1FFFFFFFFFFFFFFFFn, 0o7777777777777777777777, 1e400]",
  "var \\u0061b = 1, \u{1D4B3} = 2, é\u200d = 3; [ab, \\u{1D4B3}, é\u200d]",
  "var async = (x) => x, service = async, of = [1], let = 2, yield = 3, await = 4; [async(1), service(of), let, yield, await]",
  "class A { static = 1; get; set; async\n x() {} static async *#y() {} static has(o) { return #y in o; } } [new A(), A.has(A)]",
  "var a = 1 <!-- hidden\n--> hidden too\na",
];

test("where hopc's tree would be wrong, the program keeps its meaning", async (t) => {
  const server = await serveDuring(t);
  for (const source of FOLLOWING_THE_LANGUAGE) {
    assert.equal(await valueOf(await printed(server, source)), await valueOf(source), source);
  }
});

test("the name of a default export is visible in its module", async (t) => {
  const server = await serveDuring(t);
  const source = "export const early = f(); export default function f() { return 1; }";
  const module = await import(`data:text/javascript,${encodeURIComponent(await printed(server, source))}`);
  assert.deepEqual([module.early, module.default.name], [1, "f"]);
});

test("the text or the file's name decides between script and module", async (t) => {
  const server = await serveDuring(t);
  const modeOf = async (source, file) => {
    const lines = graphLines(await printed(server, source, { emit: "json", file }));
    return /"sym":"(\w+)"/.exec(lines.find((line) => line.startsWith("J2SProgram.mode")))[1];
  };
  const padding = "// Past 16 kB, the end of a file is looked at first.\n".repeat(400);
  for (const source of ["a(); export {}", "import.meta", "await a", "for await (a of b);", `${padding}export { };`]) {
    assert.equal(await modeOf(source), "strict", source.slice(-20));
  }
  for (const source of ["await(a)", "import('a')", "with (a) return", `${padding}// export {`]) {
    assert.equal(await modeOf(source), "normal", source.slice(-20));
  }
  assert.equal(await modeOf("a", "a.mjs"), "strict");
  assert.match((await postSource(server, "with (a); export {}")).text, /strict mode has no `with`/);
});

test("a byte-order mark, a hashbang and other line ends give the same graph", async (t) => {
  const server = await serveDuring(t);
  for (const file of filesIn(programs, ".js")) {
    const source = readFileSync(file, "utf8");
    const wanted = graphLines(await printed(server, source, { emit: "json" }));
    const saved = `\uFEFF#!/usr/bin/env node\n${source}`.replaceAll("\n", file.length % 2 ? "\r\n" : "\r");
    assert.deepEqual(graphLines(await printed(server, saved, { emit: "json" })), wanted, file);
  }
});

test("an error names the syntax, its line and column, and shows the line", async (t) => {
  const server = await serveDuring(t);
  const { status, text } = await postSource(server, "let é = 1;\r\nclass A { @logged m() {} }\r\n", { file: "a.js" });
  assert.equal(status, 422);
  assert.match(text, /^error\[unsupported-syntax\]: decorators .*\n {2}at a\.js:2:11\n.*class A \{ @logged/);

  const cases = [
    ["@sealed class A {}", "unsupported-syntax", "decorators", 1],
    [`0x${"f".repeat(5000)}n`, "unsupported-syntax", "BigInts of more than 4096", 1],
    ["f(a b)", "syntax-error", "expected `,` or `)`, found `b`", 5],
    ["a = 'b", "syntax-error", "no closing quote", 5],
    ["a /* b", "syntax-error", "no closing `*/`", 3],
    ["let a; var a", "syntax-error", "`a` is already declared", 12],
    ["({ a = 1 })", "syntax-error", "only a pattern", 6],
    ["function f() { await g() }", "syntax-error", "`await` needs an async function", 16],
    ["a?.b = 1", "syntax-error", "can be assigned to", 2],
    ["for (async of a);", "syntax-error", "cannot be the variable", 6],
    ["class A { #constructor() {} }", "syntax-error", "cannot be a name", 11],
    ["class A { #a = delete (b?.#a) }", "syntax-error", "cannot be deleted", 16],
    ["class A { #a = super.#a }", "syntax-error", "no private properties", 16],
    ["class A extends B { constructor() { new super() } }", "syntax-error", "`new` cannot take", 37],
    [Buffer.from("a = 'caf\xE9'", "latin1"), "syntax-error", "not UTF-8", 9],
    ["(".repeat(2000), "source-too-deep", "more than 1000 levels", 1000],
  ];
  for (const [source, code, words, column] of cases) {
    const reply = (await postSource(server, source)).text;
    assert.ok(reply.startsWith(`error[${code}]`) && reply.includes(words), reply);
    assert.ok(reply.includes(`at test.js:1:${column}\n`), reply);
  }
});

test("the graph of a deep pattern grows with the source, not with depth times width", async (t) => {
  const server = await serveDuring(t);
  const names = Array.from({ length: 500 }, (_, index) => `a${index}`);
  const sizeAt = async (depth) =>
    (await printed(server, `let ${"[".repeat(depth)}${names}${"]".repeat(depth)} = b`, { emit: "json" })).length;
  assert.ok((await sizeAt(500)) < 3 * (await sizeAt(1)));
});

test("services are read in each of their forms", async (t) => {
  const server = await serveDuring(t);
  for (const source of ["service a(b) {}", "x = service(b, c) {};", "x = service a(b = 1) {};", "service a();"]) {
    const graph = await printed(server, source, { emit: "json" });
    assert.match(graph, /"class":"J2SSvc"/);
    assert.deepEqual(graphLines(await printed(server, await printed(server, source), { emit: "json" })), graphLines(graph));
  }
  for (const source of ["service(a)\n{}", "class A extends service(b) {}", "new service(a)"]) {
    assert.doesNotMatch(await printed(server, source, { emit: "json" }), /J2SSvc/);
  }
});

test("damaged programs are accepted just when acorn accepts them, and then survive printing", async (t) => {
  const server = await serveDuring(t);
  const seeds = [
    "async function f ( a , { b = 1 } , ... c ) { for await ( const [ d ] of a ) await d ?. e ( ) ; }",
    "x = async ( a , [ b ] ) => a ? b ** - c : d ?? e , y = z => ( { } )",
    "class A extends B { static async * m ( ) { yield * a } get y ( ) { return super . y } z = 1 ; }",
    "[ a . b = 1 , { c : [ d ] , ... e } , , ... f ] = g ;",
    "a : for ( let b = 0 ; b in c ; b ++ ) { switch ( b ) { case 1 : continue a ; default : break } }",
    "try { let a ; new a . b ( ) } catch ( { e } ) { var b } finally { throw typeof `t` }",
  ];
  const words = "( ) [ ] { } , ; = => ... . ?. ? : * ** ++ async await yield let get of in new function var a b 1 \n".split(" ");
  const random = seededRandom(4);
  const verdicts = { true: 0, false: 0 };
  for (let round = 0; round < 1200; round++) {
    const tokens = seeds[round % seeds.length].split(" ");
    tokens.splice(random(tokens.length), random(2), ...(random(3) ? [words[random(words.length)]] : []));
    const source = tokens.join(" ");
    const isModule = !acornAccepts(source, false) && acornAccepts(source, true);
    const legal = isModule || acornAccepts(source, false);
    verdicts[legal]++;
    assert.equal((await postSource(server, source)).status, legal ? 200 : 422, source);
    if (legal && !isModule && round % 5 === 0) assert.equal(await roundTripFault(server, source, false), undefined, source);
  }
  assert.ok(verdicts.true > 200 && verdicts.false > 200, JSON.stringify(verdicts));
});
