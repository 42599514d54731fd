import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { captures, filesIn, largeCapture, run } from "../support/hopstage.mjs";
import { Graph, parseGraphRequest } from "../support/wire.mjs";
import { capture } from "../support/stage_folder.mjs";

const answer = (pipeline, input, emit, tree = "") => run(pipeline, "-", { input, emit, args: ["--tree", tree], encoding: "latin1" });

function nameOf(graph, node) {
  if (/^J2S(Super|This)$/.test(node.name)) return node.name.slice(3).toLowerCase();
  if (/^J2S(Unresolved|Global|With)Ref$/.test(node.name)) return node.fields.id.sym;
  return /^J2S(Ref|LetRef|Aref)$/.test(node.name) ? graph.at(node.fields.decl).fields.id.sym : "???";
}

/** For each written access that can take a print: the node and field that must hold it, and its text. */
function expectedPrints(graph, isLater) {
  const isLink = (node) => node.name === "J2SUnary" && node.fields.op.sym === "?.";
  const mayBeCutShort = (start) => {
    let node = start;
    while (node.name === "J2SAccess" || node.name === "J2SCall") {
      node = graph.at(node.fields.obj ?? node.fields.fun);
    }
    return isLink(node);
  };
  const tree = graph.tree();
  // hopc makes up accesses for patterns and its own export, and copies the target of an update.
  const copies = new Set(tree.filter(({ name }) => /^J2S(Pre|Post)fix$/.test(name)).flatMap((update) => {
    const copy = graph.at(graph.at(update.fields.rhs).fields.lhs);
    return copy === graph.at(update.fields.lhs) ? [] : [copy];
  }));
  const inWith = new Set(tree.filter(({ name }) => name === "J2SWith").flatMap((node) => graph.tree(node)));
  const isWritten = (access) => {
    const object = graph.at(access.fields.obj);
    return ".[?".includes(graph.request.source[access.fields.loc.at]) && !copies.has(access) &&
      !nameOf(graph, object).startsWith("%") && object.name !== "J2SDConsumer";
  };
  const accesses = tree.filter((node) => node.name === "J2SAccess" && !inWith.has(node) && (isLater || isWritten(node)));
  return accesses.flatMap((access) => {
    const link = graph.at(access.fields.obj);
    const [holder, field] = isLink(link) ? [link, "expr"] : [access, "obj"];
    const object = graph.at(holder.fields[field]);
    const text = nameOf(graph, object).replace(/^%.*/, "???");
    return text === "super" || mayBeCutShort(object) ? [] : [{ holder, field, object, text }];
  });
}

function checkGraphRequest(name, bytes) {
  assert.equal(answer("identity", bytes), '{"new":[],"set":[],"messages":[]}', name);

  const graph = new Graph(parseGraphRequest(bytes));
  const prints = expectedPrints(graph, name.includes("optimised"));
  const reply = JSON.parse(answer("js2http", bytes));
  graph.apply(reply);
  assert.equal(reply.new.filter((made) => made === "J2SCall").length, prints.length, name);
  for (const { holder, field, object, text } of prints) {
    const sequence = graph.at(graph.at(holder.fields[field]).fields.expr);
    const [call, last] = sequence.fields.exprs.map((item) => graph.at(item));
    const callee = graph.at(call.fields.fun);
    assert.equal(last, object, name);
    assert.deepEqual(
      [nameOf(graph, graph.at(callee.fields.obj)), graph.at(callee.fields.field).fields.val],
      ["console", "log"],
    );
    assert.equal(graph.at(call.fields.args[0]).fields.val, text, name);
  }
  assert.ok(!graph.tree().some((node) => node.name === "J2SBinary" && node.fields.op.sym === "*"), name);
  // The server verifies every field of a JSON form.
  assert.equal(answer("identity", graph.toJsonForm(), "messages"), "", name);
}

for (const folder of ["3.3/graph-syntax", "3.3/graph-symbol", "3.7/graph-syntax", "3.7/graph-symbol", "3.7/graph-optimised"]) {
  test(`identity makes no edits, and js2http the right ones, in ${folder}`, () => {
    const paths = filesIn(join(captures, folder), ".request");
    assert.ok(paths.length >= 16);
    for (const path of paths) checkGraphRequest(relative(captures, path), readFileSync(path));
  });
}

