// emit=js, emit=diff and emit=map, checked against Node, acorn, patch and a source map reader.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { TraceMap, originalPositionFor } from "@jridgewell/trace-mapping";
import { parse, tokenizer } from "acorn";
import { captures, hopstage, largeCapture, programs, run, scratchFolder, seededRandom } from "../support/hopstage.mjs";
import {
  assertSameResults, awkwardPrograms, captureCases, libraries, misbehaving, outputsOf, sourceCases, workOf, writeInto,
} from "../support/printed_programs.mjs";

const folder = scratchFolder();
const printed = (source, name = "a.js") => run("identity", writeInto(folder, name, source), { emit: "formatted" });

/** Prints the source's graph after `edit(graph, nodesOf)` has changed its JSON form. */
function printEdited(source, edit, emit = "js") {
  const graph = JSON.parse(run("identity", writeInto(folder, "a.js", source), { emit: "json" }));
  const byId = new Map(graph.nodes.map((node) => [node.id, node]));
  edit({
    all: (name) => graph.nodes.filter((node) => node.class === name).map((node) => node.fields),
    node: (value) => byId.get(value?.node),
    add(name, fields) {
      const id = graph.nodes.at(-1).id + 1;
      graph.nodes.push({ id, class: name, fields: { loc: { at: 0 }, ...fields } });
      return { node: id };
    },
    nodes: graph.nodes,
  });
  return hopstage(["run", "identity", writeInto(folder, "a.json", JSON.stringify(graph)), "--emit", emit]);
}

/** Gives each node, wherever another holds it as a child, to `replace`. */
function replaceChildren(nodes, replace) {
  for (const { fields } of [...nodes]) {
    for (const name of Object.keys(fields).filter((each) => each !== "decl")) {
      fields[name] = Array.isArray(fields[name]) ? fields[name].map(replace) : replace(fields[name]);
    }
  }
}

function removeParentheses({ nodes, node }) {
  const bare = (value) => (node(value)?.class === "J2SParen" ? bare(node(value).fields.expr) : value);
  replaceChildren(nodes, bare);
}

/** Asserts that the edited program prints, and gives the source's value or throws its error. */
function assertSameValue(source, edit) {
  const valueOf = (text) => {
    try {
      return JSON.stringify(runInNewContext(text));
    } catch (error) {
      assert.notEqual(error.name, "SyntaxError", text);
      return error.name;
    }
  };
  for (const emit of ["js", "formatted"]) {
    const result = printEdited(source, edit, emit);
    assert.equal(result.stderr, "", source);
    assert.equal(valueOf(result.stdout), valueOf(source), result.stdout);
  }
}

/** acorn's tree, without positions and spellings. */
function meaning(source) {
  const tree = parse(source, { ecmaVersion: "latest" });
  return JSON.stringify(tree, (key, value) => (["start", "end", "raw"].includes(key) ? undefined : value));
}

test("every shared program logs its .out after source in and out", () => {
  assert.deepEqual(misbehaving("identity", sourceCases(), {}, "formatted"), {});
});

test("so does every capture, of both releases and dialects, after `syntax` and `symbol`", () => {
  const cases = captureCases(["syntax", "symbol"]);
  assert.ok(cases.length > 300);
  assert.deepEqual(misbehaving("identity", cases, {}, "formatted"), {});
  assert.deepEqual(misbehaving("identity", cases.filter(({ input }) => input.includes("graph-"))), {});
});

test("awkward syntax behaves the same, and prints the same a second time", () => {
  assertSameResults("identity");
  for (const file of awkwardPrograms) {
    const once = run("identity", file, { emit: "formatted" });
    assert.equal(printed(once), once);
  }
});

test("patterns, chains and async functions behave the same with probes inside them", () => {
  assertSameResults("js2http");
});

test("a program with patterns and probes behaves the same in each release, before and after `symbol`", () => {
  const cases = captureCases(["syntax", "symbol"]).filter(({ name }) => name === "destructuring");
  const files = cases.map(({ input }, index) =>
    writeInto(folder, `edited${index}.cjs`, run("js2http", input, { emit: "js" })),
  );
  // js2http makes the area 2 + 4, and logs a line for each access before the last line.
  for (const output of outputsOf(files)) assert.match(output, /^[^]+\n1 3 2 6 7 6 2 1\n$/);
});

