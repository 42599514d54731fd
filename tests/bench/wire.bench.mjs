// Intern plus extern, in process, against simdjson's DOM parse plus minify. Then what a stage that
// edits adds.
//
//   ./dev bench wire [FILE...]
import { statSync } from "node:fs";
import { timeInProcess } from "../support/hopstage.mjs";
import { printTable, requestFiles } from "./inputs.mjs";
import { label } from "./servers.mjs";
import { inTurns, median, withSpread } from "./timing.mjs";

const rows = [];
for (const file of requestFiles(process.argv.slice(2))) {
  const timed = (stage) => () => timeInProcess(stage, "", file, 0.15);
  const runs = await inTurns(7, { identity: timed("identity"), touch: timed("touch"), js2http: timed("js2http") });
  const times = (stage) => runs[stage].map(({ medianMs }) => medianMs);
  rows.push({
    request: label(file),
    MB: statSync(file).size / 1e6,
    ms: withSpread(times("identity")),
    "times as fast as simdjson": withSpread(runs.identity.map(({ simdjsonMs, medianMs }) => simdjsonMs / medianMs)),
    "one edit ms": median(times("touch")),
    "js2http ms": median(times("js2http")),
  });
}
printTable(rows);
