// Source to source, against oxc's parse and print, both in process.
//
//   ./dev bench source [FILE.js ...]
import { readFileSync } from "node:fs";
import { minifySync } from "oxc-minify";
import { timeInProcess } from "../support/hopstage.mjs";
import { printTable } from "./inputs.mjs";
import { sourceFilesOfAllSizes } from "./source_inputs.mjs";
import { inTurns, median, medianTime, ratios, withSpread } from "./timing.mjs";

const SECONDS = 0.2;

function printWithOxc(name, source) {
  const { code, errors } = minifySync(name, source, { compress: false, mangle: false });
  if (errors.length > 0 || code === "") throw new Error(`oxc refuses ${name}: ${errors[0]?.message}`);
}

const rows = [];
for (const { name, file } of sourceFilesOfAllSizes(process.argv.slice(2))) {
  const source = readFileSync(file, "utf8");
  const { edit, formatted, oxc } = await inTurns(7, {
    edit: () => timeInProcess("edit-once", "js", file, SECONDS).medianMs,
    formatted: () => timeInProcess("identity", "formatted", file, SECONDS).medianMs,
    oxc: () => medianTime(() => printWithOxc(name, source), SECONDS),
  });
  rows.push({
    input: name,
    kB: source.length / 1000,
    "oxc ms": median(oxc),
    "one edit, of oxc's time": withSpread(ratios(edit, oxc)),
    "formatted, of oxc's time": withSpread(ratios(formatted, oxc)),
  });
}
printTable(rows);
