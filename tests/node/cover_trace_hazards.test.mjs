// Small programs that a careless instrumenter changes. Each must print what Node prints for it.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../support/hopstage.mjs";
import { runIn, writeTraced } from "../support/traced_programs.mjs";

// Each is a function's body, and what it returns is printed.
const hazards = {
  "inferred names": `
    var plain, wrapped, __proto__, o = {};
    [plain = function () {}, (wrapped) = function () {}, o.p = () => {}, __proto__ = class {}] = [];
    class Fields { a = () => {}; #b = class {}; 1 = () => {}; b() { return this.#b; } }
    function given(f = () => {}, { g = function* () {} } = {}) { return [f, g]; }
    const fields = new Fields();
    return [plain, wrapped, o.p, __proto__, fields.a, fields.b(), fields[1], ...given()].map((f) => f.name);`,
  "the scope of parameters": `
    const v = 1;
    function f({ a = v }, b = () => v, ...[c]) { var v = 2; return [a, b(), c, v]; }
    function* g({ a }) {}
    try { g(); } catch (error) { return [f({}), f.length, error.name]; }`,
  "a parameter named arguments": `
    function f({ a }, arguments) { return a; }
    function g({ a }) { function arguments() {} return a; }
    return [Reflect.apply(f, null, [{ a: 1 }, null]), Reflect.apply(g, null, [{ a: 2 }])];`,
  "declarations of functions": `
    function twice() { return 1; } var twice; function twice() { return 2; }
    l: function labelled() {}
    if (true) function chosen() {}
    { async function hidden() {} function shown() {} }
    return [twice(), labelled.name, typeof chosen, typeof hidden, typeof shown];`,
  "a computed constructor": `
    class A { ["constructor"]() {} }
    class B extends A { ["constructor"]() { return 1; } }
    return [new B().constructor(), A.prototype.constructor.call(null)];`,
  "a local eval in parentheses": `
    function f(eval, hidden) { return (eval)("hidden"); }
    return f(eval, 1);`,
  "an eval with a spread": `
    const hidden = 1;
    return [eval(...[], "typeof hidden"), eval(...["typeof hidden"])];`,
  "optional chains and tags": `
    const o = { t() { return this === o; }, u: () => o }, none = null;
    return [(o?.u().t)\`\`, (o?.u().t)(), (o?.u().t)?.(), none?.u().t(), delete none?.u().t, o.u()?.t()];`,
  "the object of a with": `
    const asked = [];
    const all = new Proxy({}, {
      has: (_, name) => asked.push(name),
      get: (_, name) => (typeof name === "string" ? () => function () { "use strict"; return typeof this; } : undefined),
    });
    function f() { with (all) { with (a) if (b) return [c()(), (() => d()())()]; } }
    return [f(), asked];`,
  "the text of a function that has a with": `
    function f(o) { with (o) { if (a) return a; } }
    return Function("return " + f)()({ a: 1 });`,
  "a changed iterator of arrays": `
    const original = Array.prototype[Symbol.iterator];
    Array.prototype[Symbol.iterator] = function* () { yield String({}); };
    const found = ((...all) => all)(0, ..."ab", ...[1]);
    Array.prototype[Symbol.iterator] = original;
    return found;`,
};

const source = Object.entries(hazards)
  .map(([name, body]) => `console.log(${JSON.stringify(name)}, JSON.stringify((function () {${body}\n})()));`)
  .join("\n");

for (const pipeline of ["cover", "trace", "trace;trust=f", "cover+trace", "trace+cover"]) {
  test(`${pipeline} changes none of the hazardous programs`, () => {
    const folder = scratchFolder();
    writeFileSync(join(folder, "plain.js"), source);
    writeTraced(folder, "main.js", source, pipeline);
    const [expected, found] = ["plain.js", "main.js"].map((name) => runIn(folder, name));
    assert.equal(expected.status, 0, expected.stderr);
    assert.deepEqual([found.stderr, ...found.stdout.split("\n")], ["", ...expected.stdout.split("\n")]);
  });
}
