// A server with a folder of users' stages that a test fills as it goes.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { captures, root, scratchFolder, serve } from "./hopstage.mjs";

export const examples = join(root, "docs/examples/stages");

/** Such as "3.7/graph-syntax/factorial". */
export const capture = (name) => readFileSync(join(captures, `${name}.request`));

/** Such as "3.7/graph-syntax/updates". */
export const formCapture = (name) => capture(`../forms/${name}`);

/** Writes a stage, which is executable unless it is JavaScript. Gives its path. */
export function writeStage(folder, name, text) {
  const path = join(folder, name);
  writeFileSync(path, text, { mode: /\.(m?js|json)$/.test(name) ? 0o644 : 0o755 });
  return path;
}

/** Writes an executable `hopc` that runs stand_in_hopc.cjs. Gives its path. */
export function installStandInHopc(folder) {
  const standIn = join(root, "tests/support/stand_in_hopc.cjs");
  return writeStage(folder, "hopc", `#!/bin/sh\nexec '${process.execPath}' '${standIn}' "$@"\n`);
}

export async function serveStages(args = [], options = {}, folder = scratchFolder()) {
  const server = await serve(["--stages", folder, ...args], options);
  /** Gives { status, text }. */
  const post = async (path, body = "1;\n") => {
    const response = await fetch(`${server.url}/hop/${path}`, {
      method: "POST",
      body,
      headers: options.headers,
    });
    return { status: response.status, text: await response.text() };
  };
  const succeed = async (path, body) => {
    const { status, text } = await post(path, body);
    assert.equal(status, 200, text);
    return text;
  };
  let count = 0;
  /** Makes a stage of a function, which can use `assert` and `hopc` but nothing else around it. */
  const define = (stage) => {
    const opening = 'const assert = require("node:assert/strict"), hopc = require("hopc");';
    writeStage(folder, `stage${++count}.js`, `${opening}\nmodule.exports = ${stage}`);
    return `stage${count}`;
  };
  return { ...server, folder, post, succeed, define, write: (name, text) => writeStage(folder, name, text) };
}
