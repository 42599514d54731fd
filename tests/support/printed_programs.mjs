// Runs what hopstage prints, for the tests of the printer and of stages that keep behaviour.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { captures, filesIn, programs, root, run, scratchFolder } from "./hopstage.mjs";

const driver = `
  import { format } from "node:util";
  const outputs = [];
  for (const url of JSON.parse(process.argv[1])) {
    let output = "";
    console.log = (...values) => void (output += format(...values) + "\\n");
    await import(url).catch((error) => console.log("uncaught", String(error)));
    await new Promise(setImmediate);
    outputs.push(output);
  }
  process.stdout.write(JSON.stringify(outputs));`;

/** What each file logs. One Node process loads them in turn, as starting hundreds is slow. */
export function outputsOf(files, options = {}) {
  const urls = JSON.stringify(files.map((file) => pathToFileURL(file).href));
  const args = ["--input-type=module", "-e", driver, urls];
  const result = spawnSync(process.execPath, args, { encoding: "utf8", maxBuffer: 1 << 28, ...options });
  assert.equal(result.status, 0, result.stderr);
  return JSON.parse(result.stdout);
}

/** The programs that have a `.out`, as { input, name }. */
export function sourceCases() {
  const files = [...filesIn(programs, ".js"), ...filesIn(programs, ".mjs")];
  return files.map((input) => ({ input, name: basename(input).replace(/\.m?js$/, "") }));
}

/** The captures of those programs after the given stages of hopc, in both dialects. */
export function captureCases(anchors) {
  const folders = readdirSync(captures).flatMap((release) =>
    anchors.flatMap((anchor) =>
      ["graph", "url"].map((dialect) => join(captures, release, `${dialect}-${anchor}`)),
    ),
  );
  return folders
    .flatMap((folder) => filesIn(folder, ".request"))
    .map((input) => ({ input, name: basename(input, ".request") }))
    .filter(({ name }) => existsSync(join(programs, `${name}.out`)));
}

/** The cases whose printed form, run in Node, does not log their `.out`; with what they log. */
export function misbehaving(pipeline, cases, env = {}, emit = "js") {
  const folder = scratchFolder();
  copyFileSync(join(programs, "geometry.mjs"), join(folder, "geometry.mjs"));
  const files = cases.map(({ input, name }, index) => {
    const isModule = existsSync(join(programs, `${name}.mjs`));
    const file = join(folder, `${index}-${name}.${isModule ? "mjs" : "cjs"}`);
    // Each importer gets its own instance of the module that it imports.
    const text = run(pipeline, input, { emit });
    writeFileSync(file, text.replaceAll('"./geometry.mjs"', `"./geometry.mjs?${index}"`));
    return file;
  });
  const outputs = outputsOf(files, { cwd: folder, env: { ...process.env, ...env } });
  const wrong = {};
  cases.forEach(({ input, name }, index) => {
    const expected = readFileSync(join(programs, `${name}.out`), "utf8");
    if (outputs[index] !== expected) wrong[relative(captures, input)] = outputs[index];
  });
  return wrong;
}

/** Writes a file into a folder, and gives its path. */
export function writeInto(folder, name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** Programs of awkward syntax. Their results are the logged lines that start with `=`. */
export const awkwardPrograms = filesIn(join(root, "tests/fixtures/printing"), ".js");

/** Asserts that each gives the same results after the pipeline as it does unchanged. */
export function assertSameResults(pipeline, files = awkwardPrograms) {
  const folder = scratchFolder();
  const results = (name, textOf) => {
    const copies = files.map((file, index) => writeInto(folder, `${name}${index}.cjs`, textOf(file)));
    const isResult = (line) => /^(=|uncaught)/.test(line);
    return outputsOf(copies, { cwd: folder }).map((text) => text.split("\n").filter(isResult));
  };
  const expected = results("before", (file) => readFileSync(file));
  assert.ok(expected.every((lines) => lines.length > 0 && lines.every((line) => line[0] === "=")));
  for (const emit of ["js", "formatted"]) assert.deepEqual(results(emit, (file) => run(pipeline, file, { emit })), expected);
}

const require = createRequire(import.meta.url);

/** acorn, lodash and underscore, each with some real work that gives a JSON value. */
export const libraries = [
  {
    name: "acorn",
    file: require.resolve("acorn7"),
    work: `library.parse(require("fs").readFileSync(${JSON.stringify(require.resolve("lodash"))}, "utf8"))`,
  },
  {
    name: "lodash",
    file: require.resolve("lodash"),
    work: `[
      library(library.range(200)).map((n) => ({ n, kind: n % 7 })).groupBy("kind")
        .mapValues((group) => library.sumBy(group, "n")).value(),
      library.template("<%- a %> <% b.forEach((x) => print(x)) %>")({ a: "<é>", b: [1, 2] }),
      library.merge({ a: [{ b: 2 }] }, { a: [{ c: 3 }] }), library.camelCase("déjà vu, ÉTÉ"),
      library.isEqual(library.cloneDeep(new Map([[1, /a/g]])), new Map([[1, /a/g]])),
      library.isNative(Map), library.isNative(library.map), library.curry((a, b) => a - b)(5)(2)]`,
  },
  {
    name: "underscore",
    file: require.resolve("underscore/underscore-umd.js"),
    work: `[
      library.chain(library.range(200)).countBy((n) => n % 7).pairs().sortBy((pair) => -pair[1]).value(),
      library.template("<%- a %>\\n<%= b %>")({ a: "<é>", b: 2 }), library.flatten([1, [2, [[3]]]]),
      library.isEqual({ a: [new Date(5)] }, { a: [new Date(5)] }), library.partial(Math.max, 3)(1)]`,
  },
];

/** A digest of the library's work when it is loaded from `file`. */
export function workOf(library, file, options = {}) {
  // lodash branches on the time between two calls, which would change its counts from run to run.
  const script = `Date.now = () => 0;
    const library = require(process.argv[1]);
    const hash = require("crypto").createHash("sha256");
    console.log(hash.update(JSON.stringify(${library.work})).digest("hex"));`;
  const result = spawnSync(process.execPath, ["-e", script, file], { encoding: "utf8", ...options });
  assert.equal(result.status, 0, result.stderr);
  return result.stdout;
}
