import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { checkPage, differencesFromEslint, endsByName, readPage, sourceTypeOf } from "../support/highlighted.mjs";
import { captures, filesIn, largeCapture, programs, root, run, scratchFolder, seededRandom, serve } from "../support/hopstage.mjs";
import { Graph, parseGraphRequest } from "../support/wire.mjs";

const forms = readFileSync(join(root, "tests/fixtures/highlight/forms.js"), "utf8");
const read = (path) => readFileSync(path, "utf8");
const sharedPrograms = [...filesIn(programs, ".js"), ...filesIn(programs, ".mjs")];
const libraries = ["lodash/lodash.js", "acorn7/dist/acorn.js", "underscore/underscore-umd.js"].map((name) =>
  join(root, "tests/node_modules", name),
);

let server;
before(async () => (server = await serve()));
after(() => server.stop());

function post(body, emit, options = "", file = "input.js") {
  const headers = { "content-type": typeof body === "string" ? "text/javascript" : "application/json" };
  const query = new URLSearchParams({ emit, file });
  return fetch(`${server.url}/hop/highlight${options}?${query}`, { method: "POST", body, headers });
}

async function report(...request) {
  const response = await post(...request);
  const text = Buffer.from(await response.arrayBuffer()).toString();
  assert.equal(response.status, 200, text);
  return text;
}

const tokensOf = async (body, options) => JSON.parse(await report(body, "tokens", options)).tokens;
const definitionsOf = async (body) => JSON.parse(await report(body, "definitions")).definitions;

async function excerpt(source, anchor, more = "") {
  return checkPage(await report(source, "html", `;fragment=true;definition=${encodeURIComponent(anchor)}${more}`), anchor);
}

/** Pairs of requests for one program, before and after `symbol`. */
function* capturePairs() {
  for (const release of ["3.3", "3.7"]) {
    for (const path of filesIn(join(captures, release, "graph-symbol"), ".request")) {
      yield { what: path, syntax: readFileSync(path.replace("graph-symbol", "graph-syntax")), symbol: readFileSync(path) };
    }
  }
  for (const what of ["acorn", "lodash", "underscore"]) {
    const [syntax, symbol] = ["syntax", "symbol"].map((stage) => largeCapture(`${what}.graph-${stage}`));
    if (syntax) yield { what, syntax, symbol };
  }
}

/** The uses that hopc resolved, and the tokens that it declared: by position and name. */
function choicesOfHopc(graph) {
  const choices = new Map();
  for (const { name, fields } of graph.nodes) {
    if ((name !== "J2SRef" && name !== "J2SGlobalRef") || fields.loc.file) continue;
    const declaration = graph.at(fields.decl);
    const isGlobal = name === "J2SGlobalRef" || /Extern|Arguments/.test(declaration.name);
    const id = Buffer.from(declaration.fields.id.sym, "latin1").toString();
    choices.set(`${fields.loc.at} ${id}`, isGlobal ? undefined : declaration);
  }
  return choices;
}

