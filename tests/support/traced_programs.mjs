// Traces programs, runs them in Node, and reads the traces with the viewers.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { hopstage, root, run, scratchFolder } from "./hopstage.mjs";

/** Puts the source through the pipeline, and leaves the result in the folder under that name. */
export function writeTraced(folder, name, source, pipeline = "trace") {
  writeFileSync(join(folder, name), source);
  writeFileSync(join(folder, name), run(pipeline, name, { emit: "js", cwd: folder }));
}

/**
 * Runs a file of the folder. Gives spawnSync's result, and as `file` the path of the trace.
 * `onHop` is true, or the flags for the imitation of Hop; `flags` are Node's own.
 */
export function runIn(folder, name, { onHop = false, flags = [], env = {} } = {}) {
  const host = onHop ? [join(root, "tests/support/hop_runtime.cjs"), ...(onHop === true ? ["--bridged"] : onHop)] : flags;
  const result = spawnSync(process.execPath, [...host, name], {
    cwd: folder,
    encoding: "utf8",
    maxBuffer: 1 << 28,
    env: { ...process.env, HOPSTAGE_TRACE: "", ...env },
  });
  return { ...result, file: join(folder, name.replace(/\.[cm]?js$/, ".hat")) };
}

/** Traces one program and runs it, in a new folder. */
export function traced(source, { pipeline, name = "main.js", ...options } = {}) {
  const folder = scratchFolder();
  writeTraced(folder, name, source, pipeline);
  return runIn(folder, name, options);
}

/** Traces several files, given by name, and runs the first. */
export function tracedFiles(files) {
  const folder = scratchFolder();
  for (const [name, source] of Object.entries(files)) writeTraced(folder, name, source);
  const file = join(folder, "run.hat");
  return { ...runIn(folder, Object.keys(files)[0], { env: { HOPSTAGE_TRACE: file } }), file };
}

/** The text of `hopstage trace VIEWER FILE ...`, given that input. */
export function viewText(viewer, file, args = [], input = "") {
  const result = hopstage(["trace", viewer, file, ...args], { input });
  assert.equal(result.status, 0, result.stderr);
  return result.stdout;
}

export function onBothRuntimes(title, body) {
  test(title, () => body({}));
  test(`${title}, on Hop's runtime`, () => body({ onHop: true }));
}

/** The JSON of `hopstage trace VIEWER FILE ...`. */
export function view(viewer, file, ...args) {
  const result = hopstage(["trace", viewer, file, "--json", ...args]);
  assert.equal(result.status, 0, result.stderr);
  return JSON.parse(result.stdout);
}

export function equations(file, query, ...args) {
  return view("observe", file, query, ...args).calls.map((call) => call.equation);
}
