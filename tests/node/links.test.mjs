// Where names lead, within a file and between files, and what an excerpt brings.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { checkPage, readCode, sourceTypeOf } from "../support/highlighted.mjs";
import { captures, filesIn, folderWith, hopstage, root, scratchFolder, seededRandom, serve } from "../support/hopstage.mjs";

let server;
before(async () => (server = await serve()));
after(() => server.stop());

async function report(body, emit, options = "") {
  const headers = { "content-type": typeof body === "string" ? "text/javascript" : "application/json" };
  const response = await fetch(`${server.url}/hop/highlight${options}?emit=${emit}&file=input.js`, { method: "POST", body, headers });
  const text = await response.text();
  assert.equal(response.status, 200, text);
  return text;
}

const tokensOf = async (body) => JSON.parse(await report(body, "tokens")).tokens;
const definitionsOf = async (body) => JSON.parse(await report(body, "definitions")).definitions;
const alone = (source, anchor) => report(source, "text", `;definition=${encodeURIComponent(anchor)}`);
const withNeeds = (source, anchor) => report(source, "text", `;definition=${encodeURIComponent(anchor)};dependencies=true`);
const installed = (name) => join(root, "tests/node_modules", name);

/** The last `m` of each source must lead to the name after `»`, or nowhere if there is none. */
async function checkLinks(sources) {
  for (const marked of sources) {
    const use = (await tokensOf(marked.replace("»", ""))).findLast((token) => token.text === "m");
    assert.equal(use.definitionSite?.position ?? 0, marked.indexOf("»") + 1, marked);
  }
}

test("a member is found through the values that lead to its object", () =>
  checkLinks([
    "class A { »m() {} } class B extends A { n() { this.m() } }",
    "class A { »m() {} } class B extends A { m() { super.m() } }",
    "class A { static »m() {} } class B extends A {} B.m()",
    "class Bad extends Error { m() {} } class A { »m() {} n() { this.m() } }",
    "class A { »m() {} } class B extends A { m() {} } class C extends A { n() { this.m() } }",
    "class A { »m() {} static make() { return new A } } A.make().m()",
    "class A { »m() {} next() { return this } } new A().next().next().m()",
    "class A { »m() {} } class B { constructor() { this.a = new A } n() { this.a.m() } }",
    "class A { »m() {} } async function make() { return new A } (await make()).m(); export {}",
    "class A { »m() {} } let a = null; a = new A; a?.m()",
    "class A { »m() {} } /** @param {A[]} all */ function f(all) { for (const a of all) a.m() }",
    "class A { n() { this.m = 2 } constructor() { this.»m = 1 } o() { this.m } }",
    "function A() {} A.prototype.»m = function () {}; function B() {} B.prototype = Object.create(A.prototype); new B().m()",
    "function A() {} Object.assign(A.prototype, { »m() {} }); new A().m()",
    "function A() { const self = this; this.»m = 1; return function () { self.m } }",
    "function f() { f.m = 1 } f.»m = 0; f.m",
    "function F() {} F.prototype.m = function () {}; F.prototype = { »m() {} }; new F().m()",
    "const o = Object.freeze({ »m() {} }); o.m()",
    "const o = { m() {} }, p = { »m() {} }, q = { ...o, ...p }; q.m()",
    "const o = { m() {}, »m() {} }; o.m()",
    "const o = { »'m': function () {} }; o.m()",
    "function make() { return { »m: 1 } } const { m: n } = make()",
    "exports.m = void 0; exports.»m = function () {}; exports.m()",
    "const o = {}; Object.defineProperty(o, »'m', { value: 1 }); o.m",
  ]));

test("a member that could be either of two has no link", () =>
  checkLinks([
    "class A { m() {} } class B { m() {} } const x = c ? new A : new B; x.m()",
    "class A { m() {} } function make(x) { if (x) return x; return new A } make().m()",
    "class A { m() {} } async function make() { return new A } make().m()",
    "class A { m() {} } function* make() { return new A } make().m()",
    "class A { m() {} constructor() { return other } } new A().m()",
    "class B extends mixin(A) { m() {} } class A { m() {} n() { this.m() } }",
    "class A { m() {} } let a = new A; for (a of all); a.m()",
    "class A { m() {} } let a = new A; [a] = all; a.m()",
    "class A { m() {} } for (var a in all) { a = a || new A; a.m() }",
    "class A { m() {} } class B { constructor() { this.a = new A } set(a) { this.a = a } n() { this.a.m() } }",
    "class A { m() {} } const o = { ...new A }; o.m()",
    "function F() {} F.prototype.m = function () {}; F.prototype = {}; new F().m()",
    "const o = { m() {}, ...given }; o.m()",
    "const o = { p: { m() {} } }; o['p'] = q; o.p.m()",
    "const o = { p: { m() {} } }; o.p ??= q; o.p.m()",
    "const o = { p: { m() {} } }; const { p = q } = o; p.m()",
    "function A() {} const B = A.extend({ m() {} }); A.m()",
    "const Object = other; const o = Object.freeze({ m() {} }); o.m()",
    "exports.m = 1; function f(exports) { exports.m }",
    "exports.m = 1; module.exports = {}; module.exports.m",
  ]));

