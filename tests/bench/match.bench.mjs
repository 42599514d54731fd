// `hopstage match` against `ast-grep run` on three.js's src/, and a hundred rules against one:
// whole commands, taking turns.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { astGrep, copyOfPackages } from "../support/ast_grep.mjs";
import { binary, scratchFolder } from "../support/hopstage.mjs";
import { printTable } from "./inputs.mjs";
import { inTurns, median, millisecondsOf, ratios, withSpread } from "./timing.mjs";

const cwd = join(copyOfPackages("three/src"), "three");

const ROUNDS = 21;

/** Gives all that the command printed. */
function succeed(command, ...args) {
  const { status, stdout, stderr } = spawnSync(command, args, { cwd, maxBuffer: 1 << 30 });
  if (status !== 0) throw new Error(`${command} ${args}: ${stderr}`);
  return { stdout, stderr };
}
const timed = (command) => () => millisecondsOf(() => succeed(...command));

const jobs = [
  ["rare", "$A.indexOf($B) !== -1"],
  ["common", "this.$A = $B"],
  ["common, with a fix", "$A !== undefined", "typeof $A !== 'undefined'"],
  ["commonest, with a fix", "this.$A = $B", "define(this, $A, $B)"],
];
const rows = [];
for (const [job, pattern, fix] of jobs) {
  const match = [binary, "match", pattern, "src", ...(fix ? ["--fix", fix] : [])];
  const peer = [astGrep, "run", "--lang", "js", "--pattern", pattern, "src", ...(fix ? ["--rewrite", fix] : [])];
  const { ours, theirs } = await inTurns(ROUNDS, { ours: timed(match), theirs: timed(peer) });
  rows.push({
    job,
    matches: Number(/^(\d+) match/m.exec(succeed(...match).stderr)[1]),
    "hopstage ms": median(ours),
    "ast-grep ms": median(theirs),
    "times faster": withSpread(ratios(theirs, ours)),
  });
}
printTable(rows);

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
const withRules = (count) => timed([binary, "run", `rules${count}`, "src", "--stages", stages]);
const { one, hundred } = await inTurns(ROUNDS, { one: withRules(1), hundred: withRules(100) });
printTable([{ "one rule ms": median(one), "a hundred ms": median(hundred), "times as long": withSpread(ratios(hundred, one)) }]);
