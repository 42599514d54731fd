// A traced program behaves as the untraced one does.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { captures, programs, root, run, scratchFolder } from "../support/hopstage.mjs";
import { captureCases, misbehaving, sourceCases } from "../support/printed_programs.mjs";
import { equations, runIn, traced, view, writeTraced } from "../support/traced_programs.mjs";
import { Graph, parseGraphRequest, parseStrict } from "../support/wire.mjs";

function untraced(source) {
  const folder = scratchFolder();
  writeFileSync(join(folder, "main.js"), source);
  return runIn(folder, "main.js");
}

/** The cases that do not print their `.out` when traced. Each leaves a sound, complete trace. */
function wrongWhenTraced(cases) {
  const folder = scratchFolder();
  writeTraced(folder, "geometry.mjs", readFileSync(join(programs, "geometry.mjs")));
  return cases.filter(({ input, name }) => {
    const file = /^(geometry|imports)$/.test(name) ? "case.mjs" : "case.js";
    writeFileSync(join(folder, file), run("trace", input, { emit: "js" }));
    const { stdout } = runIn(folder, file, { env: { HOPSTAGE_TRACE: "case.hat" } });
    assert.deepEqual(view("check", join(folder, "case.hat")).notices, [], input);
    return stdout !== readFileSync(join(programs, `${name}.out`), "utf8");
  });
}

test("every shared program prints its .out, from source", () => {
  assert.deepEqual(wrongWhenTraced(sourceCases()), []);
});

test("every graph capture prints its .out, unless it does not without tracing", () => {
  const cases = captureCases(["syntax"]).filter(({ input }) => input.includes("graph-syntax"));
  const wrong = wrongWhenTraced(cases);
  const already = Object.keys(misbehaving("identity", wrong));
  assert.deepEqual(wrong.map(({ input }) => relative(captures, input)), already);
  assert.ok(cases.length > 90);
});

for (const pipeline of ["trace", "trace;detail=calls", "trace;trust=note|five|tick|guarded|Base", "trace;trust=*", "cover+trace", "trace+cover"]) {
  test(`${pipeline} keeps evaluation order, this, names, outcomes and the order of promises`, () => {
    const source = readFileSync(join(root, "tests/fixtures/traced/awkward.cjs"), "utf8");
    const expected = untraced(source).stdout;
    const result = traced(source, { pipeline });
    assert.match(expected, /^promises /m);
    assert.equal(result.stdout, expected, result.stderr);
    assert.deepEqual(view("check", result.file).notices, []);
  });
}

for (const pipeline of ["trace", "trace;detail=calls", "trace;start=paused", "cover+trace"]) {
  test(`${pipeline} keeps the meaning of outer variables, private fields and rejections`, () => {
    const source = readFileSync(join(root, "tests/fixtures/traced/state.cjs"), "utf8");
    const expected = untraced(source).stdout;
    const result = traced(source, { pipeline });
    assert.match(expected, /^unhandled 3$[^]*^promises /m);
    assert.equal(result.stdout, expected, result.stderr);
    assert.equal(view("stack", result.file).reason, "finished");
  });
}

test("what is not iterable is still named in the error, and what is gets the same steps", () => {
  const source = `const steps = [], odd = Function("steps", \`return new Proxy({ *[Symbol.iterator]() {
      try { steps.push("first"); yield 1; } finally { steps.push("closed"); } } }, {})\`)(steps);
    function each(box) { for (const item of box.items) return item; }
    function all(items) { return [...items]; }
    for (const items of [undefined, 5, {}, "a", odd, odd[Symbol.iterator]()]) {
      for (const use of [() => each({ items }), () => all(items)]) {
        try { console.log(use(), steps.length); } catch (error) { console.log(error.name, error.message.split(" (")[0]); }
      }
    }`;
  const { stdout } = untraced(source);
  assert.match(stdout, /^TypeError box.items is not iterable$[^]*^1 2$/m);
  assert.equal(traced(source).stdout, stdout);
});

