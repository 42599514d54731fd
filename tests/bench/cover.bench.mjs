// `cover` against oxc-coverage-instrument and Istanbul: source to covered source, then the covered code's speed.
//
//   node tests/bench/cover.bench.mjs [FILE.js ...]
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInstrumenter } from "istanbul-lib-instrument";
import { instrument } from "oxc-coverage-instrument";
import { run, scratchFolder, timeInProcess } from "../support/hopstage.mjs";
import { libraries, writeInto } from "../support/printed_programs.mjs";
import { printTable } from "./inputs.mjs";
import { bestOfRounds, bestTime, sourceFiles } from "./source_inputs.mjs";

const istanbul = (file) => createInstrumenter().instrumentSync(readFileSync(file, "utf8"), file);

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

function medianTime(work, seconds) {
  const times = [];
  for (const end = performance.now() + seconds * 1000; times.length < 3 || performance.now() < end; ) {
    const start = performance.now();
    work();
    times.push(performance.now() - start);
  }
  return median(times);
}

// The contenders take turns, so that a busy moment costs each of them.
printTable(
  sourceFiles(process.argv.slice(2)).map(({ name, file }) => {
    const text = readFileSync(file, "utf8");
    const rounds = Array.from({ length: 5 }, () => [
      timeInProcess("cover", "js", file, 0.2).medianMs,
      timeInProcess("cover;runtime=/runtime.cjs", "js", file, 0.2).medianMs,
      medianTime(() => instrument(text, file), 0.2),
    ]);
    const [held, required, oxc] = rounds[0].map((_, column) => median(rounds.map((round) => round[column])));
    return {
      input: name,
      bytes: String(Buffer.byteLength(text)),
      "cover ms": held,
      "with runtime=PATH": required,
      "oxc ms": oxc,
      "Istanbul ms": medianTime(() => istanbul(file), 0.5),
      "times faster than oxc": oxc / held,
      "the same, runtime=PATH": oxc / required,
    };
  }),
);

// Each acorn parses lodash in a process of its own.
const [acorn, lodash] = libraries;
const folder = scratchFolder();
const variants = {
  plain: acorn.file,
  cover: writeInto(folder, "cover.cjs", run("cover", acorn.file)),
  istanbul: writeInto(folder, "istanbul.cjs", istanbul(acorn.file)),
};
const script = `
  const [{ parse }, text] = [require(process.argv[1]), require("fs").readFileSync(process.argv[2], "utf8")];
  console.log((${bestTime})(() => parse(text), 1.5));`;
const parseTime = (file) =>
  Number(execFileSync(process.execPath, ["-e", script, file, lodash.file], { cwd: folder, encoding: "utf8" }));
const best = bestOfRounds(() =>
  Object.fromEntries(Object.entries(variants).map(([name, file]) => [name, parseTime(file)])),
);
console.log();
printTable(
  Object.entries(best).map(([name, ms]) => ({
    "acorn parsing lodash": name,
    ms,
    "times slower than plain": ms / best.plain,
    "times faster than under Istanbul": best.istanbul / ms,
  })),
);
