// hopc checks nothing in a reply. So a reply must hold only the shapes that hopc itself makes.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { harmlessFolder, harmlessStages } from "../support/harmless_stages.mjs";
import { Compiler } from "../support/hopc_reader/compiler.mjs";
import { POSITION, placesIn } from "../support/hopc_reader/nodes.mjs";
import { labelOf } from "../support/hopc_reader/vocabulary.mjs";
import { serve } from "../support/hopstage.mjs";
import { ask } from "../support/http_client.mjs";

const server = await serve(["--stages", harmlessFolder]);
after(() => server.stop());

const compilers = new Map();
for (const release of ["3.7", "3.3"]) {
  for (const phase of ["syntax", "symbol"]) compilers.set(`${release} after ${phase}`, new Compiler(release, phase));
}

const unedited = new Map();

/** Undefined if there is no edited program to check. */
async function faultsAfter(stage, compiler, capture) {
  const { status, body } = await ask(server, `/hop/${stage}`, { body: capture.request });
  const reply = body.toString("latin1");
  // A copy of a form is a new one, and hopc cannot compile every new form.
  if (stage === "copy-nodes" && reply.startsWith("error[not-for-hopc]")) return undefined;
  if (status !== 200) return [reply];
  // Many stages find nothing to edit in a small program.
  if (stage === "identity") unedited.set(capture, reply);
  else if (reply === unedited.get(capture)) return undefined;
  return compiler.faultsIn(compiler.read(capture, reply), capture.dialect);
}

for (const [position, compiler] of compilers) {
  const instrumenters = position.endsWith("syntax") ? ["cover", "trace"] : [];
  for (const stage of ["identity", "js2http", ...instrumenters, ...harmlessStages]) {
    test(`${stage} answers ${position} in hopc's own shapes`, async () => {
      const faults = [];
      let checked = 0;
      // In the URL dialect, each of trace's replies is megabytes of the same runtime.
      const isTried = ({ dialect }, index) => stage !== "trace" || dialect === "graph" || index % 8 === 0;
      for (const capture of compiler.captures.filter(isTried)) {
        const found = await faultsAfter(stage, compiler, capture);
        if (found) checked++;
        for (const fault of found ?? []) faults.push(`${capture.name}: ${fault}`);
      }
      assert.deepEqual(faults, []);
      assert.ok(checked >= 5, `only ${checked} replies were checked`);
    });
  }
}

const make = (name, fields) => ({ name, fields: { loc: POSITION, ...fields } });
const number = (val) => make("Number", { val });
const wrapped = (node) => make("Paren", { expr: make("Sequence", { exprs: [number(0), node] }) });
const statement = () => make("StmtExpr", { expr: number(0) });

// Each spoils the first node of a kind, in a capture of 3.7, as a stage that met hopc's forms would.
const spoilers = [
  ["syntax/updates", "Postfix", (node) => (node.rhs = wrapped(node.rhs)), /Postfix.rhs holds Paren/],
  ["syntax/updates", "Binary(++)", (node) => (node.rhs = wrapped(node.rhs)), /\(\+\+\).rhs holds Paren/],
  ["syntax/updates", "Binary(++)", (node) => (node.lhs = make("UnresolvedRef", { id: { sym: "z" } })), /targets differ/],
  ["syntax/updates", "Number", (node) => (node.val = { kind: "u32", val: 1 }), /val holds u32/],
  ["syntax/updates", "Number", (node) => delete node.val, /val holds nothing/],
  ["syntax/updates", "AssigOp", (node) => (node.op = "*"), /op holds string/],
  ["syntax/updates", "AssigOp", (node) => (node.lhs = number(1)), /Assig.lhs holds Number/],
  ["syntax/updates", "Array", (node) => node.exprs.pop(), /another len/],
  ["syntax/updates", "Return", (node) => (node.expr = make("NewTarget", {})), /no class J2SNewTarget/],
  ["syntax/exceptions", "Try", (node) => (node.catch = false), /Try.catch holds false/],
  ["syntax/pattern-defaults", "Access(%)", (node) => (node.obj = wrapped(node.obj)), /holds a list with Ref\(%\)/],
  ["syntax/pattern-defaults", "Binary(OR*)", (node) => (node.rhs = wrapped(node.rhs)), /path differs/],
  ["syntax/destructuring", "DConsumer", ({ expr }) => (expr.fields.field = number(9)), /path differs from its aref/],
  ["syntax/default-rest-spread", "Assig", (node) => (node.rhs = wrapped(node.rhs)), /default differs/],
  ["syntax/default-rest-spread", "Fun", (node) => node.body.fields.nodes.unshift(statement()), /not set before/],
  ["syntax/async", "Fun", (node) => node.body.fields.nodes.unshift(statement()), /code outside its generator/],
  ["syntax/async", "Return", (node) => (node.expr = wrapped(node.expr)), /holds a list with Call\(js-spawn\)/],
  ["syntax/generators", "Fun", (node) => (node.generator = false), /outside any generator/],
  ["syntax/optional-chain", "Unary(?.)", (_, { node, parent, field }) => (parent.node.fields[field] = wrapped(node)), /Unary\(\?\.\)/],
  ["symbol/factorial", "Fun", (node) => (node.params = []), /use of n is out of/],
  ["symbol/factorial", "Block", (node) => node.nodes.push(make("VarDecls", { decls: [] })), /VarDecls.decls holds an empty list/],
];

test("the reader finds each kind of bad shape", () => {
  for (const [name, label, spoil, wanted] of spoilers) {
    const compiler = compilers.get(`3.7 after ${name.split("/")[0]}`);
    const capture = compiler.captures.find((each) => each.name.endsWith(`graph-${name}.request`));
    const root = compiler.read(capture, '{"new":[],"set":[]}');
    const place = placesIn(root, compiler.classes).find(({ node }) => labelOf(node) === label);
    spoil(place.node.fields, place);
    assert.throws(() => {
      const faults = compiler.faultsIn(root, "graph");
      if (faults.length > 0) throw new Error(faults.join("\n"));
    }, wanted, `${name}: ${spoil}`);
  }
});

test("the reader finds a wrapped update in a reply of either dialect", () => {
  const compiler = compilers.get("3.7 after syntax");
  const [graph, url] = compiler.captures.filter(({ name }) => name.endsWith("/loops.request"));
  const { classes, nodes } = graph.sent.graph;
  const update = nodes.findIndex(([index]) => classes[index].name === "J2SPostfix");
  const set = [[nodes.length, "loc", { at: 0 }], [nodes.length, "val", 1], [update, "rhs", { node: nodes.length }]];
  const edits = JSON.stringify({ new: ["J2SNumber"], set, messages: [] });
  const tree = JSON.stringify(JSON.parse(url.accepted), (_, value) =>
    value?.__node__ === "J2SPostfix" ? { ...value, rhs: value.rhs.rhs } : value,
  );
  for (const [capture, reply] of [[graph, edits], [url, tree]]) {
    assert.deepEqual(compiler.faultsIn(compiler.read(capture, reply), capture.dialect), ["Postfix.rhs holds Number"]);
  }
});