test("tracing runs no getter, toString or proxy trap", () => {
  const { stdout, file } = traced(`
    var ran = [];
    function spy(name) { return function () { ran.push(name); return name; }; }
    var traps = new Proxy({}, { get: (_, trap) => void ran.push(trap) });
    class Sly { get hidden() { ran.push("class getter"); } static get name() { ran.push("name"); } }
    class Lying extends Map { get size() { ran.push("size"); } entries() { ran.push("entries"); } }
    var failure = Object.defineProperty(new Error(), "message", { get: spy("message") });
    var revoked = Proxy.revocable([], {});
    revoked.revoke();
    var sly = [
      { get a() { ran.push("getter"); }, toString: spy("toString"), valueOf: spy("valueOf"),
        toJSON: spy("toJSON"), [Symbol.toPrimitive]: spy("toPrimitive") },
      Object.defineProperty([1], 0, { get: spy("element") }),
      { get constructor() { ran.push("constructor"); }, get then() { ran.push("then"); } },
      new Sly(), Sly, new Lying([[1, 2]]), failure, Object.create(Map.prototype), revoked.proxy,
      new Proxy({}, traps), new Proxy(function () {}, traps), Object.create(new Proxy({}, traps)),
    ];
    Error.prepareStackTrace = spy("stack");
    function pass(value) { return value; }
    function fail(value) { throw value; }
    for (var value of sly) { pass(value); pass([value]); try { fail(value); } catch (e) {} }
    console.log(JSON.stringify(ran));`);
  assert.equal(stdout, "[]\n");
  const shown = equations(file, "pass").join("\n");
  assert.match(shown, /pass\(\{a: <getter>, toString: /);
  assert.match(shown, /pass\(Lying \{1 => 2\}\)/);
  assert.match(shown, /pass\(Proxy#\d+\)/);
});

test("a program that replaces builtins with traced functions does not reach the recorder", () => {
  const source = `
    var count = 0;
    function watch(holder, name) {
      var original = holder[name];
      holder[name] = function () { count++; return original.apply(this, arguments); };
    }
    [[Array.prototype, "push"], [Map.prototype, "get"], [Map.prototype, "set"], [WeakMap.prototype, "get"],
     [String.prototype, "charCodeAt"], [String.prototype, "slice"], [Object, "keys"],
     [Object, "getOwnPropertyDescriptor"], [require("fs"), "writeSync"]].forEach((pair) => watch(pair[0], pair[1]));
    function pass(value) { return value; }
    pass({ text: "new", list: [1.5], map: new Map(), pass });
    process.exitCode = count;`;
  const { status, file } = traced(source);
  assert.equal(status, untraced(source).status);
  assert.equal(equations(file, "pass").length, 1);
});

test("an ES module still finds the named exports of a traced CommonJS module", () => {
  const modules = {
    "a.js": `exports.a = f(1); module.exports.b = [2]; function f(x) { return x; }
      Object.defineProperty(exports, "c", { value: f(3) });`,
    "b.js": `const d = 4; function e() {} module.exports = { d, e };`,
    "c.js": `module.exports = require("./b.js");`,
    "d.js": `var __exportStar = (from, to) => Object.assign(to, from), a = require("./a.js");
      __exportStar(require("./c.js"), exports);
      Object.defineProperty(exports, "g", { enumerable: true, get: function () { return a.a; } });`,
    "e.js": `var _a = require("./a.js");
      Object.keys(_a).forEach(function (key) {
        if (key === "default" || key === "__esModule") return;
        exports[key] = _a[key];
      });`,
  };
  const names = Object.keys(modules);
  const [before, after] = ["identity", "trace"].map((pipeline) => {
    const folder = scratchFolder();
    for (const name of names) writeTraced(folder, name, modules[name], pipeline);
    writeFileSync(join(folder, "main.mjs"), `for (const name of ${JSON.stringify(names)})
      console.log(Object.keys(await import("./" + name)).filter((key) => key.length === 1).join());`);
    return runIn(folder, "main.mjs").stdout;
  });
  assert.equal(before, "a,b,c\nd,e\nd,e\nd,e,g\na,b,c\n");
  assert.equal(after, before);
});

for (const detail of ["objects", "calls"]) {
  test(`acorn, traced at detail=${detail}, parses underscore to the same tree`, () => {
    const folder = scratchFolder();
    const acorn = join(root, "tests/node_modules/acorn7/dist/acorn.js");
    writeTraced(folder, "acorn.js", readFileSync(acorn), `trace;detail=${detail}`);
    writeFileSync(join(folder, "main.js"), `
      const text = require("fs").readFileSync(${JSON.stringify(join(root, "tests/node_modules/underscore/underscore.js"))}, "utf8");
      const [a, b] = ["./acorn.js", ${JSON.stringify(acorn)}].map((file) => JSON.stringify(require(file).parse(text)));
      console.log(a === b, a.length > 100000);`);
    assert.equal(runIn(folder, "main.js").stdout, "true true\n");
    assert.ok(view("check", join(folder, "acorn.hat")).calls > 100000);
  });
}

test("a tree from after `symbol` is refused, with the driver line to use", () => {
  assert.throws(() => run("trace", join(captures, "3.7/graph-symbol/factorial.request")), /syntax,/);
});

test("for hopc, an escape to Scheme stays a call's callee", () => {
  const file = join(captures, "../forms/3.7/graph-syntax/hop-escapes.request");
  const graph = new Graph(parseGraphRequest(readFileSync(file))).apply(parseStrict(Buffer.from(run("trace", file))));
  const holders = graph.tree().flatMap(({ name, fields }) =>
    Object.keys(fields).filter((key) => graph.at(fields[key])?.name === "J2SHopRef").map((key) => `${name}.${key}`));
  assert.deepEqual(holders, ["J2SCall.fun"]);
});

test("a cap that is not a size is refused", () => {
  for (const cap of ["lots", "-1", "0", "5000", "1x"]) {
    assert.throws(() => run(`trace;cap=${cap}`, join(programs, "factorial.js")), /megabytes/);
  }
});
