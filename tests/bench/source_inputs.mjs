// What the benchmarks that start from JavaScript source share.
import { basename, join } from "node:path";
import { programs, root } from "../support/hopstage.mjs";
import { libraries } from "../support/printed_programs.mjs";

/** The given files as { name, file }; else a small program and the three libraries. */
function sourceFiles(given) {
  const named = (file) => ({ name: basename(file), file });
  return given.length > 0 ? given.map(named) : [named(join(programs, "factorial.js")), ...libraries];
}

/** The same, and by default also a module, two libraries that nothing was tuned to, and a huge one. */
export function sourceFilesOfAllSizes(given) {
  const more = ["semver/classes/range.js", "jquery/dist/jquery.js", "three/build/three.core.js", "typescript/lib/typescript.js"];
  return [...sourceFiles(given), ...(given.length > 0 ? [] : sourceFiles(more.map((path) => join(root, "tests/node_modules", path))))];
}
