// `hopstage run identity` on a folder, against oxlint with one rule: whole commands, taking turns.
//
//   node tests/bench/folders.bench.mjs [FOLDER ...]
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { binary, root, scratchFolder } from "../support/hopstage.mjs";
import { printTable } from "./inputs.mjs";
import { median, millisecondsOf } from "./timing.mjs";

const packages = join(root, "tests/node_modules");
const oxlint = [join(packages, "oxlint/bin/oxlint"), "--allow", "all", "--warn", "no-debugger"];
const commands = {
  hopstage: [binary, "run", "identity", "."],
  oxlint: [process.execPath, ...oxlint, "."],
  "Node's start": [process.execPath, "--eval", ""],
};

const given = process.argv.slice(2);
printTable(
  (given.length > 0 ? given : [join(packages, "three/src")]).map((folder) => {
    // A copy, since oxlint passes over what lies in node_modules.
    const copy = scratchFolder();
    cpSync(folder, copy, { recursive: true });
    const rounds = Array.from({ length: 21 }, () => Object.values(commands).map(([command, ...args]) => millisecondsOf(() => execFileSync(command, args, { cwd: copy }))));
    const medians = rounds[0].map((_, column) => median(rounds.map((round) => round[column])));
    return {
      folder: basename(folder),
      files: readdirSync(copy, { recursive: true }).filter((name) => /\.[cm]?js$/.test(name)).length,
      ...Object.fromEntries(Object.keys(commands).map((name, column) => [`${name} ms`, medians[column]])),
      "times faster than oxlint": medians[1] / medians[0],
    };
  }),
);