test("every capture: the page is its source, and each use links where hopc says", async () => {
  const disagreements = new Set();
  let compared = 0;
  for (const { what, syntax, symbol } of capturePairs()) {
    const graph = new Graph(parseGraphRequest(symbol));
    const bytes = Buffer.from(graph.request.source, "latin1");
    const source = bytes.toString();
    const choices = choicesOfHopc(graph);
    for (const request of [syntax, symbol]) {
      assert.equal(checkPage(await report(request, "html"), what), source, what);
      const tokens = await tokensOf(request);
      assert.equal(tokens.map((token) => token.text).join(""), source, what);
      const sites = new Map(tokens.filter((t) => t.definitionSite?.here).map((t) => [t.definitionSite.anchor, t]));
      for (const token of tokens) {
        const site = sites.get(token.definitionSite?.anchor);
        if (site) assert.equal(site.text.replace(/^['"]|['"]$/g, ""), token.text.replace(/^['"]|['"]$/g, ""), `${what}: a made-up node has claimed ${token.position}`);
        if (token.atoms[0] === "keyword" || !choices.has(`${token.position} ${token.text}`)) continue;
        const declaration = choices.get(`${token.position} ${token.text}`);
        compared++;
        // hopc's position is the name's, or that of a word or `=` beside it.
        const at = declaration?.fields.loc.at;
        const between = site && declaration && bytes.toString("utf8", Math.min(at, site.position), Math.max(at, site.position));
        const beside = /^(|function\s*\*?\s*|service\s+|catch\s*\(\s*|\s+|[\w$]+\s*|import [^;]*)$/;
        if (declaration ? !site || !beside.test(between) : site) disagreements.add(`${what.replace(captures, "")} ${token.text}`);
      }
    }
  }
  assert.ok(compared > 1500, `only ${compared} uses were compared`);
  // hopc 3.7 overlooks a class expression's own name, and so prints what Node does not.
  assert.deepEqual([...disagreements], ["/3.7/graph-symbol/class-name.request Inner"]);
});

test("a program's page is the same from its source and from each release and stage", async () => {
  const different = [];
  for (const { what, syntax, symbol } of capturePairs()) {
    const source = Buffer.from(parseGraphRequest(syntax).source, "latin1").toString();
    const expected = await report(source, "html", ";fragment=true");
    for (const [stage, request] of Object.entries({ syntax, symbol })) {
      if ((await report(request, "html", ";fragment=true")) !== expected) different.push(`${what.replace(captures, "")} ${stage}`);
    }
  }
  // `symbol` drops a second `var later;` from the tree, and hopc exports no `unit` for
  // `export default function unit`: the name is only the function's own.
  assert.deepEqual(different, [
    "/3.3/graph-symbol/hoisting.request symbol",
    "/3.7/graph-symbol/geometry.request syntax",
    "/3.7/graph-symbol/geometry.request symbol",
    "/3.7/graph-symbol/hoisting.request symbol",
  ]);
});

test("source files: the page is the source, and the links are ESLint's", async () => {
  for (const path of [...sharedPrograms, ...libraries, join(root, "tests/fixtures/highlight/forms.js")]) {
    const source = read(path);
    assert.equal(checkPage(await report(source, "html"), path), source, path);
    if (path.endsWith("deep-chain.js")) continue; // too deep for ESLint
    assert.deepEqual(differencesFromEslint(source, await tokensOf(source)).differences, [], path);
  }
});

test("a file as editors save it gives the same definitions", async () => {
  const summary = async (source) => (await definitionsOf(source)).map((d) => [d.anchor, d.kind, d.line, d.extent.begin.line, d.uses.length]);
  const plain = forms.replace("#!", "//");
  for (const saved of [plain.replaceAll("\n", "\r\n"), plain.replaceAll("\n", "\r"), `\uFEFF${plain}`, plain.replaceAll("  ", "\t")]) {
    assert.equal(checkPage(await report(saved, "html"), "variant"), saved);
    assert.deepEqual(await summary(saved), await summary(plain));
  }
});

test("each extracted definition parses, with and without its dependencies", async () => {
  const random = seededRandom(6);
  const parses = (text) => sourceTypeOf(text) !== undefined;
  const inAnonymous = "(function* () { const a = yield; }); (async () => { const b = new (class { #p; m() { const c = this.#p; } }); });";
  const clashing = "const { a, b } = o; function f() { const [b, c] = p; const d = g(c); } function g() { return a; }";
  const sources = [forms, inAnonymous, clashing, "const late = await 1; export const later = late;", ...[...sharedPrograms, ...libraries].map(read)];
  let count = 0;
  for (const source of sources) {
    const all = await definitionsOf(source);
    // HOPSTAGE_EXHAUSTIVE=1 tries all of the libraries' too, which takes minutes.
    const isSampled = all.length > 200 && !process.env.HOPSTAGE_EXHAUSTIVE;
    for (const { anchor } of isSampled ? Array.from({ length: 25 }, () => all[random(all.length)]) : all) {
      for (const more of ["", ";dependencies=true"]) {
        const text = await excerpt(source, anchor, more);
        assert.ok(parses(text), `${anchor}${more} gives:\n${text}`);
        count++;
      }
    }
  }
  assert.ok(count > 700, `only ${count} excerpts`);
});

test("a definition comes with its comment, and a member in its brackets", async () => {
  const expected = {
    first: "/** Leads `first`. */\nvar first = 1;\n",
    second: "// Leads `second`.\nvar second = first + 1;\n",
    fifth: "var { third, fourth: [fifth = second], ...others } = {};\n",
    quotient: "let quotient = first\n  / second / 2;\n",
    arrow: "const arrow = () => {};\n",
    "round.cents": "function round(cents) { return Math.round(cents * SCALE) / SCALE; }\n",
    "Account.open": "class Account extends Base {\n  static open(owner) { return new Account(owner) }\n}\n",
    "Account.deposit":
      "class Account extends Base {\n  #cents = 0;\n  // Adds money.\n  deposit(cents) {\n" +
      "    const total = this.#cents + round(cents);\n    this.#store(total);\n  }\n" +
      "  #store(total) { this.#cents = total }\n}\n",
    "shapes.circle.area": "const shapes = {\n  circle: {\n    area(r) { return r * shapes.unit; },\n  },\n};\n",
    "Point.twice": "proto.twice = function () { return 2 * this.norm(); };\n",
    inner: "function inner() { return round(SCALE); }\n",
  };
  for (const [anchor, text] of Object.entries(expected)) assert.equal(await excerpt(forms, anchor), text);
  assert.match(await excerpt(forms, "Account.balance"), /get balance[^]*set balance/);
});

test("with its dependencies, a definition runs", async () => {
  const evaluate = async (source, anchor, result) => Function(`${await excerpt(source, anchor, ";dependencies=true")}; return ${result}`)();
  assert.equal(await evaluate(forms, "round", "round(1.2345)"), 1.23);
  assert.equal(await evaluate(forms, "Point.twice", "new Point(-4).twice()"), 8);
  assert.equal(await evaluate(forms, "Account.open", "Account.open('ada').greet()"), "base");
  assert.doesNotMatch(await excerpt(forms, "round", ";dependencies=true"), /Account|shapes/);
  const underscore = read(libraries[2]);
  assert.deepEqual(await evaluate(underscore, "chunk", "chunk([1, 2, 3], 2)"), [[1, 2], [3]]);
});

test("names have kinds and flags", async () => {
  const atoms = {};
  for (const token of await tokensOf(forms)) atoms[token.definitionSite?.anchor ?? token.text] ??= token.atoms.join(" ");
  const expected = {
    bare: "variable unused",
    SCALE: "constant captured",
    "outer.SCALE": "constant shadowing captured",
    "wrapper.helper": "variable shadowing reassigned",
    "wrapper.helper~2": "variable shadowing",
    "L1~2": "parameter",
    allman: "function unused",
    Account: "class captured",
    "Account.constructor": "constructor",
    "Account.#cents": "property reassigned",
    "Legacy.stop": "method",
    "outer.rows": "label",
    async: "keyword",
    Math: "builtin",
    unit: "global unresolved dynamic",
    "/[}{]/": "regexp",
  };
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((name) => [name, atoms[name]])), expected);
});

test("a body's variable is not the parameter that a default sees", async () => {
  const anchors = async (source) => (await tokensOf(source)).filter(({ text }) => text === "x").map((token) => token.definitionSite.anchor);
  assert.deepEqual(await anchors("function f(x, peek = () => x) { var x = 2; return x; }"), ["f.x", "f.x", "f.x~2", "f.x~2"]);
  assert.deepEqual(await anchors("function f(x) { var x = 2; return x; }"), ["f.x", "f.x", "f.x"]);
});

test("a name is told from the keywords before it", async () => {
  const cases = { "async function async() {}": 15, "export default async function* g() {}": 31, 'import { a as a } from "m"': 14, "(class C {})": 7, "(...rest) => 1": 4 };
  for (const [source, position] of Object.entries(cases)) {
    assert.deepEqual((await definitionsOf(source)).map((definition) => definition.position), [position], source);
  }
});

test("the extent of each function, class, method and variable is acorn's", async () => {
  let compared = 0;
  for (const source of [forms.replace("#!", "//"), ...libraries.map(read)]) {
    const byteAt = (index) => Buffer.byteLength(source.slice(0, index));
    const ends = endsByName(source);
    const isAscii = Buffer.byteLength(source) === source.length;
    const expected = new Map([...ends].map((pair) => (isAscii ? pair : pair.map(byteAt))));
    for (const { anchor, position, extent } of await definitionsOf(source)) {
      if (!expected.has(position)) continue;
      assert.equal(extent.end.position, expected.get(position), anchor);
      compared++;
    }
  }
  assert.ok(compared > 2000, `only ${compared} extents were compared`);
});

test("a source with tags has its links, and gives whole definitions", async () => {
  for (const stage of ["3.3/graph-syntax", "3.3/graph-symbol", "3.7/graph-syntax", "3.7/graph-symbol"]) {
    const request = readFileSync(join(captures, "../forms", stage, "hop-tags.request"));
    const source = read(join(captures, "../forms/programs/hop-tags.js"));
    assert.equal(checkPage(await report(request, "html"), stage), source);
    const uses = Object.fromEntries((await definitionsOf(request)).map((definition) => [definition.anchor, definition.uses.length]));
    assert.deepEqual([uses.row, uses["row.name"], uses["row.price"], uses["row.cheap"]], [1, 2, 3, 1], stage);
    assert.equal(await excerpt(request, "cheap"), "const cheap = price < 5;\n", stage);
    assert.equal(await excerpt(request, "row"), source.slice(source.indexOf("//"), source.indexOf("console")), stage);
    // `note` ends in a tag.
    const prose = readFileSync(join(captures, "../forms", stage, "hop-prose.request"));
    assert.match(await excerpt(prose, "note"), /const note = .*<\/p>;\n/, stage);
  }
});

test("a property is linked only where it is certain", async () => {
  const linked = async (source) => (await tokensOf(source)).findLast((token) => token.text === "m").definitionSite?.anchor;
  assert.equal(await linked("const o = { m() {} }; o.m()"), "o.m");
  assert.equal(await linked("class A { m() {} n() { () => this.m() } }"), "A.m");
  assert.equal(await linked("class A { m() {} } const a = new A; a.m()"), "A.m");
  assert.equal(await linked("const o = { get: { m() {} } }; o.get.m()"), "o.get.m");
  for (const source of [
    "let o = { m() {} }; o = p; o.m()",
    "const o = { m() {} }; p.o.m()",
    "const o = { m() {} }; with (p) o.m()",
    "const o = { p: { m() {} } }; o.p = q; o.p.m()",
    "const o = { p: { m() {} } }; [o.p] = q; o.p.m()",
    "class A { m() {} } A.m()",
    "class A { m() {} n() { function f() { this.m() } } }",
    "class B extends A { m() {} } class A { m() {} n() { this.m() } }",
    "function f(o = { m() {} }) { o.m() }",
  ]) {
    assert.equal(await linked(source), undefined, source);
  }
});

test("tokens count characters from 1 as Agda does, and bytes from 0 as hopc does", async () => {
  assert.deepEqual((await tokensOf('"é😀"; let x; x')).at(-1), {
    range: [14, 15],
    position: 17,
    line: 1,
    text: "x",
    atoms: ["variable"],
    tokenBased: "NotOnlyTokenBased",
    note: "",
    definitionSite: { filepath: "input.js", position: 11, anchor: "x", here: false },
  });
});

test("ansi is the source with colours, and passes on no control character", async () => {
  const colour = new RegExp(`${String.fromCharCode(27)}\\[[\\d;]*m`, "g");
  const coloured = await report(forms, "ansi");
  assert.notEqual(coloured, forms);
  assert.equal(coloured.replace(colour, ""), forms);
  assert.equal((await report("/* \x1b[2J \x9b \r */\r\n", "ansi")).replace(colour, ""), "/* ␛[2J \uFFFD ␍ */\r\n");
});

test("css swaps the style, and stays an attribute", async () => {
  const page = await report("1", "html", `;css=${encodeURIComponent('a.css"><script>')}`);
  assert.doesNotMatch(page, /<style>/);
  assert.deepEqual(readPage(page).links, ["a.css&quot;&gt;&lt;script&gt;", "#L1"]);
});

test("refusals say what to do", async () => {
  const refusal = async (...request) => {
    const response = await post(...request);
    return `${response.status} ${await response.text()}`;
  };
  assert.match(await refusal(forms, "html", ";definition=Account.deposti"), /^422 [^]*`Account\.deposit`/);
  assert.match(await refusal(forms, "html", ";definition=rond"), /^422 [^]*`round`/);
  assert.match(await refusal(forms, "html", ";definition=cents"), /^422 [^]*`Account\.deposit\.cents` `round\.cents`/);
  assert.match(await refusal(readFileSync(join(captures, "3.7/url-syntax/factorial.request")), "html"), /^422 [^]*\/bridge\/highlight/);
  assert.match(await refusal(readFileSync(filesIn(join(captures, "3.7/graph-optimised"), ".request")[0]), "html"), /^422 [^]*tree-too-late/);
  const request = read(join(captures, "3.7/graph-syntax/factorial.request"));
  assert.match(await refusal(Buffer.from(request.replace("return ", "return)")), "html"), /^422 [^]*syntax-error/);
});

test("the program is left unchanged, and another stage's nodes claim no token", () => {
  assert.deepEqual(JSON.parse(run("highlight", join(captures, "3.7/graph-symbol/classes.request"))).set, []);
  const file = join(scratchFolder(), "logged.js");
  writeFileSync(file, "const o = { p: 1 }; console.log(o.p * 2);\n");
  const sites = (pipeline) => JSON.parse(run(pipeline, file, { emit: "tokens" })).tokens.map((token) => [token.atoms[0], token.definitionSite]);
  assert.deepEqual(sites("js2http+highlight"), sites("highlight"));
});