for (const library of libraries) {
  test(`${library.name} still works`, () => {
    const expected = workOf(library, library.file);
    const requests = ["graph-symbol", "url-syntax"].map((form) => largeCapture(`${library.name}.${form}`));
    const inputs = requests.filter(Boolean).map((body, index) => writeInto(folder, `${index}.request`, body));
    for (const input of [library.file, ...inputs]) {
      const file = writeInto(folder, "library.cjs", run("identity", input, { emit: "formatted" }));
      assert.equal(workOf(library, file), expected, input);
    }
  });
}

test("random trees without their parentheses print as text with the same meaning", () => {
  const random = seededRandom(4);
  const pick = (choices) => choices[random(choices.length)];
  // No `/`: acorn takes it for a regular expression after some class expressions.
  const operators = "?? || && | ^ & == < in instanceof << + - * % **".split(" ");
  const expression = (depth) => {
    if (depth === 0) return pick(["a", "b", "/r/", '"s"', "({})", "(function () {})", "(class {})"]);
    const e = () => `(${expression(random(depth))})`;
    return pick([
      () => `${e()} ${pick(operators)} ${e()}`,
      () => `${e()} ${pick(operators)} ${e()}`,
      () => `${e()}, ${e()}`,
      () => `${e()} ? ${e()} : ${e()}`,
      () => `${pick(["-", "+", "!", "typeof ", "await ", "yield ", "a = ", "a **= ", "new "])}${e()}`,
      () => `${pick(["--", "++"])}${e()}.p`,
      () => `${e()}${pick([".p", "[a]", "()", ".p++", "`t`"])}`,
      () => `new ${e()}(${e()})`,
      () => `${e()}${pick(["?.p", "?.[a].p", "?.().p()"])}`,
      () => `${pick(["{ a }", "[a]", `{ [${e()}]: a = ${e()} }`])} = ${e()}`,
      () => `() => ${`(${expression(0)})`}`,
      () => `[...${e()}, ${e()}]`,
    ])();
  };
  const statement = () =>
    pick([(e) => `${e};`, (e) => `for (${e}; ; );`, (e) => `for (var v = ${e}; ; );`, (e) => `for (a of ${e});`])(
      `(${expression(5)})`,
    );
  const source = `async function* f() {\n${Array.from({ length: 3000 }, statement).join("\n")}\n}`;
  const result = printEdited(source, removeParentheses);
  assert.equal(result.stderr, "");
  assert.ok(result.stdout.split("(").length < source.split("(").length / 2);
  assert.ok(meaning(result.stdout) === meaning(source));
});

test("any text stays text in a string, a key, a template and a regular expression", () => {
  const random = seededRandom(7);
  const pieces = ['"', "'", "`", "\\", "${", "$", "{", "}", "\n", "\r", "\u2028", "\0", "1", "*/", "//", "é", "🙂", "u"];
  const texts = Array.from({ length: 300 }, () =>
    Array.from({ length: 1 + random(5) }, () => pieces[random(pieces.length)]).join(""),
  );
  const row = (_, index) => `["@${index}", Object.keys({ "@${index}": 1 })[0], \`@${index}\${""}\`, ((s) => s[0])\`@${index}\`]`;
  const result = printEdited(`[${texts.map(row)}]`, ({ all }) => {
    const filled = (text) => texts[/^@(\d+)$/.exec(text)?.[1]] ?? text;
    for (const string of all("J2SString")) string.val = filled(string.val);
    for (const tagged of all("J2STaggedTemplate")) tagged.raw = tagged.strings = tagged.strings.map(filled);
  });
  const rows = eval(result.stdout);
  texts.forEach((text, index) => {
    assert.deepEqual(rows[index].slice(0, 3), [text, text, text]);
    // A raw text with a backslash is taken at its word, so its cooked form differs.
    if (!text.includes("\\")) assert.equal(rows[index][3], text);
  });

  const regexp = printEdited("/x/", ({ all }) => (all("J2SRegExp")[0].val = "a/;evil()//\n"));
  assert.ok(eval(regexp.stdout).test("a/;evil//\n"));
});

