// A copy of a package with its checks, in which one mutation at a time is planted.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hopstage, root, scratchFolder } from "../../support/hopstage.mjs";
import { mutationsOf, withExpression } from "./mutations.mjs";

const here = join(root, "tests/bench/planted");
const packages = join(root, "tests/node_modules");

export class Project {
  #outside = scratchFolder();
  #folder = join(this.#outside, "project");
  #traces = 0;

  /** `files` matches the paths, within the package, that may be mutated. */
  constructor(name, files) {
    cpSync(join(packages, name), join(this.#folder, "package"), { recursive: true });
    cpSync(join(here, "checks", `${name}.mjs`), join(this.#folder, "checks.mjs"));
    cpSync(join(here, "expect.cjs"), join(this.#outside, "expect.cjs"));
    symlinkSync(packages, join(this.#outside, "node_modules"));
    writeFileSync(join(this.#folder, "mark.cjs"), "globalThis.markTurn = function markTurn(turn) {};\n");
    const paths = readdirSync(join(this.#folder, "package"), { recursive: true }).filter((path) => files.test(path));
    this.mutations = paths.sort().flatMap((path) => {
      const file = join("package", path);
      const source = readFileSync(join(this.#folder, file), "utf8");
      return mutationsOf(source).map((mutation) => ({ ...mutation, file, source }));
    });
    // The first run saves what the later ones expect.
    assert.deepEqual([this.check(), this.check()], ["passes", "passes"]);
  }

  plant(mutation, expression) {
    writeFileSync(join(this.#folder, mutation.file), withExpression(mutation.source, mutation, expression));
  }

  restore({ file, source }) {
    writeFileSync(join(this.#folder, file), source);
  }

  /** Runs the checks untraced. */
  check() {
    const flags = ["--max-old-space-size=256", "checks.mjs"];
    const { status, signal, stderr } = spawnSync(process.execPath, flags, { cwd: this.#folder, encoding: "utf8", timeout: 10_000 });
    if (signal) return "runs away";
    assert.doesNotMatch(stderr, /SyntaxError.*\n +at (compileSourceTextModule|wrapSafe)/);
    return status === 0 ? "passes" : "fails";
  }

  /** Runs the checks traced, and gives the trace's path. With `turns` it is a replay: see switch.cjs. */
  trace({ turns, marked = false } = {}) {
    const file = join(this.#outside, `${++this.#traces}.hat`);
    const preloads = [turns !== undefined && join(here, "switch.cjs"), marked && "./mark.cjs"].filter(Boolean);
    hopstage(["exec", "trace", "--", process.execPath, ...preloads.map((path) => `--require=${path}`), "checks.mjs"], {
      cwd: this.#folder,
      env: { ...process.env, HOPSTAGE_TRACE: file, PLANTED_TURNS: String(turns) },
      timeout: 120_000,
    });
    return file;
  }
}
