// Intern plus extern, in process, against simdjson's DOM parse plus minify. Then what lifting
// and lowering add, against intern.
//
//   ./dev bench wire [FILE...]
import { statSync } from "node:fs";
import { basename } from "node:path";
import { timeInProcess } from "../support/hopstage.mjs";
import { requestFiles, printTable } from "./inputs.mjs";

const files = requestFiles(process.argv.slice(2));
const rows = files.map((file) => {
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

console.log();
printTable(files.map((file) => {
  const [look, touch, js2http] = ["look", "touch", "js2http"].map((stage) => timeInProcess(stage, "", file).phases);
  return {
    request: basename(file, ".request"),
    "intern ms": look.intern,
    "lift ms": look.lift,
    "lower ms, one edit": touch.lower,
    "lower ms, js2http": js2http.lower,
    "lift / intern": look.lift / look.intern,
    "lift and lower / intern": (touch.lift + touch.lower) / touch.intern,
  };
}));