test("a method that its constructor binds is still the definition", async () => {
  const source = "class A {\n  constructor() { this.m = this.m.bind(this); }\n  m() { return 1; }\n}\nnew A().m();\n";
  await checkLinks([source.replace("  m()", "  »m()"), "function A() { this.m = this.m.bind(this) } A.prototype.»m = function () {}; new A().m()"]);
  await checkLinks(["class A { »m() {} } class B extends A { constructor() { this.m = this.m.bind(this) } }"]);
  assert.deepEqual((await definitionsOf(source)).map(({ anchor, line }) => [anchor, line]), [["A", 1], ["A.constructor", 2], ["A.m", 3]]);
  assert.equal(await alone(source, "A.m"), "class A {\n  m() { return 1; }\n}\n");
});

test("a function is a definition wherever it is written, and can be cut out", async () => {
  const cases = [
    ["export default { m() {}, n() {} };", "default.m", "export default {\n  m() {},\n};\n"],
    ["export default function () {}", "default", "export default function () {}\n"],
    ["module.exports = function () {};", "exports", "module.exports = function () {};\n"],
    ["module.exports = Object.freeze({ m() {}, n() {} });", "exports.m", "module.exports = Object.freeze({\n  m() {},\n});\n"],
    ["const o = Object.freeze({ m() {}, n() {} });", "o.m", "const o = Object.freeze({\n  m() {},\n});\n"],
    ["function X() {} Object.assign(X.prototype, { m() {}, n() {} });", "X.m", "Object.assign(X.prototype, {\n  m() {},\n});\n"],
    ["var jQuery = make(); jQuery.extend({ m: function () {}, n: 1 });", "jQuery.m", "jQuery.extend({\n  m: function () {},\n});\n"],
    ["import X from 'x'; X.prototype.m = function () {};", "X.m", "X.prototype.m = function () {};\n"],
    ["table[key] = { m() {}, n() {} }; other();", "m", "table[key] = {\n  m() {},\n};\n"],
    ["window.m = function () {}; other();", "m", "window.m = function () {};\n"],
    ["function f() { return { m() {} }; } other();", "f.m", "function f() { return { m() {} }; }\n"],
  ];
  for (const [source, anchor, text] of cases) assert.equal(await alone(source, anchor), text, source);
});

/** Each `name→target` in a comment of the file says where the last link with that text leads. */
function checkSite(files) {
  const [sources, site] = [folderWith(files), scratchFolder()];
  assert.equal(hopstage(["site", sources, "-o", site]).status, 0);
  const [[name, text]] = Object.entries(files);
  const { hrefs } = readCode(readFileSync(join(site, `${name}.html`), "utf8"));
  const [code, ...comments] = text.split("//");
  for (const [word, target] of comments.join(" ").trim().split(/\s+/).map((pair) => pair.split("→"))) {
    const index = [...code.matchAll(new RegExp(`\\b${word}\\b`, "g"))].at(-1).index;
    assert.equal(hrefs.get(index)?.replace(".html", "") ?? "", target, word);
  }
}

test("links pass tsc's placeholders and re-exports, and Babel's", () => {
  checkSite({
    "main.js": `const all = require("./index"), late = __importDefault(require("./late")); all._, all.or, all.star, all.babel, all.never, late.default;
      // _→code.js#_ or→index.js#or star→star.js#exports.star babel→babel.js#exports.babel never→index.js#exports.never default→late.js#late`,
    "index.js": `exports.never = exports.or = exports._ = void 0; var code = require("./code");
      Object.defineProperty(exports, "_", { enumerable: true, get: function () { return code._; } });
      __exportStar(require("./star"), exports);
      var _babel = require("./babel"); Object.keys(_babel).forEach(function (key) { exports[key] = _babel[key]; });
      function or() {} exports.or = or;`,
    "code.js": "exports._ = void 0; function _() {} exports._ = _;",
    "star.js": "exports.star = 1;",
    "babel.js": "exports.babel = 1;",
    "late.js": "function late() {} exports.default = late;",
  });
});

