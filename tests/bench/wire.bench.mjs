// Intern plus extern, in process, against simdjson's DOM parse plus minify.
//
//   ./dev bench wire [FILE...]
import { statSync } from "node:fs";
import { basename } from "node:path";
import { timeInProcess } from "../support/hopstage.mjs";
import { requestFiles, printTable } from "./inputs.mjs";

const rows = requestFiles(process.argv.slice(2)).map((file) => {
  const { ms, simdjsonMs, nodes } = timeInProcess("identity", "", file, 1);
  return {
    request: basename(file, ".request"),
    MB: statSync(file).size / 1e6,
    ms,
    "ns/node": (ms * 1e6) / nodes,
    "simdjson ms": simdjsonMs ?? "not JSON",
    "times as fast": simdjsonMs ? simdjsonMs / ms : "",
  };
});
printTable(rows);
