// Users' stages get the written tree, or hopc's own graph if they ask for it.
/* global hopc */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { capture, formCapture, serveStages } from "../support/stage_folder.mjs";

const updates = formCapture("3.7/graph-syntax/updates");
const patterns = formCapture("3.7/graph-syntax/pattern-defaults");
const squeezed = (text) => text.replace(/\s+/g, " ").trim();

/** Prints the tree's name, whether `--n` is an assignment, and the handler that it went to. */
const LOOK = `function look({ ast, tree }) {
  const say = (handler) => (node) => {
    if (node.op?.__symbol__ === "--") console.log(tree, node instanceof J2SAssig, "rhs" in node, handler);
  };
  rewrite(ast, { J2SAssig: say("J2SAssig"), J2SUpdate: say("J2SUpdate") });
}`;
const AS_WRITTEN = "written false false J2SUpdate\n";
const AS_HOPC = "hopc true true J2SAssig\n";
const IMPORTS = 'import { rewrite } from "hopc";\nimport { J2SAssig } from "hopc/ast";\n';
const REQUIRES = 'const { rewrite } = require("hopc"), { J2SAssig } = require("hopc/ast");\n';
const lookingModule = (line) => `${IMPORTS}${line}\nexport default ${LOOK}`;
const jq = (comment, filter, flags = "") => `#!/bin/sh\n${comment}\nexec jq ${flags} '${filter}'\n`;
const lookingCommand = (comment) =>
  jq(comment, `"\\(.tree) \\([.nodes[] | select(.class == "J2SPrefix").fields | has("rhs")])"`, ">&2 -r");

test("the written tree in JavaScript", async (t) => {
  const { define, stop, succeed } = await serveStages();
  t.after(stop);

  await t.test("a walk meets what was written, from source and from hopc", async () => {
    const name = define(({ ast }) => {
      const met = [];
      hopc.rewrite(ast, { J2SNode: (node) => void met.push(node.__node__.slice(3)) });
      console.log(...met);
    });
    const met = (body) => succeed(`${name}?emit=messages`, body);
    assert.equal(
      await met("async function f({a}, b = 1) { a?.(b++); }"),
      "String Decl PatternItem ObjectPattern DeclPattern Number DeclInit " +
        "UnresolvedRef UnresolvedRef Postfix Call OptionalChain StmtExpr Block Fun DeclFun Program\n",
    );
    for (const body of [updates, formCapture("3.7/graph-syntax/async-arrow")]) {
      assert.equal(await met(body), await met(JSON.parse(body).source));
    }
  });

  await t.test("its classes are made with their defaults, and by hopc's positions", async () => {
    const name = define(({ ast, program }) => {
      const { loc } = program;
      const use = (id) => new ast.J2SUnresolvedRef(loc, { id });
      const number = (val) => new ast.J2SNumber(loc, { val });
      const item = new ast.J2SPatternItem(loc, { target: use("a"), default: number(1) });
      const lhs = new ast.J2SArrayPattern(loc, { items: [item] });
      const call = new ast.J2SCall(loc, { fun: use("f"), optional: true });
      const exprs = [
        new ast.J2SAssig(loc, { lhs, rhs: new ast.J2SArray(loc, undefined, 1, [number(2)]) }),
        new ast.J2SPostfix(loc, undefined, "++", use("a")),
        new ast.J2SOptionalChain(loc, undefined, call),
        new ast.J2SArray(loc, { exprs: [number(3)] }),
      ];
      program.nodes = exprs.map((expr) => new ast.J2SStmtExpr(loc, expr));
      program.directives.push(new ast.J2SDirective(loc, "use strict"));
      assert.deepEqual([item.rest, item.name, call.thisargs], [false, false, []]);
    });
    assert.equal(squeezed(await succeed(name)), '"use strict"; [a = 1] = [2]; a++; f?.(); [3];');
  });

  await t.test("templates wrap nodes in patterns and parameters, and bodies take statements", async () => {
    const name = define(({ ast, expression, statement }) => {
      const wrap = (node) => expression(node)`(seen++, ${node})`;
      hopc.rewrite(ast, { J2SNumber: wrap, J2SBinary: wrap });
      hopc.rewrite(ast, {
        J2SFun: (f) => void f.body.nodes.unshift(statement(f)`calls++;`),
        J2SReturn: (node) => void (node.expr = expression(node)`((x) => x)(${node.expr})`),
      });
    });
    const source = `const f = ({ a = 1, 2: [b] = "x" }, c = a + b) => c;
      function g() { "use strict"; return this; }
      out = [f({}), g()];`;
    const sandbox = { seen: 0, calls: 0 };
    runInNewContext(await succeed(name, source), sandbox);
    assert.deepEqual([...sandbox.out, sandbox.seen, sandbox.calls], ["1x", undefined, 3, 2]);
  });
});