test("links cross spreads, static members, imported objects, import() and a folder's main", () => {
  checkSite({
    "main.mjs": `import K, { table } from "./k.mjs"; import whole from "./whole.cjs"; const { a, b, hidden } = require("./spread.cjs");
      const lazy = await import("./k.mjs"), { inner } = require("./folder"); class Heir extends K { n() { this.run(); } }
      K.make().stop(); table.row; lazy.late; whole.part; a, b, hidden, inner;
      // make→k.mjs#K.make stop→k.mjs#K.stop run→k.mjs#K.run row→k.mjs#table.row late→k.mjs#late whole→whole.cjs#exports
      // part→whole.cjs#exports.part a→a.js#exports.a b→spread.cjs#exports.b hidden→#hidden inner→folder/lib/start.js#exports.inner`,
    "k.mjs": "export default class K { static make() { return new K; } run() {} stop() {} } export const table = { row: 1 }, late = 2;",
    "whole.cjs": "module.exports = function () {}; module.exports.part = 1;",
    "spread.cjs": "module.exports = { hidden: 1, ...require('elsewhere'), ...require('./a'), b: 2 };",
    "a.js": "exports.a = 1; exports.b = 1;",
    "folder/package.json": '{ "main": "lib/start" }',
    "folder/index.js": "exports.inner = 0;",
    "folder/lib/start.js": "exports.inner = 1;",
  });
});

test("a link never leads to a file that Node would not load", () => {
  checkSite({
    "main.js": "require('./data').x; require('./both/').y; require('./either').z; // x→ y→both/index.js#exports.y z→",
    "data.json": "{}",
    "data/index.js": "exports.x = 1;",
    "both.js": "exports.y = 1;",
    "both/index.js": "exports.y = 1;",
    "either.js": "if (c) module.exports = { z: 1 }; else module.exports = { z: 2 };",
  });
});

test("a name that two `export *` give differently has no link", () => {
  checkSite({
    "main.mjs": "import * as all from './all.mjs'; all.x; all.y; // x→ y→one.mjs#y",
    "all.mjs": "export * from './one.mjs'; export * from './two.mjs';",
    "one.mjs": "export let x, y;",
    "two.mjs": "export let x; export { y } from './one.mjs';",
  });
});