test("what JavaScript cannot say is refused by name and place", () => {
  const refusals = [
    [/the name `a;evil\(\)`/, ({ all }) => (all("J2SUnresolvedRef")[0].id = { sym: "a;evil()" })],
    [/the name `a.+b`/s, ({ all }) => (all("J2SUnresolvedRef")[0].id = { sym: "a\u2028b" })],
    [/the name `while`/, ({ all }) => (all("J2SUnresolvedRef")[0].id = { sym: "while" })],
    [/the name `%tmp1`/, ({ all }) => (all("J2SUnresolvedRef")[0].id = { sym: "%tmp1" })],
    [/the operator `OR\*`/, ({ all }) => (all("J2SBinary")[0].op = { sym: "OR*" })],
    [/the operator `\+evil\(\)\+`/, ({ all }) => (all("J2SBinary")[0].op = { sym: "+evil()+" })],
    [/regular expression/, ({ all }) => (all("J2SRegExp")[0].flags = "g;evil()")],
    [/regular expression/, ({ all }) => (all("J2SRegExp")[0].val = "[")],
    [/J2SPragma/, ({ all, add }) => (all("J2SBinary")[0].lhs = add("J2SPragma", { expr: "(print 1)" }))],
    [/J2SCast/, ({ all, add }) => (all("J2SBinary")[0].lhs = add("J2SCast", { expr: all("J2SBinary")[0].lhs }))],
  ];
  for (const [message, edit] of refusals) {
    const result = printEdited("a + /r/", edit);
    assert.match(result.stderr, /not-javascript[^]*a\.js:1:/);
    assert.match(result.stderr, message);
    assert.equal(result.stdout, "");
  }
  const optimised = hopstage(["run", "identity", join(captures, "3.7/graph-optimised/generators.cps.request"), "--emit", "js"]);
  assert.match(optimised.stderr, /not-javascript[^]*generators\.js:\d+[^]*after hopc's `syntax` or `symbol`/);
});

// In each, some parentheses carry meaning, or would if they were added.
const PARENTHESES = [
  "var let = [1]; (let)[0] = 2; for ((let)[1] = 4; false; ); for ((let)[2] in { k: 1 }); for ((let)[3] of [5]); let",
  "var let, async; for ((let) of [1]); for ((async) of [2]); [let, async]",
  "var o = { t: (s) => s[0] }; (o?.t).x = 1; [(o?.t)`x`, o.t.x, new (o?.constructor)()]",
  "var o; (o?.a).b",
  "var o; [o?.a.b.c(), o?.[0]().a, delete o?.a.b, { m() { return this.x; }, x: 1 }?.m()]",
  '(function () { ("use strict"); return typeof this; })()',
  "var f, g, h, i, j, k; (f) = function () {}; g = () => {}; [(h) = class {}, i = class {}] = []; (j) ??= () => {};" +
    "({ k = () => {} } = {}); [f, g, h, i, j, k].map((each) => each.name)",
  "var a, b; ({ a } = { a: 1 }); (() => ({ b } = { b: 2 }))(); (async function () {}).name; (class {}).name; [a, b]",
  "for (var f = () => ('a' in {}), [b = 'a' in {}] = [], c = ('a' in {}); false; ); [f(), b, c]",
  "[(-1) ** 2, (1).toFixed(), (1.5).toFixed(), (null ?? 0) || 1, null ?? (0 || 2), - (-1), new (Function())().x]",
  "class A { #p; static has(o) { return #p in o && o.#p; } ['constructor']() {} } class B extends A {" +
    "constructor() { super(...[]); this.s = super.constructor.name; } get g() { return [, 1]; } } [A.has(new B()), new B(), new B().g]",
  "var __proto__ = []; [{ __proto__ }, { __proto__: [] }, { ['__proto__']: [] }, { __proto__() {}, ...[] }].map((o) => o instanceof Array)",
];

test("parentheses mean nothing: all can be removed, and every expression can get some", () => {
  const isExpression = /^J2S(Unres|Acc|Call|Opt|Tagged|Assig|Binary|Unary|Num|Str|Fun$|Arr|Class$|ObjInit|Spread|Undef|New|Paren)/;
  const addParentheses = ({ nodes, node, add }) =>
    replaceChildren(nodes, (value) => {
      const name = node(value)?.class ?? "";
      return isExpression.test(name) && !/Pattern|Property/.test(name) ? add("J2SParen", { expr: value }) : value;
    });
  for (const source of PARENTHESES) {
    assertSameValue(source, removeParentheses);
    assertSameValue(source, addParentheses);
  }
});

test("a shorthand, a concise arrow and a body keep their meaning when their parts are edited", async () => {
  const source = "var __proto__ = [], a = 1, { b } = { b: 2 }; [{ __proto__ } instanceof Array, { a }, b]";
  assertSameValue(source, ({ nodes }) => {
    for (const { fields } of nodes) if (["__proto__", "a", "b"].includes(fields.id?.sym)) fields.id = { sym: `${fields.id.sym}2` };
  });

  const functions = `async function f({ a }, b = log("default")) { log("body"); return await a; }
    function strict() { "use strict"; return this; } const concise = () => ({}); log("mark");`;
  const result = printEdited(functions, ({ all, node }) => {
    const mark = all("J2SProgram")[0].nodes.pop();
    for (const { body } of [...all("J2SFun"), ...all("J2SArrow")]) node(body).fields.nodes.unshift(mark);
  });
  const logged = [];
  const [f, strict, concise] = new Function("log", `${result.stdout} return [f, strict, concise];`)((text) => logged.push(text));
  assert.deepEqual([await f({ a: 5 }), f.length, strict(), concise()], [5, 1, undefined, {}]);
  assert.deepEqual(logged, ["default", "mark", "body", "mark", "mark"]);
});

test("a label stays on its loop, and an `else` with its `if`, when blocks come and go", () => {
  const loops = "var n = 0; a: b: for (var i = 0; i < 3; i++) { c: do { n++; if (i) continue a; continue b; } while (0); n = 9; } n";
  for (const holder of ["J2SBlock", "J2SSeq"]) {
    assertSameValue(loops, ({ all, add }) => {
      for (const label of all("J2SLabel")) {
        const nodes = [add("J2SNop", {}), label.body, add("J2SNop", {})];
        label.body = add(holder, holder === "J2SBlock" ? { nodes, endloc: { at: 0 } } : { nodes });
      }
    });
  }
  assertSameValue("var n = 0; if (0) { while (0) if (0) n = 1; } else n = 2; if (1) { let n = 3; } n", ({ all, node }) => {
    for (const branch of all("J2SIf")) branch.then = node(branch.then).fields.nodes?.[0] ?? branch.then;
  });
});

test("a renamed declaration is still exported under its own name", async () => {
  const source = "export const a = 1, { b, c } = { b: 2, c: 3 }; export function f() {} export default class K {}";
  const result = printEdited(source, ({ nodes }) => {
    for (const { class: name, fields } of nodes) {
      if (name.startsWith("J2SDecl") && fields.id && fields.id.sym !== "c") fields.id = { sym: `${fields.id.sym}2` };
    }
  });
  const module = await import(`data:text/javascript,${encodeURIComponent(result.stdout)}`);
  assert.deepEqual(Object.keys(module), ["a", "b", "c", "default", "f"]);
  assert.deepEqual([module.a, module.b, module.c, module.f.name, module.default.name], [1, 2, 3, "f2", "K2"]);
  assert.equal(printed("this;", "a.mjs"), "this;\nexport {};\n");
});

test("imports and exports of every form mean the same", () => {
  const modules = {
    "base.mjs": `export const { a, b: [c] } = { a: 1, b: [2] }, d = 3; let e = 4; export { e as f, e as if };
      export class K {} export default function named() { return named.name; }`,
    "again.mjs": `export * from "./base.mjs"; export * as all from "./base.mjs"; export { default, a as g } from "./base.mjs";`,
    "value.mjs": "export default (function () { return typeof this; })(); export {};",
    "main.mjs": `import name, * as again from "./again.mjs"; import { default as value } from "./value.mjs"; import "./base.mjs";
      console.log(name(), value, again, typeof import.meta.url, (await import("./base.mjs")).d);`,
  };
  const [before, after] = [(text) => text, (text) => printed(text, "a.mjs")].map((convert) => {
    const own = scratchFolder();
    return Object.entries(modules).map(([name, text]) => writeInto(own, name, convert(text))).at(-1);
  });
  const [expected, found] = outputsOf([before, after]);
  assert.match(expected, /^named undefined/);
  assert.equal(found, expected);
});

test("chains of 100,000 links print, and other nesting has a limit", () => {
  const chains = {
    sum: ["a", " + a", ";\n"],
    calls: ["a", ".f()", ";\n"],
    choices: ["", "a ? b : ", "c;\n"],
    branches: ["", "if (a) {} else ", "{}\n"],
  };
  for (const [first, link, last] of Object.values(chains)) {
    const source = first + link.repeat(100_000) + last;
    assert.ok(printed(source) === source);
    // js2http would wrap the object of each access, which is nesting.
    const edited = `${first && "f(1*2)"}${link.replace("a", "f(1*2)").replace(".f", "").repeat(20_000)}${last}`;
    assert.ok(run("js2http", writeInto(folder, "a.js", edited)) === edited.replaceAll("*", "+"));
  }
  const nested = (depth) =>
    printEdited("a", ({ all, add }) => {
      const statement = all("J2SStmtExpr")[0];
      for (let level = 0; level < depth; level++) statement.expr = add("J2SParen", { expr: statement.expr });
    });
  assert.equal(nested(3900).status, 0);
  assert.match(nested(50_000).stderr, /too-deep/);
});

test("heavy sharing meets a limit, whether or not it prints anything", () => {
  const doubled = (leaf, double) =>
    printEdited("a", ({ all, add }) => {
      let node = leaf(all, add);
      for (let level = 0; level < 64; level++) node = double(node, add);
      all("J2SProgram")[0].nodes = [node];
    });
  const statements = doubled((all) => all("J2SProgram")[0].nodes[0], (node, add) => add("J2SBlock", { nodes: [node, node], endloc: { at: 0 } }));
  const nothing = doubled((_, add) => add("J2SSeq", { nodes: [] }), (node, add) => add("J2SSeq", { nodes: [node, node] }));
  const sums = printEdited("a", ({ all, add }) => {
    const statement = all("J2SStmtExpr")[0];
    for (let level = 0; level < 64; level++) {
      statement.expr = add("J2SBinary", { op: { sym: "+" }, lhs: statement.expr, rhs: statement.expr });
    }
  });
  for (const result of [statements, nothing, sums]) assert.match(result.stderr, /reply-too-large/);
});

test("a byte-order mark, CRLF and a hashbang do not change the program", () => {
  const source = readFileSync(join(programs, "templates.js"), "utf8");
  assert.equal(printed(`\ufeff${source.replaceAll("\n", "\r\n")}`), printed(source));
  assert.equal(printed("#!/usr/bin/env node\r\na;\r\n"), "#!/usr/bin/env node\na;\n");
});

test("`patch` takes the printed program through each stage's diff", () => {
  for (const input of [join(programs, "factorial.js"), libraries[1].file]) {
    const file = writeInto(folder, "patched.js", run("identity", input));
    const diffs = run("cover+identity+js2http", input, { emit: "diffs" }).split(/^(?=--- .*\tbefore )/m);
    assert.deepEqual(diffs.map((diff) => /\tbefore (\S+)/.exec(diff)[1]), ["cover", "js2http"]);
    for (const diff of diffs) {
      const result = spawnSync("patch", ["--fuzz=0", file], { input: diff, encoding: "utf8" });
      assert.match(result.stdout, /^patching file .*\n$/);
    }
    assert.ok(readFileSync(file, "utf8") === run("cover+js2http", input));
  }
  const small = run("js2http", writeInto(folder, "a.js", "a;\nb;\nc;\nd;\ne*f;\ng;\nh;\ni;\nj;"), { emit: "diff" });
  assert.match(small, /\n@@ -2,7 \+2,7 @@\n b;\n c;\n d;\n-e\*f;\n\+e\+f;\n g;\n h;\n i;\n$/);
});

test("the source map leads from each name to the same name in the source", () => {
  const capture = join(captures, "3.7/graph-syntax/non-ascii-offset.request");
  const crlf = writeInto(folder, "crlf.js", readFileSync(awkwardPrograms[0], "utf8").replaceAll("\n", "\r\n"));
  for (const input of [libraries[0].file, capture, crlf]) {
    const json = JSON.parse(run("identity", input, { emit: "map" }));
    const [map, lines] = [new TraceMap(json), json.sourcesContent[0].split("\n")];
    const tokens = [...tokenizer(run("identity", input, { emit: "js" }), { ecmaVersion: "latest", locations: true })];
    // hopc records no position for these.
    const unplaced = ["function", "class", "catch", "break", "continue", "*"];
    const names = tokens.filter(
      ({ type, value }, index) =>
        type.label === "name" &&
        !["let", "of", "async", "get", "set", "static", "await", "yield", "target"].includes(value) &&
        !tokens.slice(Math.max(0, index - 2), index).some((before) => unplaced.includes(before.value)),
    );
    assert.ok(names.length > 10);
    for (const { value, loc } of names) {
      const { line, column } = originalPositionFor(map, loc.start);
      assert.match(lines[line - 1].slice(column), new RegExp(`^["']?${value.replaceAll("$", "\\$")}`), input);
    }
  }
  const url = hopstage(["run", "identity", join(captures, "3.7/url-syntax/factorial.request"), "--emit", "map"]);
  assert.match(url.stderr, /needs-bridge/);
});
