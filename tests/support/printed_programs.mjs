// Runs what hopstage prints, for the tests of the printer and of stages that keep behaviour.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { captures, filesIn, programs, run, scratchFolder } from "./hopstage.mjs";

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
export function misbehaving(pipeline, cases, env = {}) {
  const folder = scratchFolder();
  copyFileSync(join(programs, "geometry.mjs"), join(folder, "geometry.mjs"));
  const files = cases.map(({ input, name }, index) => {
    const isModule = existsSync(join(programs, `${name}.mjs`));
    const file = join(folder, `${index}-${name}.${isModule ? "mjs" : "cjs"}`);
    // Each importer gets its own instance of the module that it imports.
    const text = run(pipeline, input, { emit: "js" });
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
