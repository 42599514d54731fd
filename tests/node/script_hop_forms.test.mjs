// Stages that were written for Hop's own module `hopc`.
/* global hopc */
import assert from "node:assert/strict";
import { test } from "node:test";
import { capture, serveStages } from "../support/stage_folder.mjs";

test("stages for Hop's own module", async (t) => {
  const server = await serveStages();
  t.after(server.stop);
  const { define, succeed, post, write } = server;

  await t.test("constructors take every field in order, or one object", async () => {
    const name = define(({ ast, program, release }) => {
      const { loc } = program;
      const name = (id) => new ast.J2SUnresolvedRef(loc, "unknown", [], false, false, id);
      const more = release === "3.7" ? [false] : [];
      const text = new ast.J2SString(loc, { __symbol__: "string" }, null, undefined, "m", [], ...more);
      const access = new ast.J2SAccess(loc, undefined, undefined, undefined, name("o"), text);
      const sum = new ast.J2SBinary(loc, "unknown", [], false, "+", name("a"), name("b"));
      const product = new ast.J2SBinary({ loc, op: "*", lhs: name("c"), rhs: name("d") });
      const args = [sum, product, sum.duplicate({ op: "-" }), ast.J2SNull(loc)];
      const call = new ast.J2SCall(loc, "unknown", [], false, -1, access, "direct", undefined, args);
      program.nodes.push(new ast.J2SStmtExpr({ loc, expr: call }));
      assert.throws(
        () => new ast.J2SParen(loc, 1, 2, 3, 4, 5),
        /takes \(loc, type, expr\), \(loc, type, hint, range, expr\) or/,
      );
    });
    for (const body of ["x;", capture("3.3/graph-syntax/factorial"), capture("3.7/url-syntax/factorial")]) {
      assert.match(await succeed(`${name}?emit=js`, body), /o(\.m|\["m"\])\(a \+ b, c \* d, a - b, null\)/);
      await succeed(name, body);
    }
  });

  await t.test("the package has either name, and a file may have both import and service", async () => {
    const body = "({ program }) { console.log(program instanceof ast.J2SProgram); } // service no(";
    const forms = {
      "named.mjs": `import { ast } from "@hop/hopc";\nservice named${body}`,
      "whole.js": `import * as hopc from "@hop/hopc";\nconst { ast } = hopc;\nservice decoy() {}\nexport service whole${body}`,
      "by-hop.js": `import { ast } from hop.hopc;\nconst text = "service text()";\nservice other${body}`,
      "required.js": `const { ast } = require("@hop/hopc");\nservice required${body}`,
      "path.mjs": `import hopc from "hopc";\nconst ast = await import(hopc.ast);\nservice path${body}`,
      "default.mjs": `import { ast } from "hopc";\nservice aside() {}\nexport default function ${body}`,
    };
    for (const [file, text] of Object.entries(forms)) {
      write(file, text);
      assert.equal(await succeed(`${file.split(".")[0]}?emit=messages`), "true\n", file);
    }
    write("broken.mjs", 'import "hopc";\nservice broken() {\n  let 1;\n}');
    assert.match((await post("broken")).text, /SyntaxError.*broken\.mjs:3:/s);
  });

  await t.test("extern gives the tree that hopc sends", async () => {
    const name = "nested";
    write(
      `${name}.js`,
      'exports.tree = "hopc";\nservice s({ ast, hopc, report }) { report("tree", hopc.extern(ast)); }',
    );
    const request = capture("3.3/url-symbol/factorial");
    // Its config is not JSON.
    const { ast } = JSON.parse(request.toString().replace(/, "config": .*/s, "}"));
    let compared = 0;
    const compare = (sent, ours, path) => {
      if (Object(sent) !== sent) return assert.equal(ours, sent, `${path} ${compared++}`);
      if (sent.__ref__ !== undefined) return assert.equal(ours.__ref__, sent.__ref__, path);
      if (Array.isArray(sent)) assert.equal(ours.length, sent.length, path);
      for (const key in sent) compare(sent[key], ours[key], `${path}.${key}`);
    };
    compare(ast, JSON.parse(await succeed(`${name}?emit=tree`, request)), "");
    assert.ok(compared > 500);
  });

  await t.test("intern takes an analyser's tree, with or without our ids", async () => {
    const name = define(({ ast, options }) => {
      const tree = JSON.parse(hopc.extern(ast), (key, value) => {
        if (key === "__id__" && options.strip) return undefined;
        if (value?.__node__ !== "J2SNumber" || value.val !== 5) return value;
        return { __node__: "J2SUnary", loc: value.loc, op: { __symbol__: "~" }, expr: value };
      });
      return hopc.intern(tree);
    });
    for (const body of ["let a = [5, 1e999, -0, 2n]; // kept\n", capture("3.7/graph-symbol/factorial")]) {
      const expected = (await succeed("identity?emit=js", body)).replace(/\b5\b/, "~5");
      assert.equal(await succeed(name + "?emit=js", body), expected);
      const formatted = (await succeed("identity?emit=formatted", body)).replace(/\b5\b/, "~5");
      const code = (text) => text.replace(/\/\/.*|\s/g, "");
      assert.equal(code(await succeed(`${name};strip?emit=formatted`, body)), code(formatted));
    }
    const deep = define(({ ast }) => hopc.intern(hopc.extern(ast)));
    await succeed(deep, `1${"+1".repeat(20000)};`);
  });
});
