// A file's kind, checked against Node's; and what stages can read of the source.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith, hopstage, run, scratchFolder, serve } from "../support/hopstage.mjs";
import { capture, serveStages } from "../support/stage_folder.mjs";

const cwd = scratchFolder();
function write(name, text) {
  folderWith({ [name]: text }, cwd);
  return name;
}
const isModule = (form) => form.nodes.find(({ id }) => id === form.root).fields.ismodule === true;
const formOf = (file, ...args) => JSON.parse(run("identity", file, { cwd, emit: "json", args }));
const errorOf = (file, ...args) => hopstage(["run", "identity", file, ...args], { cwd }).stderr;

write("package.json", "{}");
write("esm/package.json", '\uFEFF{"type": "module"}');
write("esm/plain/package.json", '{"type": 3}');
write("esm/cjs/package.json", '{"type": "commonjs"}');
write("broken/package.json", '{"type": "module",}');

test("a file is a module just where Node takes it for one", () => {
  const names = ["a.js", "a.mjs", "esm/a.js", "esm/a.cjs", "esm/deep/er/a.js", "esm/plain/a.js", "esm/cjs/a.js", "esm/node_modules/a.js", "broken/a.mjs"];
  for (const name of names) write(name, "console.log(this === undefined);");
  symlinkSync(join(cwd, "esm/a.js"), join(cwd, "link.js"));
  for (const name of [...names, "link.js"]) {
    assert.equal(`${isModule(formOf(name))}\n`, spawnSync("node", [name], { cwd, encoding: "utf8" }).stdout, name);
  }
});

test("the content decides last, --type overrides all, and an error says what decided", () => {
  assert.ok(isModule(formOf(write("esm/plain/b.js", "export {};"))));
  assert.match(errorOf(write("esm/cjs/b.js", "export {};")), /only a module[^]*`commonjs`, by .*esm\/cjs\/package\.json/);
  assert.match(errorOf(write("b.cjs", "import 'a';")), /only a module[^]*by its extension/);
  assert.ok(isModule(formOf("b.cjs", "--type", "module")));
  assert.ok(!isModule(formOf(write("b.mjs", "return;"), "--type", "commonjs")));
  assert.match(errorOf("b.mjs", "--type", "script"), /`return` needs a function/);
  assert.match(errorOf(write("c.js", "new.target;"), "--type", "script"), /`new.target` needs a function/);
  assert.match(errorOf("b.mjs", "--type", "esm"), /unknown-type/);
  assert.match(errorOf(write("broken/b.js", "1;")), /bad-package-json.*broken\/package\.json is not JSON.*line 1/);
  assert.equal(errorOf("broken/b.js", "--type", "script"), "");
});

test("check and site read a file as its package says", () => {
  write("esm/site/d.js", "console.log(1);");
  assert.match(hopstage(["check", "cover", "esm/site/d.js"], { cwd }).stdout, /d\.js: same\n/);
  write("esm/site/e.js", "with (a);");
  assert.match(hopstage(["site", "esm/site", "-o", "pages"], { cwd }).stderr, /e\.js[^]*`module`, by/);
  assert.equal(hopstage(["site", "esm/site", "-o", "pages", "--type", "script"], { cwd }).status, 0);
});

test("a client's file name leads to no package.json", async (t) => {
  const server = await serve([], { cwd });
  t.after(server.stop);
  const post = async (query) => (await fetch(`${server.url}/hop/identity?emit=json&${query}`, { method: "POST", body: "1;" })).json();
  assert.ok(!isModule(await post(`file=${write("esm/f.js", "1;")}`)));
  assert.ok(isModule(await post("file=f.mjs")));
  assert.ok(isModule(await post("file=f.cjs&type=module")));
});

test("a script reads a node's span, text and comments", async (t) => {
  const server = await serveStages();
  t.after(server.stop);
  const stage = server.define(({ ast, program, hopc, spanOf, textOf, commentsOf, expression, report }) => {
    const rows = {};
    const add = (node) => {
      const { leading, trailing } = commentsOf(node);
      rows[textOf(node)] = { ...spanOf(node), comments: [leading, trailing].map((list) => list.map(({ text }) => text).join(" ")) };
    };
    hopc.rewrite(ast, { J2SStmtExpr: add, J2SCall: add, J2SNumber: add });
    const made = expression(program)`1`;
    assert.deepEqual([spanOf(made), textOf(made), commentsOf(made)], [undefined, undefined, { leading: [], trailing: [] }]);
    report("rows", rows);
  });
  const source = "#!/bin/node\n/* é */\n// a\na; // after a\n// b\nb; /* c */ c = /*#__PURE__*/ f( // one\n  1, // after one\n  2 /* after two */);";
  const rows = JSON.parse(await server.succeed(`${stage}?emit=rows`, source));
  assert.deepEqual(
    Object.entries(rows).map(([text, { comments }]) => [text[0], ...comments]),
    [
      ["1", "// one", "// after one"],
      ["2", "", "/* after two */"],
      ["a", "/* é */ // a", "// after a"],
      ["b", "// b", ""],
      ["f", "/*#__PURE__*/", ""],
      ["c", "/* c */", ""],
    ],
  );
  for (const [text, { begin, end }] of Object.entries(rows)) assert.equal(Buffer.from(source).toString("utf8", begin, end), text);
  const textsIn = async (name) => Object.keys(JSON.parse(await server.succeed(`${stage}?emit=rows`, capture(name))));
  assert.ok((await textsIn("3.7/graph-syntax/factorial")).some((text) => /^\w+\(n ?- ?1\)$/.test(text)));
  assert.deepEqual(await textsIn("3.7/url-syntax/factorial"), ["undefined"]);
});

test("an executable gets spans and bindings, and may hand them back", async (t) => {
  const server = await serveStages();
  t.after(server.stop);
  server.write("copy", `#!/bin/sh\nexec tee '${join(cwd, "form.json")}'\n`);
  const source = "let n = 0;\nfunction f(m) { n += m; { let n; } g(); }\n";
  assert.equal(await server.succeed("copy", source), await server.succeed("identity", source));
  const { nodes, bindings } = JSON.parse(readFileSync(join(cwd, "form.json"), "utf8"));
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const starts = (ids) => ids.map((id) => byId.get(id).span[0]);
  const outer = bindings.find(({ name, captured }) => name === "n" && captured);
  const use = source.indexOf("n +=");
  assert.deepEqual([outer.kind, starts(outer.declarations), starts(outer.reads), starts(outer.writes)], ["let", [4], [use], [use]]);
  assert.equal(bindings[byId.get(outer.reads[0]).binding], outer);
  assert.equal(bindings.filter(({ name }) => name === "n").length, 2);
  assert.equal(bindings.find(({ name }) => name === "g").kind, "global");
});
