// `hopstage match` against `ast-grep run` on three.js's src/, and a hundred rules against one:
// whole commands, taking turns.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { astGrep, copyOfPackages } from "../support/ast_grep.mjs";
import { binary, scratchFolder } from "../support/hopstage.mjs";
import { printTable } from "./inputs.mjs";

const cwd = join(copyOfPackages("three/src"), "three");

/** The median milliseconds of each command, and all that it printed. */
function race(...commands) {
  const time = ([command, ...args]) => {
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(command, args, { cwd, maxBuffer: 1 << 30 });
    if (status !== 0) throw new Error(`${command} ${args}: ${stderr}`);
    return { ms: performance.now() - start, text: `${stdout}${stderr}` };
  };
  const rounds = Array.from({ length: 21 }, () => commands.map(time));
  return commands.map((_, column) => rounds.map((round) => round[column]).sort((a, b) => a.ms - b.ms)[rounds.length >> 1]);
}

const jobs = [
  ["rare", "$A.indexOf($B) !== -1"],
  ["common", "this.$A = $B"],
  ["common, with a fix", "$A !== undefined", "typeof $A !== 'undefined'"],
  ["commonest, with a fix", "this.$A = $B", "define(this, $A, $B)"],
];
printTable(
  jobs.map(([job, pattern, fix]) => {
    const [ours, theirs] = race(
      [binary, "match", pattern, "src", ...(fix ? ["--fix", fix] : [])],
      [astGrep, "run", "--lang", "js", "--pattern", pattern, "src", ...(fix ? ["--rewrite", fix] : [])],
    );
    const matches = Number(/^(\d+) match/m.exec(ours.text)[1]);
    return { job, matches, "hopstage ms": ours.ms, "ast-grep ms": theirs.ms, "times faster": theirs.ms / ours.ms };
  }),
);

const stages = scratchFolder();
const words = "substr getYear setYear anchor blink bold fixed italics link strike".split(" ");
const forms = [
  ...["$A.WORD($$$)", "WORD($A, $B)", "new WORD($$$)", "$A.WORD = $B", "Math.WORD($A)", "$A.WORD($B) === $C"],
  ...["if ($A.WORD) $B;", "return $A.WORD();", "const $A = $B.WORD;", "typeof $A === 'WORD'"],
];
const rules = [jobs[0][1], ...forms.flatMap((form) => words.map((word) => form.replace("WORD", word))).slice(1)];
for (const count of [1, 100]) {
  writeFileSync(join(stages, `rules${count}.yaml`), JSON.stringify(rules.slice(0, count).map((pattern) => ({ pattern }))));
}
const [one, hundred] = race(...[1, 100].map((count) => [binary, "run", `rules${count}`, "src", "--stages", stages]));
printTable([{ "one rule ms": one.ms, "a hundred ms": hundred.ms, "times as long": hundred.ms / one.ms }]);
