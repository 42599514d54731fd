// ast-grep's own binary, without the Node script that npm puts before it.
import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { root, scratchFolder } from "./hopstage.mjs";

const packages = join(root, "tests/node_modules");

export const astGrep = readdirSync(join(packages, "@ast-grep"))
  .filter((name) => name.startsWith("cli-"))
  .map((name) => join(packages, "@ast-grep", name, "ast-grep"))
  .find(existsSync);

/** A new folder with a copy of each, such as "three/src": ast-grep passes over node_modules. */
export function copyOfPackages(...paths) {
  const folder = scratchFolder();
  for (const path of paths) cpSync(join(packages, path), join(folder, path), { recursive: true });
  return folder;
}
