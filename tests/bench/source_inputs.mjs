// What the benchmarks that start from JavaScript source share.
import { basename, join } from "node:path";
import { programs, root } from "../support/hopstage.mjs";
import { libraries } from "../support/printed_programs.mjs";

/** The given files as { name, file }; else a small program and the three libraries. */
export function sourceFiles(given) {
  const named = (file) => ({ name: basename(file), file });
  return given.length > 0 ? given.map(named) : [named(join(programs, "factorial.js")), ...libraries];
}

/** The same, and by default also a module, two libraries that nothing was tuned to, and a huge one. */
export function sourceFilesOfAllSizes(given) {
  const more = ["semver/classes/range.js", "jquery/dist/jquery.js", "three/build/three.core.js", "typescript/lib/typescript.js"];
  return [...sourceFiles(given), ...(given.length > 0 ? [] : sourceFiles(more.map((path) => join(root, "tests/node_modules", path))))];
}

/** The fastest of at least three runs, in milliseconds. */
export function bestTime(work, seconds) {
  let best = Infinity;
  const end = performance.now() + seconds * 1000;
  for (let runs = 0; runs < 3 || performance.now() < end; runs++) {
    const start = performance.now();
    work();
    best = Math.min(best, performance.now() - start);
  }
  return best;
}

/** The least of each figure over several rounds, so that the contenders take turns. */
export function bestOfRounds(measure, rounds = 3) {
  const all = Array.from({ length: rounds }, measure);
  return Object.fromEntries(Object.keys(all[0]).map((key) => [key, Math.min(...all.map((each) => each[key]))]));
}
