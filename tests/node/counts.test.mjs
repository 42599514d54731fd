// A stage meets what the programmer wrote and no more, so it counts as acorn does.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import * as acorn from "acorn";
import { captures, filesIn, largeCapture } from "../support/hopstage.mjs";
import { libraries } from "../support/printed_programs.mjs";
import { serveStages } from "../support/stage_folder.mjs";
import { parseGraphRequest } from "../support/wire.mjs";

const server = await serveStages();
after(() => server.stop());

const counter = server.define(({ ast, hopc, report }) => {
  const counts = { J2SIf: 0, J2SCall: 0, J2SFun: 0, J2SAccess: 0, J2SNumber: 0, J2SBinary: 0 };
  hopc.rewrite(ast, Object.fromEntries(Object.keys(counts).map((name) => [name, () => void counts[name]++])));
  report("counts", counts);
});
const countsOf = async (body) => JSON.parse(await server.succeed(`${counter}?emit=counts`, body));

const CLASSES = {
  IfStatement: "J2SIf",
  CallExpression: "J2SCall",
  FunctionDeclaration: "J2SFun",
  FunctionExpression: "J2SFun",
  ArrowFunctionExpression: "J2SFun",
  MemberExpression: "J2SAccess",
  BinaryExpression: "J2SBinary",
  LogicalExpression: "J2SBinary",
};

function acornCounts(source) {
  const counts = { J2SIf: 0, J2SCall: 0, J2SFun: 0, J2SAccess: 0, J2SNumber: 0, J2SBinary: 0 };
  // A shorthand property holds one node twice.
  const nodes = new Set([acorn.parse(source, { ecmaVersion: "latest" })]);
  for (const node of nodes) {
    const name = node.type === "Literal" && typeof node.value === "number" ? "J2SNumber" : CLASSES[node.type];
    if (name) counts[name]++;
    for (const value of Object.values(node)) if (value && typeof value === "object") nodes.add(value);
  }
  return counts;
}

const sourceOf = (request) => Buffer.from(parseGraphRequest(request).source, "latin1").toString();

test("a function with a pattern, a default, async and ++ is one function and one number", async () => {
  const counts = await countsOf("async function f({a}, b = 1) { i++; }\n");
  assert.deepEqual(counts, { J2SIf: 0, J2SCall: 0, J2SFun: 1, J2SAccess: 0, J2SNumber: 1, J2SBinary: 0 });
});

for (const { name, file } of libraries) {
  test(`${name} has acorn's counts, from source`, async () => {
    const source = readFileSync(file, "utf8");
    assert.deepEqual(await countsOf(source), acornCounts(source));
  });

  const request = largeCapture(`${name}.graph-syntax`);
  test(`${name} has acorn's counts, from hopc`, { skip: !request }, async () => {
    const wanted = acornCounts(sourceOf(request));
    for (const form of ["graph-syntax", "graph-symbol", "url-syntax"]) {
      assert.deepEqual(await countsOf(largeCapture(`${name}.${form}`)), wanted, form);
    }
  });
}

test("the forms that hopc rewrites have acorn's counts, from hopc", async () => {
  const folders = ["syntax", "symbol"].map((phase) => join(captures, `../forms/3.7/graph-${phase}`));
  const paths = folders.flatMap((folder) => filesIn(folder, ".request")).filter((path) => !/hop-[a-z]+\.request/.test(path));
  assert.ok(paths.length >= 12);
  for (const path of paths) {
    const request = readFileSync(path);
    assert.deepEqual(await countsOf(request), acornCounts(sourceOf(request)), path);
  }
});
