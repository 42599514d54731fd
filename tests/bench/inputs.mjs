// What the benchmarks share: their default inputs, and their tables.
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { captures, root, scratchFolder } from "../support/hopstage.mjs";
import { writeRequests } from "./as_hopc.mjs";

/** Libraries that nothing was tuned to, one of them minified. */
export const untuned = Object.entries({ moment: "moment/moment.js", "jquery.min": "jquery/dist/jquery.min.js" })
  .map(([name, path]) => ({ name, source: readFileSync(join(root, "tests/node_modules", path), "utf8") }));

/** The given requests, unpacked if need be; else a small capture and the untuned libraries, in both dialects. */
export function requestFiles(given) {
  const folder = scratchFolder();
  if (given.length === 0) {
    const small = ["url", "graph"].map((dialect) => join(captures, `3.7/${dialect}-syntax/factorial.request`));
    return [...small, ...untuned.map(({ name, source }) => writeRequests(folder, name, source)).flatMap(({ url, graph }) => [url, graph])];
  }
  return given.map((file) => {
    if (!file.endsWith(".gz")) return file;
    const unpacked = join(folder, basename(file, ".gz"));
    writeFileSync(unpacked, gunzipSync(readFileSync(file)));
    return unpacked;
  });
}

/** Prints objects with the same keys as a Markdown table, with numbers to three digits. */
export function printTable(rows) {
  const text = (value) => (typeof value === "number" ? String(Number(value.toPrecision(3))) : value);
  const lines = [Object.keys(rows[0]), ...rows.map((row) => Object.values(row).map(text))];
  const widths = lines[0].map((_, column) => Math.max(...lines.map((line) => line[column].length)));
  lines.splice(1, 0, widths.map((width) => "-".repeat(width)));
  for (const line of lines) console.log(`| ${line.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`);
}
