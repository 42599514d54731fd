// Stages in JavaScript: their forms, and what they can see and do.
/* global hopc */
import assert from "node:assert/strict";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { capture, serveStages } from "../support/stage_folder.mjs";

const NO_EDITS = { new: [], set: [], messages: [] };
const factorial = capture("3.7/graph-syntax/factorial");
const squeezed = (text) => text.replace(/\s+/g, " ").trim();

test("stages in JavaScript", async (t) => {
  const server = await serveStages();
  t.after(server.stop);
  const { define, succeed, post, write } = server;
  const printed = async (stage, body) => squeezed(await succeed(`${define(stage)}?emit=js`, body));
  const said = async (stage, body) => (await succeed(`${define(stage)}?emit=messages`, body)).trimEnd();
  const edits = async (stage, body) => JSON.parse(await succeed(define(stage), body));

  await t.test("every form of script is a stage, also with a byte-order mark and CRLF", async () => {
    const body = "({ ast }) {\n  console.log(typeof hopc.intern(ast).__ast__.loc);\n}\n";
    const forms = {
      "module.mjs": `import hopc from "hopc";\nexport default function ${body}`,
      "module-in-js.js": `import * as hopc from "hopc";\nexport default async function ${body}`,
      "requiring.mjs": `const hopc = require(hop.hopc);\nexport default function ${body}`,
      "common.js": `#!/usr/bin/env node\nconst hopc = require("hopc");\nmodule.exports = function ${body}`,
      "lone.js": `const hopc = require(hop.hopc);\nservice other${body}`,
      "chosen.js": `const hopc = require("hopc");\nservice decoy() {}\nservice chosen ${body}`,
    };
    for (const [file, text] of Object.entries(forms)) {
      write(file, `\ufeff${text.replaceAll("\n", "\r\n")}`);
      assert.equal(await succeed(`${file.split(".")[0]}?emit=messages`), "string\n", file);
    }
  });

  await t.test("the word service is left alone in text and comments", async () => {
    write(
      "words.js",
      '// service no(\nservice words() { console.log("service a()", `service b(${/service c()/}`); }',
    );
    assert.equal(await succeed("words?emit=messages"), "service a() service b(/service c()/\n");
  });

  await t.test("a changed script, or a changed module of one, counts from the next request", async () => {
    mkdirSync(join(server.folder, "lib"));
    write(
      "changing.mjs",
      'import word from "./lib/word.mjs";\nexport default () => console.log(word, require("./_n.json"), process.pid);',
    );
    const seen = [];
    for (const [word, number] of [
      ["a", 1],
      ["b", 1],
      ["b", 2],
    ]) {
      if (number === 1) write("lib/word.mjs", `export default "${word}";`);
      if (word === "a" || number === 2) write("_n.json", String(number));
      seen.push((await succeed("changing?emit=messages")).slice(0, 3));
    }
    assert.deepEqual(seen, ["a 1", "b 1", "b 2"]);
    await succeed("changing");
    assert.equal(
      await succeed("changing?emit=messages"),
      await succeed("changing?emit=messages"),
      "one worker",
    );
    write("changing.mjs", 'export default () => console.log("new");');
    assert.equal(await succeed("changing?emit=messages"), "new\n");
    rmSync(join(server.folder, "changing.mjs"));
    assert.equal((await post("changing")).status, 404);
  });

  await t.test("a user's stage takes a built-in one's place, and is listed", async () => {
    write("stats.js", '// Counts nothing\nmodule.exports = () => console.log("mine");');
    write("_shared.js", "");
    assert.equal(await succeed("stats?emit=messages"), "mine\n");
    const { stages } = await (await fetch(`${server.url}/stages`)).json();
    assert.equal(stages.find(({ name }) => name === "stats").summary, "Counts nothing");
    assert.ok(!stages.some(({ name }) => name.includes("shared")));
    write("stats.mjs", "export default () => {};");
    assert.match((await post("stats")).text, /stats\.js and stats\.mjs both name/);
    for (const file of ["stats.js", "stats.mjs"]) rmSync(join(server.folder, file));
    assert.ok(JSON.parse(await succeed("stats?emit=stats")));
  });

  await t.test("nodes look as they do in Hop, in both releases and dialects", async () => {
    const name = define(({ ast, config, options, release }) => {
      const walker = new hopc.HopcAstWalker();
      const declared = new Set();
      const uses = [];
      walker.J2SDecl = function (node) {
        declared.add(node);
        return this.walk(node);
      };
      walker.J2SRef = (node) => void (node.decl.id.__symbol__ === "n" && uses.push(node));
      walker.walk(hopc.intern(ast));
      assert.ok(uses.every((use) => declared.has(use.decl) && use instanceof ast.J2SExpr));
      assert.equal(JSON.parse(JSON.stringify(uses[0])).decl.__ref__, uses[0].decl.key);
      console.log(
        release,
        uses.length,
        uses[0].__node__,
        uses[0].loc,
        uses[0].decl.id,
        config[":optim"],
        options,
      );
    });
    for (const kind of ["3.3/url", "3.3/graph", "3.7/url", "3.7/graph"]) {
      assert.equal(
        await succeed(`${name};a=%C3%A9?emit=messages`, capture(`${kind}-symbol/factorial`)),
        `${kind.slice(0, 3)} 3 J2SRef factorial.js:84 { __symbol__: 'n' } 0 { a: 'é' }\n`,
      );
    }
  });

  await t.test("reading everything, putting it back, and a trip through JSON are no edits", async () => {
    const name = define(({ ast }) => {
      hopc.rewrite(ast, {
        J2SNode(node) {
          for (const field in node) {
            const value = node[field];
            if (field !== "__node__") node[field] = Array.isArray(value) ? [...value] : value;
          }
        },
      });
      hopc.intern(JSON.stringify(JSON.parse(hopc.extern(ast))));
      return hopc.intern(JSON.parse(hopc.extern(ast, "json")));
    });
    for (const program of [
      "numbers",
      "lone-surrogate",
      "classes",
      "control-characters",
      "infinity",
      "unicode",
    ]) {
      for (const release of ["3.3", "3.7"]) {
        assert.deepEqual(
          JSON.parse(await succeed(name, capture(`${release}/graph-symbol/${program}`))),
          NO_EDITS,
        );
      }
    }
    const url = capture("3.3/url-symbol/factorial");
    assert.equal(await succeed(name, url), await succeed("identity", url));
  });

  await t.test("one change is one edit, however it is made", async () => {
    const expected = { ...NO_EDITS, set: [[27, "op", { sym: "+" }]] };
    const ways = [
      ({ ast }) =>
        hopc.rewrite(ast, { J2SBinary: (node) => void (node.op = node.op.__symbol__.replace("*", "+")) }),
      ({ ast }) =>
        hopc.rewrite(ast, { J2SBinary: ({ op }) => void (op.__symbol__ = op.__symbol__.replace("*", "+")) }),
      ({ ast }) => hopc.intern(JSON.parse(hopc.extern(ast, "json").replace('{"sym":"*"}', '{"sym":"+"}'))),
      ({ ast }) => hopc.intern(hopc.extern(ast).replace('{"__symbol__":"*"}', '{"__symbol__":"+"}')),
    ];
    for (const way of ways) assert.deepEqual(await edits(way, factorial), expected);
  });

  await t.test("every kind of value survives being copied into a new node", async () => {
    const source = String.raw`[1.5, 1e999, 4294967296, 9007199254740993, 12345678901234567890n, "é😀", "\ud83d", "\0", true];`;
    const text = await printed(
      ({ ast }) =>
        hopc.rewrite(ast, { J2SLiteralValue: (node) => new ast[node.__node__](node.loc, { val: node.val }) }),
      source,
    );
    assert.deepEqual([...runInNewContext(text)], [...runInNewContext(source)]);
  });

  await t.test("nodes are made from fields, by position, from plain objects and as copies", async () => {
    const text = await printed(({ ast, program }) => {
      const { loc } = program;
      const string = (text) => new ast.J2SString(loc, undefined, text, false);
      const name = new ast.J2SUnresolvedRef(loc, undefined, false, { __symbol__: "o" });
      const sum = new ast.J2SBinary(program, { op: "+", lhs: string({ __symbol__: "a" }), rhs: string("b") });
      const plain = { __node__: "J2SNumber", loc, val: 1 };
      const items = [sum, { ...sum, op: "-" }];
      const call = new ast.J2SCall(
        loc,
        undefined,
        new ast.J2SAccess(loc, undefined, false, name, string("m")),
        items,
      );
      program.nodes.push(new ast.J2SStmtExpr(loc, new ast.J2SSequence(loc, undefined, [call, plain])));
      hopc.extern(ast);
      plain.val = 2;
      items.push(new ast.J2SNull(loc));
    }, "x;");
    assert.equal(text.replace(/[ ()]/g, ""), 'x;o.m"a"+"b","a"-"b",null,2;');
  });

  await t.test(
    "a handler decides whether children are walked, and its result replaces the node",
    async () => {
      const text = await printed(({ ast }) => {
        const walker = new hopc.HopcAstWalker({
          J2SFun: (node) => node,
          J2SLiteralValue: (node, step) => new ast.J2SNumber(node, { val: node.val + step }),
        });
        return walker.walk(ast, 10);
      }, "f(1, [2], function () { return 3; });");
      assert.equal(text, "f(11, [12], function () { return 3; });");
    },
  );

  await t.test("a shared child is visited once and replaced everywhere", async () => {
    const text = await printed(({ ast, program }) => {
      const sum = program.nodes[0].expr;
      sum.rhs = sum.lhs;
      hopc.extern(ast);
      let visits = 0;
      hopc.rewrite(ast, { J2SUnresolvedRef: (node) => ({ ...node, id: `m${++visits}` }) });
      assert.equal(sum.lhs, sum.rhs);
    }, "n + 1;");
    assert.equal(text, "m1 + m1;");
  });

  await t.test("handlers may add and remove siblings", async () => {
    const text = await printed(({ ast, parentOf }) => {
      const walker = new hopc.HopcAstWalker();
      walker.J2SStmtExpr = (node) => {
        const siblings = parentOf(node).nodes;
        if (node.expr.val === 1) siblings.splice(siblings.indexOf(node), 1);
        else if (node.expr.val === 2) siblings.unshift({ ...node, expr: new ast.J2SNull(node) });
        else if (node.expr.val === 3) siblings.push({ ...node });
        else return { ...node, expr: { ...node.expr, val: 14 } };
      };
      walker.walk(ast);
    }, "{ 1; 3; 2; 4; }");
    assert.equal(text, "{ null; 3; 2; 14; 3; }");
  });

  await t.test("parents stay right through edits", async () => {
    const text = await said(({ ast, parentOf, program }) => {
      const chain = (node) => (node ? [node.__node__, ...chain(parentOf(node))] : []);
      let number;
      hopc.rewrite(ast, { J2SNumber: (node) => void (number = node) });
      const call = parentOf(number);
      call.args[0] = new ast.J2SParen(number, { expr: number });
      console.log(...chain(number).slice(0, 4), chain(number).at(-1), parentOf(program));
      console.log(parentOf(call.args.pop()));
    }, "f(1);");
    assert.equal(text, "J2SNumber J2SParen J2SCall J2SStmtExpr J2SProgram undefined\nundefined");
  });

  await t.test("a parent is one in the tree, not a draft or a node that was replaced", async () => {
    const text = await said(({ ast, expression, parentOf }) => {
      let number;
      hopc.rewrite(ast, { J2SNumber: (node) => void (number = node) });
      const statement = parentOf(parentOf(number));
      new ast.J2SParen(number, { expr: number });
      console.log(parentOf(number).__node__);
      statement.expr = expression(number)`[-${number}]`;
      console.log(parentOf(number).__node__);
      statement.expr = new ast.J2SSequence(number, { exprs: [] });
      statement.expr.exprs.push(number);
      console.log(parentOf(number).__node__);
    }, "f(1);");
    assert.equal(text, "J2SCall\nJ2SUnary\nJ2SSequence");
  });

  await t.test("bindings are the same before and after hopc's symbol stage", async () => {
    const name = define(({ bindings }) => {
      const table = bindings();
      const limits = table.all().find(({ name }) => name === "limits");
      const n = table.lookup("n", limits.reads[0]);
      assert.equal(table.of(n.reads[0]), n);
      assert.equal(table.scopeOf(n.declarations[0]), n.scope);
      console.log(limits.kind, limits.captured, n.kind, n.reads.length, n.writes.length, n.scope.parent.kind);
    });
    for (const anchor of ["syntax", "symbol"]) {
      const text = await succeed(`${name}?emit=messages`, capture(`3.7/graph-${anchor}/factorial`));
      assert.equal(text, "var true parameter 3 0 program\n");
    }
  });

  await t.test("rename reaches new nodes, shows in the script, and refuses a capture", async () => {
    const text = await printed(({ ast, bindings, freshName, program, rename }) => {
      const use = new ast.J2SUnresolvedRef(program, { id: "a" });
      program.nodes.push(new ast.J2SStmtExpr(program, { expr: use }));
      const [declaration] = bindings().of(use).declarations;
      assert.throws(() => rename(use, "b"), { code: "bad-rename" });
      rename(use, freshName("b"));
      assert.deepEqual([use.id, declaration.id], [{ __symbol__: "b2" }, { __symbol__: "b2" }]);
    }, "let a = 1; let b = a;");
    assert.equal(text, "let b2 = 1; let b = b2; b2;");
  });

  await t.test("templates take every filling, and do not capture the program's names", async () => {
    const name = define(({ ast, expression, freshName, program, statements }) => {
      const list = freshName("list");
      hopc.rewrite(ast, {
        J2SBinary: (node) =>
          expression(node)`(${list}.push(${"é\\"}, ${2}, ${true}, ${[node.lhs]}), ${node.rhs})`,
      });
      program.nodes.unshift(...statements(program)`var ${list} = [], x = "\n"; out = ${list};`);
      assert.throws(() => expression(program)`1 +`, /unexpected|expected/i);
      assert.throws(() => expression(program)`f(${1}, "${2}")`, /hole 2 .* not a word of its own/);
      assert.equal(statements(program)("1; 2;").length, 2);
    });
    const sandbox = {};
    runInNewContext(await succeed(name, "var x = 5, list = x + 7;"), sandbox);
    assert.deepEqual([[...sandbox.out], sandbox.x, sandbox.list], [["é\\", 2, true, 5], 5, 7]);
  });

  await t.test("a template that is used often gives what its first use would", async () => {
    const name = define(({ ast, expression, statement, statements, freshName, options, parentOf }) => {
      let uses = 0;
      // A comment makes each text a new template.
      const use = (tag, at, text, ...fillings) =>
        tag(at)({ raw: (options.anew ? `${text} /* ${uses} */` : text).split("@") }, ...fillings);
      const name = freshName("count");
      const wraps = [
        (node) => use(expression, node, "(console.log(@, @, @, 1.5, 2n, /a/g, `a`, null), @)", `at ${uses}`, -uses / 2, uses % 2 > 0, node),
        (node) => use(expression, node, "[...f(() => @), { a: 1 }]?.[0]", node),
        (node) => use(expression, node, "((t) => t)(@)", node),
        (node) => use(expression, node, "f(++@, a.@, @)", name, name, node),
        (node) => use(expression, node, "({ @: @ })", uses % 2 ? "__proto__" : "a", node),
        (node) => use(expression, node, "@", node),
      ];
      for (const wrap of wraps) {
        const wrapped = [];
        hopc.rewrite(ast, { J2SNumber: (node) => (uses++, wrapped.push(node) < 30 ? wrap(node) : node) });
        assert.ok(wrapped.every(parentOf));
      }
      hopc.rewrite(ast, {
        J2SReturn: (node) => (uses++, use(statement, node, "try { @; } finally { @; }", node, uses)),
        J2SIf: (node) => (uses++, use(statements, node, "f(); @;", node)),
      });
    });
    const source = `let console; ${"function f(a) { if (a) return 1; return 2; }\n".repeat(15)}`;
    for (const body of [source, capture("3.7/graph-symbol/factorial"), capture("3.3/graph-syntax/factorial")]) {
      assert.equal(await succeed(`${name}?emit=outline`, body), await succeed(`${name};anew=yes?emit=outline`, body));
    }
  });

  await t.test("messages keep their order, and notes have places", async () => {
    const text = await said(async ({ ast, message, note, placeOf, source }) => {
      message("%d first", 1);
      process.stdout.write("é in ");
      await new Promise((resolve) => setTimeout(resolve, 5));
      console.error("two parts");
      hopc.rewrite(ast, { J2SNumber: (node) => note(node, source.length, placeOf(node).offset) });
    }, "// é\nf(1);");
    assert.equal(text, "1 first\né in two parts\ninput.js:2:3: 10 8");
  });

  await t.test("annotations reach later stages, and reports the client", async () => {
    const first = define(({ ast, annotate }) =>
      hopc.rewrite(ast, { J2SNumber: (node) => annotate(node, "twice", [node.val * 2]) }),
    );
    const second = define(({ ast, annotation, report }) =>
      hopc.rewrite(ast, { J2SNumber: (node) => report("found", { twice: annotation(node, "twice") }) }),
    );
    assert.deepEqual(JSON.parse(await succeed(`${first}+${second}?emit=found`, "21;")), { twice: [42] });
  });

  await t.test("a tree 100,000 deep can be walked, rewritten and built", async () => {
    const text = await said(
      ({ ast, parentOf, program }) => {
        let numbers = 0;
        let depth = 0;
        let first;
        new hopc.HopcAstWalker({ J2SNumber: (node) => void (numbers++, (first ??= node)) }).walk(ast);
        for (let node = first; node !== program; node = parentOf(node)) depth++;
        hopc.rewrite(ast, { J2SBinary: (node) => ({ ...node, op: "-" }) });
        let expr = first;
        for (let level = 0; level < 100000; level++) expr = { __node__: "J2SParen", loc: first.loc, expr };
        program.nodes.push(new ast.J2SStmtExpr(first, { expr }));
        console.log(numbers, depth > 100000);
      },
      `1${"+1".repeat(100000)};`,
    );
    assert.equal(text, "100001 true");
  });

  await t.test("a class from a later hopc has its fields and is walked", async () => {
    const later = factorial.toString("latin1").replaceAll('"J2SNumber"', '"J2SFuture"');
    const text = await said(
      ({ ast }) => hopc.rewrite(ast, { J2SFuture: (node) => console.log(node.val) }),
      later,
    );
    assert.equal(text, "1\n1\n1\n5");
  });

  await t.test("requests at once get their own answers", async () => {
    const name = define(async ({ ast }) => {
      await new Promise((resolve) => setTimeout(resolve, 2));
      hopc.rewrite(ast, { J2SNumber: (node) => void (node.val *= 2) });
    });
    const numbers = Array.from({ length: 40 }, (_, index) => index);
    const replies = await Promise.all(numbers.map((number) => succeed(name, `${number};`)));
    assert.deepEqual(
      replies.map(squeezed),
      numbers.map((number) => `${number * 2};`),
    );
  });

  await server.stop();
  assert.match(server.output(), /stats\.js takes the place of the built-in stage stats/);
});
