// `cover` against istanbul-lib-instrument: source to covered source, then the covered code's speed.
//
//   node tests/bench/cover.bench.mjs [FILE.js ...]
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInstrumenter } from "istanbul-lib-instrument";
import { run, scratchFolder, timeInProcess } from "../support/hopstage.mjs";
import { libraries, writeInto } from "../support/printed_programs.mjs";
import { printTable } from "./inputs.mjs";
import { bestOfRounds, bestTime, sourceFiles } from "./source_inputs.mjs";

const istanbul = (file) => createInstrumenter().instrumentSync(readFileSync(file, "utf8"), file);

printTable(
  sourceFiles(process.argv.slice(2)).map(({ name, file }) => {
    const best = bestOfRounds(() => ({
      ms: timeInProcess("cover", "js", file, 0.3).ms,
      peer: bestTime(() => istanbul(file), 0.5),
    }));
    return { input: name, "cover ms": best.ms, "Istanbul ms": best.peer, "times faster": best.peer / best.ms };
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
