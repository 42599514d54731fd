// Parsing and printing, against acorn and astring. Both sides run in process and take their best.
//
//   node tests/bench/source.bench.mjs [FILE.js ...]
import { readFileSync } from "node:fs";
import { parse } from "acorn";
import { generate } from "astring";
import { timeInProcess } from "../support/hopstage.mjs";
import { printTable } from "./inputs.mjs";
import { bestOfRounds, bestTime, sourceFiles } from "./source_inputs.mjs";

printTable(
  sourceFiles(process.argv.slice(2)).map(({ name, file }) => {
    const source = readFileSync(file, "utf8");
    const best = bestOfRounds(() => {
      const { ms, phases } = timeInProcess("identity", "js", file, 0.3);
      const peer = bestTime(() => generate(parse(source, { ecmaVersion: "latest" })), 0.5);
      return { ms, print: phases.extern, peer };
    });
    return {
      input: name,
      kB: source.length / 1000,
      "hopstage ms": best.ms,
      "of which printing": best.print,
      "acorn + astring ms": best.peer,
      "times faster": best.peer / best.ms,
    };
  }),
);
