// From source to HTML, in process, against highlight.js; with ten times the input; and the token
// stream against `identity`, from source and from a request.
//
//   ./dev bench highlight [FILE.js...]
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import hljs from "highlight.js";
import { root, scratchFolder, timeInProcess } from "../support/hopstage.mjs";
import { writeRequests } from "./as_hopc.mjs";
import { printTable } from "./inputs.mjs";
import { inTurns, median, medianTime, ratios, withSpread } from "./timing.mjs";

const libraries = ["acorn7/dist/acorn.js", "lodash/lodash.js", "underscore/underscore-umd.js", "moment/moment.js"];
const given = process.argv.slice(2).filter((file) => /\.[cm]?js$/.test(file));
const files = given.length > 0 ? given : libraries.map((name) => join(root, "tests/node_modules", name));

/** NaN for what cannot be done: a module cannot be repeated, and hopc does not take every form. */
function unlessRefused(work) {
  try {
    return work();
  } catch {
    return NaN;
  }
}

const rows = [];
for (const file of files) {
  const source = readFileSync(file, "utf8");
  const tenfold = join(scratchFolder(), "tenfold.js");
  writeFileSync(tenfold, `{\n${source}\n}\n`.repeat(10));
  const request = unlessRefused(() => writeRequests(scratchFolder(), "input", source).graph);
  const time = (pipeline, emit, input) => timeInProcess(pipeline, emit, input, 0.15).medianMs;
  const ms = await inTurns(5, {
    theirs: () => medianTime(() => hljs.highlight(source, { language: "javascript" }), 0.15),
    html: () => time("highlight", "html", file),
    tenfold: () => unlessRefused(() => time("highlight", "html", tenfold)),
    identity: () => time("identity", "", file),
    tokens: () => time("highlight", "tokens", file),
    requestIdentity: () => request && time("identity", "", request),
    requestTokens: () => request && time("highlight", "tokens", request),
  });
  rows.push({
    file: basename(file),
    kB: Buffer.byteLength(source) / 1000,
    "highlight.js ms": median(ms.theirs),
    "hopstage ms": median(ms.html),
    "times faster": withSpread(ratios(ms.theirs, ms.html)),
    "ten times the input takes": withSpread(ratios(ms.tenfold, ms.html)),
    "tokens, times identity": withSpread(ratios(ms.tokens, ms.identity)),
    "the same from a request": withSpread(ratios(ms.requestTokens, ms.requestIdentity)),
  });
}
printTable(rows);
