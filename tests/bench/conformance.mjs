// Measures the parser and printer on a copy of tc39/test262-parser-tests:
//
//   node tests/bench/conformance.mjs FOLDER [--verbose]
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { filesIn, serve } from "../support/hopstage.mjs";
import { acornAccepts, postSource, roundTripFault } from "../support/source_round_trip.mjs";

const [folder, verbose] = process.argv.slice(2);
if (!folder) throw new Error("usage: conformance.mjs FOLDER [--verbose]");

async function wronglyAccepted(server, source, isModule) {
  const { status, text } = await postSource(server, source, { file: isModule ? "test.mjs" : "test.js" });
  if (status >= 500) return { cause: `status ${status}`, detail: text };
  if (status !== 200) return undefined;
  if (acornAccepts(source, isModule)) return { cause: "accepted, and legal today by acorn" };
  return { cause: acornAccepts(source, true) ? "accepted as a module" : "accepted" };
}

async function report(server, part, faultOf) {
  const files = filesIn(join(folder, part), ".js");
  const causes = new Map();
  for (const file of files) {
    const source = readFileSync(file, "utf8");
    const fault = await faultOf(server, source, file.endsWith(".module.js"));
    if (!fault) continue;
    causes.set(fault.cause, [...(causes.get(fault.cause) ?? []), basename(file)]);
    if (verbose) console.log(`--- ${part}/${basename(file)}: ${fault.cause}\n${source}\n${fault.detail ?? ""}`);
  }
  const faults = [...causes.values()].flat().length;
  console.log(`${part}: ${files.length - faults} of ${files.length}`);
  for (const [cause, names] of causes) console.log(`  ${names.length} ${cause}: ${names.join(" ")}`);
}

const server = await serve();
try {
  await report(server, "pass", roundTripFault);
  await report(server, "fail", wronglyAccepted);
  await report(server, "early", wronglyAccepted);
} finally {
  await server.stop();
}
