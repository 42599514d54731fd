// Hop's own syntax, from source and from what hopc sent for it.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { captures, filesIn, hopstage, run, scratchFolder } from "../support/hopstage.mjs";
import { serveStages } from "../support/stage_folder.mjs";

const forms = join(captures, "../forms");
const folder = scratchFolder();
const server = await serveStages();
after(() => server.stop());

function saved(source, name = "page.js") {
  writeFileSync(join(folder, name), source);
  return join(folder, name);
}
const formatted = (file, pipeline = "identity") => run(pipeline, file, { emit: "formatted", args: ["--stages", server.folder] });
const reprint = (source, pipeline) => formatted(saved(source), pipeline).replace(/\n\s*/g, " ").trim();
const failure = (source, name) => hopstage(["run", "identity", saved(source, name)]).stderr;

test("each request prints as its source does", () => {
  let count = 0;
  for (const place of ["3.3/graph-syntax", "3.3/graph-symbol", "3.7/graph-syntax", "3.7/graph-symbol"]) {
    for (const request of filesIn(join(forms, place), ".request").filter((path) => basename(path).startsWith("hop-"))) {
      const source = saved(readFileSync(join(forms, "programs", basename(request, ".request") + ".js")));
      assert.equal(formatted(request), formatted(source), request);
      assert.equal(run("identity", source), readFileSync(source, "utf8"));
      count++;
    }
  }
  assert.equal(count, 18);
});

for (const [source, expected = source] of [
  ["x = <p>it's // no comment</p>;"],
  ["x = <UL><li>a<li>b</ul>;", "x = <ul><li>a<li>b</li></li></ul>;"],
  ["x = <div><p>a<div>b</div></div>;", "x = <div><p>a</p><div>b</div></div>;"],
  ["x = <p>${<div>b</div>}</p>;"],
  ["x = <div>a<br>b</br></div>;", "x = <div>a<br/>b</div>;"],
  ["x = <!DOCTYPE html> <html></html>;", "x = <html/>;"],
  ["x = <ui.box a b=1 c='\"' d=\"${y}\" ${more}/>;", "x = <ui.box a b=\"1\" c='\"' d=${y} ${more}/>;"],
  ['x = <a ${{ "%b": 1 }}/>;'],
  ["x = <p>5$ ~ a<!-- <b> -->$</p>;"],
  ['x = <script type="text/plain">a & b</script>;'],
  ['x = <script>f("</script>")</script>;', 'x = <script> f("</script>"); </script>;'],
  ["x = ~{ alert(${y}) };", "x = ~{ alert(${y}); };"],
  ["x = ~{ if (a) { b } };", "x = ~{ if (a) { b; } };"],
  ["x = ~{ import a from ${m}; return a };", "x = ~{ import a from ${m}; return a; };"],
  ["x = ~{} + ~{ a: 1 } + ~{ valueOf() {} };", "x = ~ {} + ~ { a: 1 } + ~ { valueOf() {} };"],
  ["x = ~{ [k]: v } + ~{ [k].map(f) };", "x = ~ { [k]: v } + ~{ [k].map(f); };"],
  ['"use hopscript"; x = ~{ a };', '"use hopscript"; x = ~{ a; };'],
  ['x = #:js->list(#:pragma("(f \\"a\\")"));'],
  ["import { a } from hop.system;", 'import { a } from "hop:system";'],
  ["export sealed class A { a: number = 1; }"],
  ['"use hopscript"; function f(a: T[], b: vector = 1): a.B | null { let c: T = a; }'],
]) {
  test(`reads and prints ${source}`, () => {
    assert.equal(reprint(source), expected);
    assert.equal(reprint(expected), expected);
  });
}

test("a faulty tag is named, with its place", () => {
  for (const [source, message] of [
    ["x = <a>\n<b></a>;", /closing tag of `B`\n.*:2:4/],
    ["x = <a>text", /never closed\n.*:1:5/],
    ["x = <a b=\"c${d}\"/>", /whole value\n.*:1:12/],
    ["x = <a>1 < 2</a>", /&lt;/],
    ["x = <script>f()", /never closed/],
    ['"use hopscript"; f(a: b);', /only a parameter/],
    ["x = " + "<a>".repeat(2000), /source-too-deep/],
  ]) {
    assert.match(failure(source), message);
  }
});

test("a tag is JSX if its file or its form says so", () => {
  for (const [source, name] of [["x = <a/>", "view.jsx"], ["x = <a b={c}/>"], ["x = <></>"], ["x = <a {...b}/>"]]) {
    assert.match(failure(source, name), /unsupported-syntax.*JSX/);
  }
});

test("client code has a scope of its own", () => {
  server.write(
    "scopes.mjs",
    `export default ({ ast, hopc, bindings }) => hopc.rewrite(ast, {
       J2SUnresolvedRef(use) {
         const binding = bindings().of(use);
         if (binding.name === "n") console.log(binding.kind + " " + binding.scope?.kind);
       },
     });`,
  );
  const file = saved("const n = 1; x = <p onclick=~{ let n; n; ${n} } onblur=~{ n }><script>var n</script></p>;");
  const { stdout } = hopstage(["run", "scopes", file, "--stages", server.folder, "--emit", "messages"]);
  assert.deepEqual(stdout.trim().split("\n"), ["let client", "const program", "var client"]);
});

test("cover and trace add nothing to client code", () => {
  const clientCode = (text) => text.match(/onclick=~\{[^]*?\}>buy/)[0].replace(/\s+/g, " ");
  for (const file of [saved(readFileSync(join(forms, "programs/hop-tags.js"))), join(forms, "3.7/graph-syntax/hop-tags.request")]) {
    for (const stage of ["cover", "trace"]) {
      const instrumented = formatted(file, stage);
      assert.notEqual(instrumented, formatted(file));
      assert.equal(clientCode(instrumented), clientCode(formatted(file)));
    }
  }
});

test("a tag that a stage has changed keeps its meaning", () => {
  server.write(
    "retext.mjs",
    `export default ({ ast, hopc }) => hopc.rewrite(ast, {
       J2SText(text) { text.val += "<\${'\\""; },
       J2SUnresolvedRef(use) { if (use.id.__symbol__ === "B") use.id = "bold"; },
     });`,
  );
  assert.equal(reprint("x = <a c='d'>e<b f=1>g</b></a>;", "retext"),
    String.raw`x = <a c=@{"d<@{'\""}>@{"e<@{'\""}@{(bold({ "f": "1<@{'\"" }, "g<@{'\""))}</a>;`.replaceAll("@", "$"));
});
