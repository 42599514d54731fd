// What emit=js keeps of the source around an edit, and emit=diff against `patch` and `git apply`.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { captures, filesIn, programs, run, scratchFolder, serve } from "../support/hopstage.mjs";
import { awkwardPrograms, libraries, writeInto } from "../support/printed_programs.mjs";

const folder = scratchFolder();
const stages = scratchFolder();
writeInto(stages, "edit.mjs", `export default function (api) {
  const { program, options, statement, expression } = api;
  const [nodes, S, E] = [program.nodes, statement(program), expression(program)];
  eval(options.code);
}`);
const server = await serve(["--stages", stages]);
after(() => server.stop());

/** The reply after `code` has run, with the program's statements as `nodes`. */
async function edited(body, code) {
  const reply = await fetch(`${server.url}/hop/edit;code=${encodeURIComponent(code)}?emit=js`, { method: "POST", body });
  return Buffer.from(await reply.arrayBuffer()).toString();
}

const cases = {
  "a removed statement takes its lines": ["a;\n\n// of b\nb; // too\nc;\n", "nodes.splice(1, 1)", "a;\n\nc;\n"],
  "but no licence above it": ["// Copyright\n// Me\na;\nb;\n", "nodes.shift()", "// Copyright\n// Me\nb;\n"],
  "nor one within it": ["f(/*! MIT */ 1);\nb;\n", "nodes.shift()", "/*! MIT */ b;\n"],
  "a moved statement takes its comments": ["// 1\na; // one\nb;\nc;\n", "nodes.push(nodes.shift())", "b;\nc;\n// 1\na; // one\n"],
  "new code goes below a hashbang": ["#!/bin/x\n/** f */\nf();\n", "nodes.unshift(S`g()`)", "#!/bin/x\ng();\n/** f */\nf();\n"],
  "new code follows the file": [
    "\ufeffif (a) {\r\n\tb('x')\r\n}\r\n",
    'nodes[0].then.nodes.push(S`if (c) { d("y"); }`)',
    "\ufeffif (a) {\r\n\tb('x')\r\n\tif (c) {\r\n\t\td('y')\r\n\t}\r\n}\r\n",
  ],
  "an empty block opens": ["function f() {}\n", "nodes[0].val.body.nodes.push(S`a;`)", "function f() {\n  a;\n}\n"],
  "a semicolon that was not needed": ["a\nif (b) {}\n[c]\n", "nodes.splice(1, 1)", "a;\n[c]\n"],
  "a comment after return": [
    "function f() { return ( // why\n a); }",
    "const [r] = nodes[0].val.body.nodes; r.expr = r.expr.expr",
    "function f() { return /* why */ a; }",
  ],
  "tokens that would join": ["a*-b;typeof(c)", "nodes[0].expr.op = '-'; nodes[1].expr.expr = E`d`", "a- -b;typeof d"],
  "a string does not become a directive": ["a;\n'use strict';\n", "nodes.shift()", "('use strict');\n"],
  "an annotation follows its call": [
    "x = /*#__PURE__*/ f( 1 );",
    "nodes[0].expr.rhs = E`g(${nodes[0].expr.rhs})`",
    "x = g(/*#__PURE__*/ f( 1 ));",
  ],
  "items on lines of their own": [
    "f(\n  a, // 1\n  b, // 2\n);",
    "nodes[0].expr.args.shift(); nodes[0].expr.args.push(E`c`)",
    "f(\n  b, // 2\n  c,\n);",
  ],
  "the last item on a line": ["f(a, b, c);", "nodes[0].expr.args.pop()", "f(a, b);"],
  "a keyword": ["var  a = 0x1,\n     b = 2;", "for (const each of nodes[0].decls) each.binder = 'let'", "let  a = 0x1,\n     b = 2;"],
  "a new name": [
    "export function f ( ) { }\nuse({ f,  g });\n",
    "api.rename(nodes[0], 'h')",
    "function h ( ) { }\nuse({ f: h,  g });\nexport { h as f };\n",
  ],
  "a module stays one": ["import 'a';\nb;\n", "nodes.shift()", "b;\nexport {};\n"],
  "within Hop's tags": [
    "x = <div  a='1'>t ${ f( 1 ) } ~{ g( 2 ) }</div>;",
    "api.hopc.rewrite(api.ast, { J2SNumber(node) { node.val += 1; } })",
    "x = <div  a='1'>t ${ f( 2 ) } ~{ g( 3 ) }</div>;",
  ],
};
for (const [name, [source, code, expected]] of Object.entries(cases)) {
  test(name, async () => assert.equal(await edited(source, code), expected));
}

test("identity gives the same bytes", () => {
  const odd = writeInto(folder, "odd.js", "\ufeff/* a */ 'b'\r\n\r\n\tc  ( 0XF )\u2028<!-- d");
  for (const file of [odd, ...awkwardPrograms, ...libraries.map((library) => library.file)]) {
    assert.ok(run("identity", file) === readFileSync(file, "utf8"), file);
  }
});

test("a request's source is kept, but for what hopc changed", () => {
  const differing = ["3.3", "3.7"].flatMap((release) =>
    filesIn(join(captures, release, "graph-symbol"), ".request")
      .filter((request) => run("identity", request, { emit: "diff" }) !== "")
      .map((request) => `${release} ${basename(request, ".request")}`),
  );
  // `symbol` drops a second `var`, and 3.7 reads `export default function f` as an expression.
  assert.deepEqual(differing, ["3.3 hoisting", "3.7 geometry", "3.7 hoisting"]);
});

test("after `symbol`, a renamed declaration changes its uses, and nothing else", async () => {
  const request = readFileSync(join(captures, "3.7/graph-symbol/factorial.request"));
  const source = readFileSync(join(programs, "factorial.js"), "utf8");
  assert.equal(await edited(request, "api.rename(nodes[1], 'fact')"), source.replaceAll("factorial", "fact"));
});

test("source that a JSON form has outgrown is printed anew, and no more of it", () => {
  const form = run("js2http", writeInto(folder, "a.js", "f( a*b,  'c' ); // d\n\ng( );\n"), { emit: "json" });
  assert.equal(run("identity", writeInto(folder, "a.json", form), { emit: "js" }), "f( a + b,  'c' ); // d\n\ng( );\n");
});

test("`patch -p1` and `git apply` take the one diff of a pipeline", () => {
  const factorial = readFileSync(join(programs, "factorial.js"), "utf8");
  const files = { "a.js": factorial, "two words.js": "\ufeffa * b;\r\nc;\r\n", 'é "q"\t\\.js': "a;\nb * c" };
  for (const [name, source] of Object.entries(files)) {
    for (const [tool, ...args] of [["patch", "-p1", "--fuzz=0"], ["git", "apply"]]) {
      const cwd = scratchFolder();
      const file = writeInto(cwd, name, source);
      const [input, expected] = ["diff", "js"].map((emit) => run("js2http+cover", `./${name}`, { emit, cwd }));
      const { status, stderr } = spawnSync(tool, args, { input, cwd, encoding: "utf8" });
      assert.equal(status, 0, stderr);
      assert.equal(readFileSync(file, "utf8"), expected);
    }
  }
});
