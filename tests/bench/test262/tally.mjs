// What became of each test under each stage, and the report of it.
import { printTable } from "../inputs.mjs";

const OUTCOMES = {
  passes: "Still passes",
  refused: "Refused",
  wrong: "Silently wrong",
  text: "Reads a function's text, and fails",
  multiplies: "Left out for `*`",
};
const ILLEGAL = { refused: "refused", passes: "printed, and Node refuses that", wrong: "printed as legal code" };

function add(map, key, value) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(value);
}

/** Prints the outcomes by their cause, and under it each test with the stages that it met. */
function printCauses(title, outcomes, most) {
  if (outcomes.length === 0) return;
  console.log(`\n## ${title}`);
  const causes = new Map();
  for (const { cause, path, stage } of outcomes) {
    if (!causes.has(cause)) causes.set(cause, new Map());
    add(causes.get(cause), path, stage);
  }
  for (const [cause, tests] of [...causes].sort(([, a], [, b]) => b.size - a.size)) {
    console.log(`\n${tests.size}: ${cause}`);
    for (const [path, stages] of [...tests].sort().slice(0, most)) console.log(`  ${path}  ${stages.join(" ")}`);
    if (tests.size > most) console.log("  ...");
  }
}

export class Tally {
  /** Each is { path, stage, outcome, cause }. */
  legal = [];
  illegal = [];
  failInNode = 0;

  get wrong() {
    return this.legal.filter(({ outcome }) => outcome === "wrong");
  }

  print(stages, most) {
    const having = (list, wanted) => list.filter(({ outcome }) => outcome === wanted);
    const countTests = (list) => new Set(list.map(({ path }) => path)).size;
    printCauses(OUTCOMES.refused, having(this.legal, "refused"), most);
    printCauses(OUTCOMES.text, having(this.legal, "text"), most);
    printCauses(`Must not parse, but ${ILLEGAL.wrong}`, having(this.illegal, "wrong"), most);
    printCauses(OUTCOMES.wrong, this.wrong, Infinity);

    console.log(`\nNode ${process.version} fails ${this.failInNode} tests, which are left out.`);
    const illegal = Object.entries(ILLEGAL).map(([key, words]) => `${countTests(having(this.illegal, key))} ${words}`);
    console.log(`${countTests(this.illegal)} must not parse: ${illegal.join("; ")}.`);
    console.log(`The other ${countTests(this.legal)}:\n`);
    const rows = stages.map((stage) => {
      const own = this.legal.filter((entry) => entry.stage === stage);
      const counts = Object.entries(OUTCOMES).map(([key, title]) => [title, String(having(own, key).length)]);
      return { Stage: stage, ...Object.fromEntries(counts) };
    });
    printTable(rows);
  }
}
