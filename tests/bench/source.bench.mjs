// Source to source, against oxc's parse and print. Both run in process and take turns, and each
// figure is the median of the rounds' medians.
//
//   node tests/bench/source.bench.mjs [FILE.js ...]
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { minifySync } from "oxc-minify";
import { timeInProcess } from "../support/hopstage.mjs";
import { printTable } from "./inputs.mjs";
import { sourceFiles } from "./source_inputs.mjs";

const ROUNDS = 5;
const SECONDS = 0.3;
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

function timeOxc(name, source) {
  const times = [];
  for (const end = performance.now() + SECONDS * 1000; times.length < 3 || performance.now() < end; ) {
    const start = performance.now();
    const { code, errors } = minifySync(name, source, { compress: false, mangle: false });
    times.push(performance.now() - start);
    if (errors.length > 0 || code === "") throw new Error(`oxc refuses ${name}: ${errors[0]?.message}`);
  }
  return median(times);
}

const given = process.argv.slice(2);
const typescript = { name: "typescript.js", file: createRequire(import.meta.url).resolve("typescript") };

printTable(
  [...sourceFiles(given), ...(given.length === 0 ? [typescript] : [])].map(({ name, file }) => {
    const source = readFileSync(file, "utf8");
    const rounds = Array.from({ length: ROUNDS }, () => ({
      edit: timeInProcess("edit-once", "js", file, SECONDS).medianMs,
      formatted: timeInProcess("identity", "formatted", file, SECONDS).medianMs,
      oxc: timeOxc(name, source),
    }));
    const [edit, formatted, oxc] = ["edit", "formatted", "oxc"].map((key) => median(rounds.map((round) => round[key])));
    return {
      input: name,
      kB: source.length / 1000,
      "oxc ms": oxc,
      "one edit ms": edit,
      "of oxc's time": edit / oxc,
      "formatted ms": formatted,
      "formatted, of oxc's": formatted / oxc,
    };
  }),
);
