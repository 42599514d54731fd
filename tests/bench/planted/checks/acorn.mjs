import { refuses, same } from "../expect.cjs";
import { parse } from "./package/dist/acorn.mjs";

const read = (source, options) => parse(source, { ecmaVersion: 2022, ...options });

function expressions() {
  for (const source of ["a + b * -c", "x ? y.z[0] : f(1, ...r)", "n ??= 0x1f >> 2", "`a${b}\\n`", "/a+[b-d]/g", "new A(b)?.c"]) same(read(source));
}

function statements() {
  for (const source of ["if (a) b; else { c }", "for (let i = 0; i < 9; i++) continue", "try { a } catch (e) { throw e }", "switch (a) { case 1: break }"]) same(read(source));
}

function declarations() {
  for (const source of ["const { a, b: [c = 1] } = d", "async function* f(a) { yield await a }", "class A extends B { #x = 1; get y() {} }", "(a, b) => ({ a })"]) same(read(source));
}

function modules() {
  same(read("import a, { b as c } from 'd'; export default 1.5e3", { sourceType: "module" }));
  same(read("/* one */ a // two\nb", { locations: true }));
}

function errors() {
  for (const source of ["let a; let a", "1 = 2", "'open", "break"]) refuses(() => read(source));
}

for (const check of [expressions, statements, declarations, modules, errors]) check();
