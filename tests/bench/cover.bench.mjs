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
import { sourceFilesOfAllSizes } from "./source_inputs.mjs";
import { inTurns, median, medianTime, ratios, withSpread } from "./timing.mjs";

const istanbul = (file) => createInstrumenter().instrumentSync(readFileSync(file, "utf8"), file);

const rows = [];
for (const { name, file } of sourceFilesOfAllSizes(process.argv.slice(2))) {
  const text = readFileSync(file, "utf8");
  const { held, required, oxc } = await inTurns(7, {
    held: () => timeInProcess("cover", "js", file, 0.2).medianMs,
    required: () => timeInProcess("cover;runtime=/runtime.cjs", "js", file, 0.2).medianMs,
    oxc: () => medianTime(() => instrument(text, file), 0.2),
  });
  rows.push({
    input: name,
    kB: text.length / 1000,
    "oxc ms": median(oxc),
    "times faster than oxc": withSpread(ratios(oxc, held)),
    "the same, runtime=PATH": withSpread(ratios(oxc, required)),
  });
}
printTable(rows);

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
  import(${JSON.stringify(new URL("timing.mjs", import.meta.url))}).then(({ medianTime }) => console.log(medianTime(() => parse(text), 1)));`;
const parseTime = (file) =>
  Number(execFileSync(process.execPath, ["-e", script, file, lodash.file], { cwd: folder, encoding: "utf8" }));
const times = await inTurns(5, Object.fromEntries(Object.entries(variants).map(([name, file]) => [name, () => parseTime(file)])));
console.log();
printTable(
  Object.entries(times).map(([name, ms]) => ({
    "acorn parsing lodash": name,
    ms: median(ms),
    "times slower than plain": withSpread(ratios(ms, times.plain)),
  })),
);
