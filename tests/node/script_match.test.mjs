// `match(node, pattern)` in stages in JavaScript.
/* global hopc */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { parse } from "acorn";
import { root, seededRandom } from "../support/hopstage.mjs";
import { capture, serveStages } from "../support/stage_folder.mjs";

test("match", async (t) => {
  const server = await serveStages();
  t.after(server.stop);
  const { define, succeed, post, write } = server;

  await t.test("holes give nodes, arrays and symbols, which templates take", async () => {
    const name = define(({ ast, expression, match }) =>
      hopc.rewrite(ast, {
        J2SNode(node) {
          const found = match(node, "console.$METHOD($_, $FIRST, $$$REST)");
          if (!found) return assert.equal(found, null);
          assert.deepEqual(Object.keys(found).sort(), ["FIRST", "METHOD", "REST"]);
          return expression(node)`log.${found.METHOD}(${found.REST}, ${found.FIRST})`;
        },
      }),
    );
    assert.equal(
      await succeed(name, "console.warn(0, (1), 2, 3);\nconsole.log(0);\n(console) => console.log(0, 1);\n"),
      "log.warn(2, 3, 1);\nconsole.log(0);\n(console) => console.log(0, 1);\n",
    );
  });

  await t.test("hopc's requests match as their source does", async () => {
    const name = define(({ ast, match }) =>
      hopc.rewrite(ast, {
        J2SNode(node) {
          const found = match(node, "$N * $F($N - 1)") ?? match(node, "console.log($$$)");
          if (found) console.log(node.loc, found.N?.loc);
        },
      }),
    );
    const source = readFileSync(join(root, "tests/fixtures/hopc/programs/factorial.js"));
    const expected = await succeed(`${name}?emit=messages&file=factorial.js`, source);
    assert.equal(expected.split("\n").length, 3);
    for (const kind of ["3.7/url-syntax", "3.7/graph-symbol"]) {
      assert.equal(await succeed(`${name}?emit=messages`, capture(`${kind}/factorial`)), expected);
    }
  });

  await t.test("on every node of a library, it finds what acorn's tree has", async () => {
    const source = readFileSync(join(root, "tests/node_modules/acorn/dist/acorn.js"), "utf8");
    const expected = [0, 0];
    const isThis = (node) => node?.object?.type === "ThisExpression" && !node.computed;
    JSON.stringify(parse(source, { ecmaVersion: "latest" }), (_, node) => {
      if (node?.type === "CallExpression" && isThis(node.callee)) expected[0]++;
      if (node?.operator === "===" && typeof node.right.value === "number" && node.right.value === 0)
        expected[1]++;
      return node;
    });
    const name = define(({ ast, match }) => {
      const counts = [0, 0];
      hopc.rewrite(ast, {
        J2SNode(node) {
          if (match(node, "this.$M($$$)")) counts[0]++;
          if (match(node, "$A === 0")) counts[1]++;
        },
      });
      console.log(JSON.stringify(counts));
    });
    assert.ok(expected[0] > 500 && expected[1] > 0);
    assert.deepEqual(JSON.parse(await succeed(`${name}?emit=messages`, source)), expected);
  });

  await t.test("it sees every edit below the node, however that was made", async () => {
    const name = define(({ ast, expression, match }) => {
      let count = 0;
      const ways = [
        (call) => void (call.args = [call.args[0], expression(call)`0`]),
        ({ args }) => void args.push(expression(args[0])`0`),
        ({ args }) => void args.push(new ast.J2SNumber(args[0], { val: 0 })),
      ];
      hopc.rewrite(ast, {
        J2SCall(node) {
          assert.equal(match(node, "f($A + 1, 0)"), null);
          const { op, rhs } = node.args[0];
          ways[count++ % ways.length](node);
          assert.equal(match(node, "f($A + 1, 0)"), null);
          rhs.val = 1;
          assert.equal(match(node, "f($A + 1, 0)"), null);
          op.__symbol__ = "+";
          assert.equal(match(node, "f($A + 1, 0)").A, node.args[0].lhs);
          assert.ok(match({ ...node, args: [] }, "f()"));
        },
        J2SArray(node) {
          node.exprs.push(expression(node)`0`);
          assert.equal(match(node, "[$$$ALL, 0]").ALL.length, 100);
        },
      });
      console.log(count);
    });
    const source = `${"f(a * 2);".repeat(60)} [${"1,".repeat(100)}];`;
    assert.equal(await succeed(`${name}?emit=messages`, source), "60\n");
  });

  await t.test(
    "random sums, simplified from the inside, keep their values and need no second pass",
    async () => {
      const name = define(({ ast, expression, match }) =>
        hopc.rewrite(ast, {
          J2SBinary: (node) =>
            match(node, "$A - $A")
              ? expression(node)`0`
              : (match(node, "$A + 0") ?? match(node, "0 + $A"))?.A,
        }),
      );
      const random = seededRandom(7);
      const sum = (depth) =>
        depth === 0 || random(5) === 0
          ? ["a", "b", "0"][random(3)]
          : `(${sum(depth - 1)} ${"+-"[random(2)]} ${sum(depth - 1)})`;
      const source = `[${Array.from({ length: 200 }, () => sum(4)).join(",\n")}];`;
      const text = await succeed(name, source);
      const valuesOf = (code) => [...runInNewContext(code, { a: 3, b: 50 })];
      assert.deepEqual(valuesOf(text), valuesOf(source));
      assert.ok(text.length < source.length * 0.8);
      assert.equal(await succeed(name, text), text);
    },
  );

  await t.test("names take their new meaning after rename and bindings()", async () => {
    const name = define(({ bindings, match, program, rename, statement }) => {
      const calls = program.nodes.slice(1).map(({ expr }) => expr);
      const count = (pattern) => calls.filter((call) => match(call, pattern)).length;
      assert.deepEqual([count("f()"), count("g()")], [20, 0]);
      rename(program.nodes[0], "g");
      assert.deepEqual([count("f()"), count("g()"), count("Map()")], [0, 20, 20]);
      program.nodes.push(statement(program)`var ${{ __symbol__: "Map" }};`);
      bindings();
      assert.equal(count("Map()"), 0);
    });
    await succeed(name, `function f() {} ${"f(); Map();".repeat(20)}`);
  });

  await t.test("a wrong use is an error at its line", async () => {
    for (const [code, pattern] of [
      ['match(program, "$A +")', /unexpected|expected/i],
      ['match(program, "a(); b();")', /several statements/],
      ['match("$A", program)', /takes a node and a pattern/],
    ]) {
      write("wrong.js", `module.exports = ({ match, program }) => {\n  ${code};\n};`);
      const { text } = await post("wrong");
      assert.match(text, pattern);
      assert.match(text, /wrong\.js:2/);
    }
    write(
      "wrong.js",
      'exports.tree = "hopc";\nmodule.exports = ({ match, program }) => match(program, "$A");',
    );
    assert.match((await post("wrong", capture("3.7/graph-syntax/factorial"))).text, /needs the written tree/);
  });
});