test("on ajv, TypeScript finds no link wrong", () => {
  const { status, stdout, stderr } = spawnSync(process.execPath, [join(root, "tests/bench/links.mjs"), "--uses", "500", installed("ajv/dist")], { encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  assert.ok(Number(stdout.trim().split("|").at(-2)) > 95, stdout);
});

test("an excerpt has what it calls, marks what was asked for, and shows its gaps", async () => {
  const source = `(function () {
    /**
     * Twice.
     */
    const twice = (n) => \`\${n}
      \${n}\`;
    const unused = 0;
    class Stack {
      push() {
        return twice(this.size());
      }
      pop() {}
      size() { return 1; }
    }
    class Bad extends Error { size() {} }
  })();`;
  const expected = `/**
 * Twice.
 */
const twice = (n) => \`\${n}
      \${n}\`;
// ...
class Stack {
  // >>> Stack.push
  push() {
    return twice(this.size());
  }
  // ...
  size() { return 1; }
}
`;
  assert.equal(await withNeeds(source, "Stack.push"), expected);
  const options = ";definition=Stack.push;dependencies=true";
  assert.equal(checkPage(await report(source, "html", options), "excerpt"), expected);
  assert.equal(JSON.parse(await report(source, "tokens", options)).tokens.map((token) => token.text).join(""), expected);
});

test("an excerpt says what it could not follow", async () => {
  const cases = {
    "class A { m() {} }\nfunction f(a) { a.m(); a.trim(); }": "members of objects that are not known: m (line 2)",
    "import B from 'b';\nclass A extends B { f() { this.m(); } }": "members of objects that are not known: m (line 2)",
    "function f(k) { f[k](); }": "calls by a computed name: line 1",
    "class A { f() { this.m(); } m() {} }\nclass B extends A { m() {} }": "may be overridden: m (line 1)",
    "let g;\ng = () => 1;\nfunction f() { g(); }": "assigned outside this excerpt: g (line 2)",
    "(function (g) {\nfunction f() { g(); } })();": "defined in the code around these parts: g (line 1)",
    "var x = 1; function g() { x; }\n(function () { var x = 2; function f() { g(x); } })();": "defined in the code around these parts: x (line 1)",
    "function f() { g(); }": "declared nowhere in this file: g (line 1)",
  };
  for (const [source, note] of Object.entries(cases)) {
    assert.deepEqual((await withNeeds(source, "f")).match(/(?<=^\/\/ Not followed, ).*/gm), [note], source);
  }
  assert.match(await withNeeds("class A { f() { this.m(); } m() { 1; } } class B extends A { m() {} }", "f"), /m\(\) \{ 1; \}/);
  assert.match(await alone("((x) => x)(1);", "x"), /\n\/\/ This is the whole file/);
});

test("on jQuery, no function's excerpt is the whole file, and each parses", async () => {
  const source = readFileSync(installed("jquery/dist/jquery.js"), "utf8");
  const functions = (await definitionsOf(source)).filter(({ kind, anchor }) => kind === "function" && !anchor.includes("."));
  const random = seededRandom(3);
  for (const anchor of ["setMatcher", ...Array.from({ length: 8 }, () => functions[random(functions.length)].anchor)]) {
    const text = await withNeeds(source, anchor);
    assert.ok(text.length < source.length / 2 && sourceTypeOf(text), anchor);
  }
  assert.match(await withNeeds(source, "setMatcher"), /^function condense\([^]*^\/\/ >>> setMatcher$/m);
});

test("the token stream holds any text, at any length", async () => {
  const random = seededRandom(4);
  const characters = ["a", "a", "a", " ", '"', "\\", "\t", "\n", "\x01", "é", "😀"];
  const comment = () => `/*${Array.from({ length: random(50) }, () => characters[random(4) ? 0 : random(characters.length)]).join("")}*/`;
  const source = Array.from({ length: 300 }, comment).join("x;");
  let [bytes, points, line] = [0, 1, 1];
  const tokens = await tokensOf(source);
  for (const { text, range, position, ...token } of tokens) {
    assert.deepEqual([range, position, token.line], [[points, (points += [...text].length)], bytes, line]);
    bytes += Buffer.byteLength(text);
    line += text.split("\n").length - 1;
  }
  assert.equal(tokens.map((token) => token.text).join(""), source);
});

test("`<!--` is code in a module and a comment in a script", async () => {
  const hasComment = async (source) => (await tokensOf(source)).some((token) => token.atoms[0] === "comment");
  assert.deepEqual([await hasComment("let x, z;\nz = x<!--x;\nexport { z };"), await hasComment("let x, z;\nz = x<!--x;\n")], [false, true]);
});

test("Hop's tags, text and client code have aspects and links", async () => {
  const source = '"use hopscript"; function BOX() {} const n = 1;\n<box id="a">it\'s <!-- c --><br>~{ let v = ${n}; v }</box>';
  const shown = (await tokensOf(source)).filter((token) => token.line === 2 && token.atoms.length > 0 && token.atoms[0] !== "symbol");
  assert.deepEqual(
    shown.map(({ text, atoms, definitionSite }) => [text, atoms[0], atoms.includes("client") && "client", definitionSite?.anchor].filter(Boolean).join("|")),
    ["box|function|BOX", "id|attribute", '"a"|string', "it's |text", "<!-- c -->|comment", "br|tag", "let|keyword", "v|variable|client|v", "n|constant|n", "v|variable|client|v", "box|function|BOX"],
  );
});

test("Hop's forms have no error token, and the same page from source and by the bridge", async () => {
  const programs = filesIn(join(captures, "../forms/programs"), ".js").filter((path) => /hop-(prose|page|tags)\.js$/.test(path));
  assert.equal(programs.length, 3);
  for (const path of programs) {
    const expected = await report(readFileSync(path, "utf8"), "html", ";fragment=true");
    assert.doesNotMatch(expected, /class="error/, path);
    for (const stage of ["3.3/graph-syntax", "3.3/graph-symbol", "3.7/graph-syntax", "3.7/graph-symbol"]) {
      const request = readFileSync(path.replace(/programs(\/[^/]*)\.js$/, `${stage}$1.request`));
      assert.equal(await report(request, "html", ";fragment=true"), expected, `${stage} ${path}`);
    }
  }
});

test("cycles and long chains end", async () => {
  const chain = (line) => Array.from({ length: 2000 }, (_, index) => line(index + 1)).join("\n");
  await checkLinks([
    "var a = b, b = a; a.m",
    "class A extends B {} class B extends A {} new A().m",
    "var a = { ...b }, b = { ...a }; a.m",
    `const a0 = {};${chain((n) => `const a${n} = { ...a${n - 1}, ...a${n - 1} };`)} a2000.m`,
    `class A0 {} ${chain((n) => `class A${n} extends A${n - 1} { n() {} }`)} new A2000().m`,
  ]);
});