test("the same holds for three real libraries", { skip: !largeCapture("underscore.graph-syntax") }, () => {
  for (const library of ["acorn", "lodash", "underscore"]) {
    for (const name of [`${library}.graph-syntax`, `${library}.graph-symbol`]) {
      checkGraphRequest(name, largeCapture(name));
    }
  }
});

test("a future hopc's class and field pass through, and are walked as its table says", () => {
  const request = parseGraphRequest(capture("3.7/graph-syntax/factorial"));
  const { nodes, classes } = request.graph;
  const field = (name, info) => ({ name, type: "obj", default: false, info });
  const fields = [field("guard", ["ast"]), field("twin", [])];
  const future = classes.push({ name: "J2SGuardedNop", super: "J2SNop", fields }) - 1;
  const product = nodes.find((row) => row[5]?.sym === "*");
  const [walked, unwalked] = [nodes.push([...product]) - 1, nodes.push([...product]) - 1];
  nodes[0][2].push({ node: nodes.push([future, { at: 0 }, { node: walked }, { node: unwalked }]) - 1 });

  const { set } = JSON.parse(answer("js2http", JSON.stringify(request)));
  const changed = set.filter(([, name]) => name === "op").map(([row]) => row);
  assert.deepEqual(changed, [nodes.indexOf(product), walked]);
  const form = answer("identity", JSON.stringify(request), "json");
  assert.match(answer("identity", form, "outline"), /J2SGuardedNop @0 twin=\^3\n +guard: J2SBinary/);
});

test("a table cannot hide a child that stages know from the check for cycles", () => {
  const request = parseGraphRequest(capture("3.7/graph-syntax/factorial"));
  request.graph.classes.find(({ name }) => name === "J2SParen").fields[0].info = [];
  assert.throws(() => answer("cover", JSON.stringify(request)), /bad-class-table.*J2SParen\.expr/);
});

test("emit=json is strict UTF-8 JSON that gives the same graph again", () => {
  const names = ["control-characters", "lone-surrogate", "bigint-literal", "numbers", "classes", "imports"];
  for (const name of names) {
    const bytes = capture(`3.7/graph-symbol/${name}`);
    for (const tree of ["written", "hopc"]) {
      const form = Buffer.from(answer("identity", bytes, "json", tree), "latin1");
      assert.equal(JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(form)).hopstage, 1);
      assert.equal(answer("identity", form, "outline", tree), answer("identity", bytes, "outline", tree), name);
      // Reading closes the gaps that lifting leaves between ids.
      const dense = tree === "hopc" ? form : Buffer.from(answer("identity", form), "latin1");
      assert.equal(answer("identity", dense, "", tree), dense.toString("latin1"), name);
    }
  }
});

test("Graphviz draws emit=dot, and users' text stays text", () => {
  const dot = answer("identity", capture("3.7/graph-syntax/strings"), "dot", "hopc");
  const { stdout, stderr } = spawnSync("dot", ["-Tsvg"], { input: dot, encoding: "utf8" });
  assert.equal(stderr, "");
  assert.match(stdout, /&lt;\/script&gt;&lt;!/);
  assert.equal(stdout.split('class="node"').length - 1, parseGraphRequest(capture("3.7/graph-syntax/strings")).graph.nodes.length);
});

test("stats counts what an independent reader counts", () => {
  const bytes = capture("3.7/graph-syntax/factorial");
  const counts = {};
  // The written tree has neither a function's `this` nor a call's receiver.
  const graph = new Graph(parseGraphRequest(bytes));
  const hopcsOwn = new Set(graph.nodes.flatMap(({ fields }) => [fields.thisp, fields.thisargs].flat().map((held) => graph.at(held))));
  for (const { name } of graph.nodes.filter((node) => !hopcsOwn.has(node))) counts[name] = (counts[name] ?? 0) + 1;
  const expected = { file: "factorial.js", nodes: 37, depth: 9, functions: 1, declarations: 3, uses: 7 };
  assert.deepEqual(JSON.parse(answer("stats", bytes, "stats")), { ...expected, classes: counts });
  assert.deepEqual(JSON.parse(answer("stats", bytes)).messages, [
    "factorial.js: nodes 37, depth 9, functions 1, declarations 3, uses 7",
  ]);
});
