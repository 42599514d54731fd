// Whether the debugger finds real bugs. Plants small mutations in three packages, one at a time,
// keeps those that the package's checks notice, and counts how many `detect` and `diff` name.
//
//   ./dev bench planted
//   node tests/bench/planted.bench.mjs [--seed N] [--each BUGS] [--package NAME] [--questions]
import { parseArgs } from "node:util";
import { seededRandom } from "../support/hopstage.mjs";
import { detect } from "../support/detect_session.mjs";
import { view } from "../support/traced_programs.mjs";
import { WIDTH, oracleFor } from "./planted/oracle.mjs";
import { Project } from "./planted/project.mjs";

const PACKAGES = {
  semver: /^(classes|functions|internal|ranges)\/.*\.js$/,
  "p-queue": /^dist\/.*\.js$/,
  acorn: /^dist\/acorn\.mjs$/,
};
// Nobody would answer more. Such a bug counts as not found.
const MOST_QUESTIONS = 100;

const { values: options } = parseArgs({
  options: {
    seed: { type: "string", default: "1" },
    each: { type: "string", default: "10" },
    package: { type: "string", multiple: true, default: Object.keys(PACKAGES) },
    questions: { type: "boolean", default: false },
  },
});

/** Whether a viewer's `definition` is the innermost function around the mutation. */
function isMutated(definition, { file, source, start, end, original, mutated, opensStatement, functionEnd, outerStart }) {
  const bytes = (offset) => Buffer.byteLength(source.slice(0, offset));
  const growth = Buffer.byteLength(`${opensStatement ? ";" : ""}(${mutated})`) - Buffer.byteLength(original);
  if (!definition?.file.endsWith(file) || definition.start > bytes(start) || definition.end < bytes(end) + growth) return false;
  return definition.end === bytes(functionEnd) + growth && (outerStart < 0 || definition.start > bytes(outerStart));
}

async function hunt(project, good, mutation) {
  const bad = project.trace();
  const differences = view("diff", good, bad).differences;
  const oracle = oracleFor(project, mutation);
  const verdict = await detect(bad, (question, turn) => {
    const answer = turn > MOST_QUESTIONS ? "q" : oracle(question);
    if (options.questions) console.log(`    ${answer} ${question.id} ${question.function}`);
    return answer;
  }, "--width", WIDTH);
  const blind = view("diff", good, bad, "--ignore-source").differences;
  return {
    named: !verdict.topLevel && isMutated(verdict.definition, mutation),
    blamed: verdict.function,
    sure: verdict.sure === true,
    questions: verdict.asked.length,
    diff: isMutated(differences[0]?.bad.definition, mutation),
    blindDiff: isMutated(blind[0]?.bad.definition, mutation),
  };
}

const results = [];
const passedOver = { passes: 0, "runs away": 0 };
for (const name of options.package) {
  const random = seededRandom(Number(options.seed));
  const project = new Project(name, PACKAGES[name]);
  const good = project.trace();
  for (let kept = 0; kept < Number(options.each); ) {
    const [mutation] = project.mutations.splice(random(project.mutations.length), 1);
    project.plant(mutation, mutation.mutated);
    const outcome = project.check();
    if (outcome === "fails") {
      kept++;
      const result = await hunt(project, good, mutation);
      results.push(result);
      const line = mutation.source.slice(0, mutation.start).split("\n").length;
      const found = (flag) => (flag ? "found" : "MISSED");
      console.log(`${mutation.file.replace("package", name)}:${line}  ${mutation.original.slice(0, 60)}  ->  ${mutation.mutated.slice(0, 60)}`);
      console.log(`  detect ${found(result.named)} (${result.blamed}, ${result.sure ? "sure" : "unsure"}, ${result.questions} questions), diff ${found(result.diff)}, without the source ${found(result.blindDiff)}`);
    } else {
      passedOver[outcome]++;
    }
    project.restore(mutation);
  }
}

const count = (test) => results.filter(test).length;
const questions = results.map((result) => result.questions).sort((a, b) => a - b);
const median = (questions[(questions.length - 1) >> 1] + questions[questions.length >> 1]) / 2;
console.log(`
Seed ${options.seed}: ${results.length} bugs. Passed over: ${passedOver.passes} mutations that no check noticed, ${passedOver["runs away"]} that never ended.
detect names ${count((result) => result.named)}, in a median of ${median} questions (at most ${questions.at(-1)}).
It is sure of ${count((result) => result.sure && result.named)} right verdicts and of ${count((result) => result.sure && !result.named)} wrong ones.
diff names ${count((result) => result.diff)}, and ${count((result) => result.blindDiff)} with --ignore-source.`);