test("stages that ask for hopc's graph", async (t) => {
  const { folder, post, stop, succeed, url, write } = await serveStages();
  t.after(stop);
  const said = (pipeline, body = updates) => succeed(`${pipeline}?emit=messages`, body);
  write("script.mjs", lookingModule('export const tree = "hopc";'));
  write("plain.mjs", lookingModule(""));
  write("command", lookingCommand("# hopstage-tree: hopc\n# Looks"));
  write("plain-command", lookingCommand('echo "hopstage-tree: hopc" >/dev/null'));

  await t.test("each form of script can ask", async () => {
    write("after.js", `${REQUIRES}module.exports = ${LOOK};\nmodule.exports.tree = "hopc";`);
    write("before.js", `${REQUIRES}exports.tree = "hopc";\nmodule.exports = ${LOOK};`);
    write("hop.js", `${REQUIRES}exports.tree = "hopc";\n${LOOK.replace("function", "service")}`);
    assert.equal(await said("script+after+before+hop"), AS_HOPC.repeat(4));
  });

  await t.test("one script serves both releases, and is given hopc's graph at later positions", async () => {
    assert.equal(await said("script+plain", formCapture("3.3/graph-symbol/updates")), AS_HOPC + AS_WRITTEN);
    write("which.js", "module.exports = ({ tree }) => console.log(tree);");
    assert.equal(await said("which"), "written\n");
    assert.equal(await said("which", capture("3.7/graph-optimised/numbers.tyflow")), "hopc\n");
  });

  await t.test("an executable asks in a comment, which is not its summary", async () => {
    assert.equal(await said("command+plain-command"), "hopc [true,true]\nwritten [false,false]\n");
    const { stages } = await (await fetch(`${url}/stages`)).json();
    assert.equal(stages.find(({ name }) => name === "command").summary, "Looks");
  });

  await t.test("they refuse source", async () => {
    for (const name of ["script", "command"]) {
      const { status, text } = await post(name, "--n;");
      assert.equal(status, 422, text);
      assert.match(text, new RegExp(`needs-hopc.*in stage ${name}\n`, "s"));
    }
  });

  await t.test("each stage of a mixed pipeline sees the edits of those before", async () => {
    const adding = (line, digit) => `import { rewrite } from "hopc";\n${line}
      export default ({ ast }) => rewrite(ast, {
        J2SNumber(node) { if (String(node.val)[0] === "6") node.val = node.val * 10 + ${digit}; },
      });`;
    const filter = (digit) =>
      `(.nodes[] | select(.class == "J2SNumber").fields.val | select(tostring[:1] == "6")) |= . * 10 + ${digit}`;
    write("one.mjs", adding('export const tree = "written";', 1));
    write("two.mjs", adding('export const tree = "hopc";', 2));
    write("three", jq("", filter(3)));
    write("four", jq("# hopstage-tree: hopc", filter(4)));
    assert.match(await succeed("one+two+three+four+one?emit=js", patterns), /picked = 612341 \* 7/);
    const reply = JSON.parse(await succeed("four+one+two+three", patterns));
    assert.ok(JSON.stringify([reply.new, reply.set]).includes('"val",64123]'));
  });

  await t.test("a form that they leave broken goes to hopc, but is not printed", async () => {
    write(
      "breaks.js",
      `exports.tree = "hopc";
      module.exports = ({ ast }) => require("hopc").rewrite(ast, { J2SDProducer: (node) => node.expr });`,
    );
    const unwrap = '.class = "J2SParen" | .fields |= {loc, expr}';
    write("breaks-too", jq("# hopstage-tree: hopc", `(.nodes[] | select(.class == "J2SDProducer")) |= (${unwrap})`));
    for (const name of ["breaks", "breaks-too"]) {
      assert.notDeepEqual(JSON.parse(await succeed(name, patterns)).set, []);
      const { status, text } = await post(`${name}?emit=js`, patterns);
      assert.equal(status, 422, text);
      assert.match(text, /not-javascript.*pattern-defaults\.js:3:/s);
    }
  });

  await t.test("any other tree is an error", async () => {
    write("typo.mjs", lookingModule('export const tree = "hop";'));
    write("flag.mjs", lookingModule("export const tree = true;"));
    write("misspelt", lookingCommand("# hopstage-tree: HOPC"));
    for (const [name, value] of Object.entries({ typo: "hop", flag: "true", misspelt: "HOPC" })) {
      const { status, text } = await post(name, updates);
      assert.equal(status, 500);
      assert.match(text, new RegExp(`bad-stage-tree.*\`${value}\`.*in stage ${name}\n.*The stage is`, "s"));
    }
  });

  await t.test("a change of mind counts from the next request, also in a module", async () => {
    write("fickle.mjs", lookingModule('export { tree } from "./_tree.mjs";'));
    for (const tree of ["hopc", "written", "hopc"]) {
      write("_tree.mjs", `export const tree = "${tree}";`);
      write("fickle-command", lookingCommand(`# hopstage-tree: ${tree}`));
      assert.deepEqual((await said("fickle+fickle-command")).match(/^\w+/gm), [tree, tree]);
    }
  });

  await t.test("a script that changes its mind within a request is not given the wrong tree", async () => {
    // Its first worker is out of date as soon as it has answered.
    write(
      "racing.js",
      `module.exports = () => {};
      require("fs").writeFileSync(__filename, 'exports.tree = "hopc"; module.exports = () => {};');`,
    );
    const { status, text } = await post("racing", updates);
    assert.equal(status, 503, text);
    assert.match(text, /stage-changed/);
    await succeed("racing", updates);
  });

  await t.test("asking loads a script once, and what it prints then is not lost", async () => {
    const loads = join(folder, "_loads");
    write(
      "counted.js",
      `require("fs").appendFileSync(${JSON.stringify(loads)}, "x");
      console.log("loading");
      exports.tree = "hopc";
      module.exports = () => console.log("running");`,
    );
    assert.deepEqual([await said("counted"), await said("counted")], ["loading\nrunning\n", "running\n"]);
    assert.equal(readFileSync(loads, "utf8"), "x");
  });
});
