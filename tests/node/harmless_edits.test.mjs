// Small programs that a harmless edit could change. Each must do after the stage what it does in Node.
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { setImmediate } from "node:timers/promises";
import vm from "node:vm";
import { harmlessFolder } from "../support/harmless_stages.mjs";
import { Compiler } from "../support/hopc_reader/compiler.mjs";
import { placesIn } from "../support/hopc_reader/nodes.mjs";
import { programs } from "../support/hopstage.mjs";
import { createRealm } from "../support/realm.mjs";
import { capture, serveStages } from "../support/stage_folder.mjs";

const server = await serveStages();
after(() => server.stop());
cpSync(harmlessFolder, server.folder, { recursive: true });
server.write(
  "fold-strings.mjs",
  `export default ({ ast, hopc }) => hopc.rewrite(ast, {
     J2SBinary: (node) => new ast.J2SString(node, { val: node.lhs.val + node.rhs.val }),
   });`,
);

/** What the program passes to `print`, and the name of the error that ends it. */
async function behaviourOf(source) {
  const { context, printed } = createRealm();
  try {
    vm.runInContext(source, context, { timeout: 20000 });
  } catch (error) {
    printed.push(error.name);
  }
  await setImmediate();
  return printed.join(" ");
}

const generator = 'function* generator() { for (;;) { print("next"); yield; } }';

// [stage, source, behaviour]
const cases = [
  ["wrap-values", 'const [x] = ["ok"]; print(x);', "ok"],
  ["wrap-values", "let n = 1; n++; print(n);", "2"],
  ["js2http", "function f({a}, b = a) { return b; } print(f({a: 1}));", "1"],
  ["js2http", "const v = 1; function f({a = v}) { var v = 2; return a; } print(f({}));", "1"],
  ["js2http", "function* g({a}) {} g();", "TypeError"],
  ["js2http", "const {x} = {x: 1}; x = 2;", "TypeError"],
  ["js2http", `${generator} const [a = print("default"), b] = generator();`, "next default next"],
  ["js2http", 'const k = "a", o = {a: 1, c: 2}; const {[k]: b, ...r} = o; print(b + Object.keys(r));', "1c"],
  ["log-entry", "const v = 1; function f(a = v) { var v = 2; return a; } print(f());", "1"],
  ["log-entry", 'function f() { "use strict"; return this; } print(f());', "undefined"],
  ["log-entry", "{ async function g() {} } print(typeof g);", "undefined"],
  ["log-entry", "async function* g() {} g().next().then((step) => print(step.done));", "true"],
  ["wrap-returns", 'async function f() { "use strict"; return this; } f().then(print);', "undefined"],
  ["unparen", "var let = [1]; for ((let)[0] = 4; false;); print(this.let[0]);", "4"],
  ["unparen", "var async; for ((async) of [7]) print(async);", "7"],
  ["unparen", "const o = {t: print}; (o?.t)`x`;", "x"],
  ["unparen", "const o = {t: {}}; (o?.t).x = 1; print(o.t.x);", "1"],
  ["unparen", 'function f() { ("use strict"); return typeof this; } print(f());', "object"],
  ["fold-strings", 'function f() { "use " + "strict"; return typeof this; } print(f());', "object"],
  ["unparen", 'class C { ["constructor"]() { print("method"); } } new C().constructor();', "method"],
  ["identity", 'class C { ["#constructor"]; } print(Object.keys(new C()));', "#constructor"],
  ["trace", "Array.prototype[Symbol.iterator] = function* () { yield 4; }; function f([x] = [1]) { print(x); } f();", "4"],
  ["cover", "with (new Proxy({}, { has: (_, key) => void print(key) })) { Object; }", "Object"],
];

for (const [stage, source, behaviour] of cases) {
  test(`${stage}: ${source}`, async () => {
    assert.equal(await behaviourOf(source), behaviour, "Node");
    const edited = await server.succeed(stage, `${source}\n`);
    assert.equal(await behaviourOf(edited), behaviour, edited.slice(0, 2000));
  });
}

test("each harmless stage does edit", async () => {
  const source = "function f(a) { const b = (a + 1); try { return b; } catch (c) {} }\n";
  const wanted = {
    "wrap-values": /0, a \+ \(0, 1\)/,
    "log-entry": /void 0/,
    "wrap-returns": /=> x\)\(b\)/,
    unparen: /b = a \+ 1/,
    parenthesise: /\(a\) \+ \(1\)/,
    "wrap-statements": /try \{\s*\{\s*return/,
    "rename-locals": /f\(renamed[^]*const renamed[^]*catch \(renamed/,
  };
  for (const [stage, text] of Object.entries(wanted)) assert.match(await server.succeed(stage, source), text);
  const { set } = JSON.parse(await server.succeed("copy-nodes", capture("3.7/graph-syntax/factorial")));
  assert.ok(set.some(([, field, value]) => field === "id" && value.sym === "factorial"));
});

test("wrap-values leaves hopc 3.7 an update that it can compile", async () => {
  const compiler = new Compiler("3.7", "syntax");
  const updates = compiler.captures.find(({ name }) => name.endsWith("/updates.request"));
  const root = compiler.read(updates, await server.succeed("wrap-values", updates.request));
  const nodes = placesIn(root, compiler.classes).map(({ node }) => node);
  assert.ok(nodes.some(({ name }) => name === "Sequence"));
  const steps = nodes.filter(({ name }) => /^(Pre|Post)fix$/.test(name)).map(({ fields }) => fields.rhs.name);
  assert.deepEqual(steps, Array(6).fill("Binary"));
  assert.deepEqual(compiler.faultsIn(root, "graph"), []);
});

test("js2http after symbol prints only the program's accesses", async () => {
  assert.doesNotMatch(readFileSync(join(programs, "factorial.js"), "utf8"), /module/);
  const { set } = JSON.parse(await server.succeed("js2http", capture("3.7/graph-symbol/factorial")));
  const texts = set.filter(([, field]) => field === "val").map(([, , text]) => text);
  assert.deepEqual(texts.filter((text) => text !== "log").sort(), ["console", "limits"]);
});

test("a body's var is not the parameter that a default sees", async () => {
  const source = "function f(x, peek = () => x) { var x = 2; }\n";
  const lister = server.define(({ bindings, report }) => {
    const named = bindings().all().filter(({ name }) => name === "x");
    report("kinds", named.map(({ kind, reads }) => `${kind} ${reads.length}`).sort());
  });
  assert.deepEqual(JSON.parse(await server.succeed(`${lister}?emit=kinds`, source)), ["parameter 1", "var 0"]);
  const page = await server.succeed("highlight;fragment=true?emit=html", source);
  assert.equal(new Set(page.match(/ id="f\.x[^"]*"/g)).size, 2, page);
});
