// Stages in JavaScript that remove and insert, and the slips that their authors make.
/* global hopc */
/* eslint eqeqeq: off -- it is how a symbol is compared with text */
import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { parse } from "acorn";
import { seededRandom } from "../support/hopstage.mjs";
import { capture, serveStages } from "../support/stage_folder.mjs";

const treeOf = (text) =>
  JSON.stringify(parse(text, { ecmaVersion: "latest" }), (key, value) =>
    ["start", "end", "raw"].includes(key) ? undefined : value,
  );

test("edits by stages in JavaScript", async (t) => {
  const server = await serveStages();
  t.after(server.stop);
  const { define, succeed, post, write } = server;
  const gives = async (name, rows) => {
    for (const [source, expected] of rows) {
      if (expected instanceof RegExp) {
        assert.match((await post(name, source)).text, expected);
      } else {
        const text = await succeed(name, source);
        assert.equal(treeOf(text), treeOf(expected), `${source} gave ${text}`);
      }
    }
  };

  await t.test("a node is removed by null, by an empty array and by remove()", async () => {
    const ways = [
      ({ ast }) =>
        hopc.rewrite(ast, {
          J2SNode: (node) => ((node.id ?? node.fun?.id) == "x" && !node.val?.id ? null : node),
        }),
      ({ ast }) =>
        hopc.rewrite(ast, {
          J2SNode: (node) => ((node.id ?? node.fun?.id) == "x" && !node.val?.id ? [] : node),
        }),
      ({ ast, remove }) =>
        hopc.rewrite(ast, { J2SNode: (node) => void ((node.id ?? node.fun?.id) == "x" && remove(node)) }),
    ];
    for (const way of ways) {
      await gives(define(way), [
        ["a; x; b; (x); x, x;", "a; b;"],
        ["f(a, x, b); [x, a]; (x, a, b);", "f(a, b); [a]; (a, b);"],
        ["let x = 1, b; var c; { const x = 2; }", "let b; var c; {}"],
        ["if (a) x; else b; while (a) x; l: x;", "if (a); else b; while (a); l:;"],
        ["if (a) b; else x;", "if (a) b;"],
        ["for (let x = 0;;) break;", "for (;;) break;"],
        ["function f(a, x) {} function x() {}", "function f(a) {}"],
        ["let [a = x] = b; try {} catch (x) {}", "let [a] = b; try {} catch {}"],
        ["a + x;", /J2SBinary\.rhs cannot be left empty: put another node there.*stage\d+\.js:\d/s],
        ["for (const x of a);", /J2SForIn\.lhs cannot be left empty/],
      ]);
    }
    await gives(
      define(({ ast }) => hopc.rewrite(ast, { J2SBlock: (node) => (node.nodes.length === 1 ? null : node) })),
      [
        [
          "function f() { a; } try { a; } finally { a; b; } { a; }",
          "function f() {} try {} finally { a; b; }",
        ],
        ["a;", /J2SProgram cannot be removed/],
      ],
    );
  });

  await t.test("statements go before and after the statement that a node is in", async () => {
    const name = define(({ ast, insertAfter, insertBefore, statement, statements }) =>
      hopc.rewrite(ast, {
        J2SUnresolvedRef(node) {
          if (node.id != "x") return;
          insertBefore(node, statement(node)`one;`, statements(node)`two;`);
          insertAfter(node, statement(node)`three;`);
        },
        J2SThrow: (node) => statement(node)`fail(${node.expr});`,
      }),
    );
    await gives(name, [
      ["a; f(x); b;", "a; one; two; f(x); three; b;"],
      ["if (a) x; else if (x) b;", "if (a) { one; two; x; three; } else { one; two; if (x) b; three; }"],
      ["while (a) throw x;", "while (a) { one; two; fail(x); three; }"],
      ["l: for (let i = x;;) continue l;", "one; two; l: for (let i = x;;) continue l; three;"],
      ["switch (x) { case 1: x; }", "one; two; switch (x) { case 1: one; two; x; three; } three;"],
      ["f(() => x);", "f(() => { one; two; return x; three; });"],
      [
        "function f() { 'use strict'; let a = x; }",
        "function f() { 'use strict'; one; two; let a = x; three; }",
      ],
      ["function f(a = x) {}", /insertBefore needs a statement, and this J2SUnresolvedRef is in none/],
      ["class A { b = x; }", /insertBefore needs a statement/],
    ]);
  });

  await t.test("an array of nodes takes a node's place, also in Hop's walker", async () => {
    const name = define(({ ast, statement }) => {
      const walker = new hopc.HopcAstWalker({
        J2SFun: (node) => void walker.walk(node.body.nodes),
        J2SDebugger: () => null,
        J2SThrow: (node) => [statement(node)`log();`, node],
        J2SNumber: (node) => [node, { ...node }],
      });
      walker.walk(ast);
    });
    await gives(name, [
      ["if (a) throw b; f(1);", "if (a) { log(); throw b; } f(1, 1);"],
      [
        "function f() { debugger; throw a; debugger; throw b; }",
        "function f() { log(); throw a; log(); throw b; }",
      ],
      ["-(1);", /holds one node: join them/],
    ]);
  });

  await t.test("random removals and insertions do what the same edits to the text do", async () => {
    const name = define(({ ast, insertAfter, insertBefore, remove, statement }) =>
      hopc.rewrite(ast, {
        J2SCall(node) {
          const log = () => statement(node)`log(${-node.args[0].val});`;
          if (/before|both/.test(node.fun.id)) insertBefore(node, log());
          if (/after|both/.test(node.fun.id)) insertAfter(node, log());
          if (/gone/.test(node.fun.id)) remove(node);
          else node.fun.id = "log";
        },
      }),
    );
    const random = seededRandom(16);
    let count = 0;
    const pair = (depth) => {
      const n = ++count;
      if (depth === 0 || random(3) === 0) {
        const [own, other] = [`log(${n});`, `log(${-n});`];
        const kinds = {
          before: other + own,
          after: own + other,
          both: other + own + other,
          gone: "",
          bothgone: other + other,
        };
        const [kind, edited] = Object.entries(kinds)[random(5)];
        return [`${kind}(${n});`, `{${edited}}`];
      }
      const shape = [
        (a, b) => `{ ${a} ${b} }`,
        (a, b) => `if (${n % 2}) ${a} else ${b}`,
        (a) => `for (let i = 0; i < 2; i++) ${a}`,
        (a) => `l${n}: ${a}`,
        (a, b) => `switch (1) { case 1: ${a} default: ${b} }`,
        (a, b) => `try { ${a} } finally { ${b} }`,
      ][random(6)];
      const [a, b] = [pair(depth - 1), pair(depth - 1)];
      return [shape(a[0], b[0]), shape(a[1], b[1])];
    };
    const logOf = (text) => {
      const seen = [];
      runInNewContext(text, { log: (value) => seen.push(value) });
      return seen;
    };
    const pairs = Array.from({ length: 100 }, () => pair(4));
    const [source, expected] = [0, 1].map((side) => pairs.map((each) => each[side]).join("\n"));
    assert.ok(logOf(expected).length > 300);
    assert.deepEqual(logOf(await succeed(name, source)), logOf(expected));
  });

  await t.test("removals and insertions go back to hopc", async () => {
    const name = define(({ ast, insertBefore, statement }) =>
      hopc.rewrite(ast, {
        J2SReturn: (node) => insertBefore(node, statement(node)`leaving();`),
        J2SCall: (node) => (node.fun.field?.val === "log" ? null : node),
      }),
    );
    for (const kind of ["3.3/graph-syntax", "3.7/graph-symbol", "3.7/url-syntax"]) {
      const request = capture(`${kind}/factorial`);
      await succeed(name, request);
      const text = await succeed(`${name}?emit=js`, request);
      assert.match(text, /leaving\(\);\s*return/);
      assert.doesNotMatch(text, /console/);
    }
  });

  await t.test("what is sent grows with the edits, though each is in one long list", async (t) => {
    // Sending the list, or every node's parent, for each edit would take over 30 MB.
    const limited = await serveStages(["--max-reply", "6M"]);
    t.after(limited.stop);
    const name = limited.define(
      ({ ast, expression, freshName, insertBefore, parentOf, remove, statement }) => {
        const sizes = [];
        hopc.rewrite(ast, {
          J2SCall(node) {
            const whole = parentOf(node);
            insertBefore(whole, statement(node)`let ${freshName("t")};`);
            if (node.fun.id == "g") remove(whole);
            assert.equal(parentOf(node.fun), node.fun.id == "g" ? undefined : node);
            sizes.push(process.memoryUsage().arrayBuffers);
            return expression(node)`(0, ${node})`;
          },
        });
        assert.ok(Math.max(...sizes) < 30e6, `${Math.max(...sizes)} bytes`);
      },
    );
    const text = await limited.succeed(name, "f(); g();\n".repeat(1500));
    assert.deepEqual(
      [/let t/g, /f\(\)/g, /g\(\)/g].map((part) => text.match(part)?.length),
      [3000, 1500, undefined],
    );
  });

  await t.test("a removed statement that is put back has a parent, and its names are taken", async () => {
    const name = define(({ ast, freshName, parentOf, program, remove }) => {
      const [first] = program.nodes;
      remove(first);
      assert.equal(parentOf(first.expr), undefined);
      program.nodes.push(first);
      assert.equal(parentOf(parentOf(first.expr)), program);
      program.nodes.push(new ast.J2SStmtExpr(first, { expr: new ast.J2SUnresolvedRef(first, { id: "t" }) }));
      assert.equal(`${freshName("t")}`, "t2");
    });
    await succeed(name, "a;".repeat(100));
  });

  await t.test("a symbol is its text for == and ${}, and || may be written as it is", async () => {
    const name = define(({ ast, options }) =>
      hopc.rewrite(ast, {
        J2SBinary(node) {
          assert.ok(node.op == "*" && `${node.op}` === "*" && { "*": true }[node.op]);
          assert.deepEqual(node.op, { __symbol__: "*" });
          node.op = { __symbol__: "-" };
          assert.ok(node.op == "-" && !(options.op === "x"));
          node.op = "||";
          Object.assign(node, { visited: true, parent: node, _name: 1 });
        },
      }),
    );
    await gives(name, [["a * b;", "a || b;"]]);
  });

  await t.test("a slip is an error that says what to write", { concurrency: 2 }, async (t) => {
    const inHandler = (code) => `rewrite(ast, { J2SBinary(node) { ${code} } });`;
    const slips = [
      [inHandler('node.operator = "+";'), /J2SBinary has no field `operator`: write `op`.*slip\d+\.js:3/s],
      [inHandler("node.left.loc;"), /no field `left`: write `lhs`/],
      [
        "rewrite(ast, { J2SCall: (node) => node.arguments[0] });",
        /J2SCall has no field `arguments`: write `args`/,
      ],
      [inHandler('return { ...node, operator: "+" };'), /no field `operator`: write `op`/],
      [inHandler('node.opp = "+";'), /no field `opp`: write `op`.*input\.js:\d+.*`_opp`/],
      [inHandler("node.expr = node.lhs;"), /no field `expr`; it has .*lhs/],
      [inHandler("return new ast.J2SBinary(node, { left: node });"), /no field `left`: write `lhs`/],
      [inHandler('if (node.op === "*");'), /`op` is a symbol.*write \.op\.__symbol__.*slip\d+\.js:3/s],
      [inHandler('if ("*" !== node.op);'), /`op` is a symbol/],
      [inHandler('switch (node.op) { case "*": }'), /`op` is a symbol/],
      [inHandler('["*", "/"].includes(node.op);'), /`op` is a symbol/],
      [inHandler("node.lhs.id == node.rhs.id;"), /`id` is a symbol/],
      [inHandler('node.type === "BinaryExpression";'), /`type` is a symbol/],
      [inHandler('node.op.__symbol__ === "||";'), /calls the operator `\|\|` "OR"/],
      [inHandler("return false;"), /returned false: return a node.*null to remove it/],
      [
        inHandler("insertBefore(node, node.lhs);"),
        /takes statements, not a J2SUnresolvedRef: write statement/,
      ],
      ["rewrite(ast, { BinaryExpression() {} });", /BinaryExpression would never run.*Write J2SBinary/],
      ["new HopcAstWalker({ CallExpression() {} }).walk(ast);", /Write J2SCall\n/],
      ["new (class extends HopcAstWalker { MemberExpression() {} })().walk(ast);", /Write J2SAccess/],
      ["rewrite(ast, { j2sReturn() {} });", /Write J2SReturn/],
      ["rewrite(ast, { enter() {} });", /Write J2SNode/],
      ["rewrite(ast, { J2SCall: { exit() {} } });", /must be a function: write J2SCall\(node\)/],
      ["rewrite(ast, (node) => {});", /handlers are an object/],
      ["process.exitCode = 1;", /stage-failed.*set process\.exitCode to 1/],
    ];
    const check = async ([code, pattern], index) => {
      const opening =
        'const { HopcAstWalker, rewrite } = require("hopc");\nmodule.exports = ({ ast, insertBefore }) => {';
      write(`slip${index}.js`, `${opening}\n${code}\n};`);
      const { status, text } = await post(`slip${index}`, "f(a * b);");
      assert.match(text, pattern);
      assert.equal(status, 500);
    };
    await Promise.all(slips.map((slip, index) => t.test(slip[0], () => check(slip, index))));
  });

  await t.test("a slip is found in a module, and in one that it imports", async () => {
    write("_is.mjs", 'export const isProduct = (node) =>\r\n\tnode.op === "*";');
    write(
      "imports.mjs",
      'import { isProduct } from "./_is.mjs";\nexport default ({ ast, hopc }) => hopc.rewrite(ast, { J2SBinary: isProduct });',
    );
    assert.match((await post("imports", "a * b;")).text, /`op` is a symbol.*_is\.mjs:2/s);
  });

  await t.test("a failure shows whole logged nodes, and a missing import only its name", async () => {
    const logs = define(({ message, program }) => {
      console.log("first");
      console.log(program);
      message(program.nodes[0]);
      throw new Error("then this");
    });
    const { text } = await post(logs, "function f(a) { return a; }");
    assert.match(text, /first\n.*'J2SProgram'.*'J2SDeclFun'.*\n {2}}\n$/s);
    assert.ok(text.split("\n").length > 60);
    const floods = define(() => {
      for (let line = 1; line <= 1000; line++) console.log(line);
      throw new Error("then this");
    });
    assert.match((await post(floods)).text, /\(600 earlier lines\)\n {2}601\n.* 1000\n$/s);
    for (const [code, pattern] of [
      ['import "no-such-package";', /Cannot find package 'no-such-package'/],
      ['await import("./_none.mjs");', /Cannot find module .*_none\.mjs/],
      ['import { expression } from "hopc";', /are in the stage's argument/],
    ]) {
      write("lacks.mjs", `${code}\nexport default () => {};`);
      const reply = await post("lacks");
      assert.match(reply.text, pattern);
      assert.ok(!reply.text.includes("data:") && reply.text.length < 600, reply.text);
    }
  });
});
