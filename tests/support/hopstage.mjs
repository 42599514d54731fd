// Runs the built binary, for the tests and benchmarks that see hopstage as its users do.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";

export const root = join(dirname(fileURLToPath(import.meta.url)), "../..");
export const binary = process.env.HOPSTAGE_BINARY ?? join(root, "build/hopstage");
export const programs = join(root, "tests/fixtures/hopc/programs");
export const captures = join(root, "tests/fixtures/hopc/captures");
export const large = join(root, "../shared/hopc/large");

/** The paths in a folder whose names end so, sorted. */
export function filesIn(folder, ending) {
  const names = readdirSync(folder).filter((name) => name.endsWith(ending));
  return names.sort().map((name) => join(folder, name));
}

/** A large capture such as "lodash.url-syntax", or undefined where that folder is absent. */
export function largeCapture(name) {
  const path = join(large, `${name}.request.gz`);
  return existsSync(path) ? gunzipSync(readFileSync(path)) : undefined;
}

/** A new folder that goes when the process ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "hopstage-"));
  if (scratchFolders.push(folder) === 1) {
    process.on("exit", () => {
      for (const made of scratchFolders) rmSync(made, { recursive: true, force: true });
    });
  }
  return folder;
}
const scratchFolders = [];

/** Writes these texts, by their paths, into a folder, and gives the folder. */
export function folderWith(files, folder = scratchFolder()) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** Runs the command to its end. Gives spawnSync's result, as text unless `encoding` says otherwise. */
export function hopstage(args, options = {}) {
  return spawnSync(binary, args, { encoding: "utf8", maxBuffer: 1 << 30, ...options });
}

/** The output of `hopstage run PIPELINE FILE`. Throws its error text if it fails. */
export function run(pipeline, file, { emit, args = [], ...options } = {}) {
  const result = hopstage(["run", pipeline, file, ...(emit ? ["--emit", emit] : []), ...args], options);
  if (result.status !== 0) throw new Error(`${pipeline} on ${file}: ${result.error ?? result.stderr}`);
  return result.stdout;
}

/** Times a pipeline in process. Gives { medianMs, phases, nodes, bytes, replyBytes, simdjsonMs }. */
export function timeInProcess(pipeline, emit, file, seconds = 0.5) {
  const args = [pipeline, emit || "-", file, String(seconds)];
  const result = spawnSync(`${binary}_bench`, args, { encoding: "utf8" });
  if (result.status !== 0) throw new Error(`${pipeline} on ${file}: ${result.error ?? result.stderr}`);
  return JSON.parse(result.stdout);
}

/**
 * Starts a server on loopback, by default on a free port, and waits for the address that it prints.
 * `under` is a command to start it with, such as prlimit.
 * `output()` is all that it has written; `stop()` gives its exit code.
 */
export async function serve(args = [], { port: wanted = 0, under = [], ...options } = {}) {
  const [command, ...words] = [...under, binary, "serve", "--port", String(wanted), ...args];
  const child = spawn(command, words, options);
  const closed = once(child, "close");
  let output = "";
  const port = await new Promise((resolve, reject) => {
    let found;
    const read = (chunk) => {
      output += chunk;
      found ??= /http:\/\/\S*:(\d+)/.exec(output) ?? undefined;
      if (found) resolve(Number(found[1]));
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    closed.then(() => reject(new Error(`the server ended: ${output}`)), reject);
  });
  const stop = async () => {
    child.kill("SIGTERM");
    return (await closed)[0];
  };
  return { child, port, url: `http://127.0.0.1:${port}`, output: () => output, stop };
}

/** A seeded source of numbers: `random(n)` is a whole number below n. */
export function seededRandom(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}
