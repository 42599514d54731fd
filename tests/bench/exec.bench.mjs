// The time that `hopstage exec cover` and c8 add to a command, their reports included.
import { spawnSync } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { binary, root, scratchFolder } from "../support/hopstage.mjs";
import { printTable } from "./inputs.mjs";
import { median, millisecondsOf } from "./timing.mjs";

const packages = join(root, "tests/node_modules");
const ROUNDS = 7;

const jobs = {
  semver: `
    import semver from "./lib/index.js";
    let met = 0;
    for (let i = 0; i < 100000; i++) {
      met += semver.satisfies(\`\${i % 7}.\${i % 13}.\${i % 31}\`, \`^\${i % 5}.\${i % 11}.0 || ~\${i % 3}.2\`);
    }
    console.log(met);`,
  "lodash-es": 'import _ from "./lib/lodash.js"; console.log(_.chunk([1, 2, 3], 2).length);',
};

function time([program, ...args], cwd) {
  return millisecondsOf(() => {
    const result = spawnSync(program, args, { cwd, encoding: "utf8" });
    if (result.status !== 0) throw new Error(`${program}: ${result.error ?? result.stderr}`);
  });
}

function measure([name, main]) {
  const cwd = scratchFolder();
  cpSync(join(packages, name), join(cwd, "lib"), { recursive: true });
  writeFileSync(join(cwd, "main.mjs"), main);
  const command = [process.execPath, "main.mjs"];
  const contenders = [
    command,
    [process.execPath, join(packages, "c8/bin/c8.js"), ...command],
    [binary, "exec", "cover", "--", ...command],
  ];
  // They take turns, so that a busy moment costs each of them.
  const rounds = Array.from({ length: ROUNDS }, () => contenders.map((words) => time(words, cwd)));
  const [plain, c8, ours] = contenders.map((_, at) => median(rounds.map((round) => round[at])));
  return {
    job: name,
    "plain ms": plain,
    "c8 adds": c8 - plain,
    "exec cover adds": ours - plain,
    "share of c8's": (ours - plain) / (c8 - plain),
  };
}

printTable(Object.entries(jobs).map(measure));
