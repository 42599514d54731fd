// From source to HTML, in process, against highlight.js; then with ten times the input.
//
//   ./dev bench highlight [FILE.js...]
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import hljs from "highlight.js";
import { root, scratchFolder, timeInProcess } from "../support/hopstage.mjs";
import { printTable } from "./inputs.mjs";

const ROUNDS = 5;
const libraries = ["acorn7/dist/acorn.js", "lodash/lodash.js", "underscore/underscore-umd.js"];
const given = process.argv.slice(2).filter((file) => /\.[cm]?js$/.test(file));
const files = given.length > 0 ? given : libraries.map((name) => join(root, "tests/node_modules", name));

function timeHighlightJs(source) {
  const times = Array.from({ length: 4 }, () => {
    const start = performance.now();
    hljs.highlight(source, { language: "javascript" });
    return performance.now() - start;
  });
  return Math.min(...times);
}

function timeTenfold(file) {
  try {
    return timeInProcess("highlight", "html", file, 0.3).ms;
  } catch {
    return NaN; // a module cannot be repeated
  }
}

const rows = files.map((file) => {
  const source = readFileSync(file, "utf8");
  const tenfold = join(scratchFolder(), "tenfold.js");
  writeFileSync(tenfold, `{\n${source}\n}\n`.repeat(10));
  let [theirs, ours, oursTenfold] = [Infinity, Infinity, Infinity];
  for (let round = 0; round < ROUNDS; round++) {
    theirs = Math.min(theirs, timeHighlightJs(source));
    ours = Math.min(ours, timeInProcess("highlight", "html", file, 0.3).ms);
    oursTenfold = Math.min(oursTenfold, timeTenfold(tenfold));
  }
  return {
    file: basename(file),
    kB: Buffer.byteLength(source) / 1000,
    "highlight.js ms": theirs,
    "hopstage ms": ours,
    "times faster": theirs / ours,
    "ten times the input takes": oursTenfold / ours,
  };
});
printTable(rows);
