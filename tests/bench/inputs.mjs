// What the benchmarks share: their default inputs, and their tables.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { captures, filesIn, large, scratchFolder } from "../support/hopstage.mjs";

/** The given requests, unpacked if need be; else two small captures and the large ones. */
export function requestFiles(given) {
  const small = ["url", "graph"].map((dialect) => join(captures, `3.7/${dialect}-syntax/factorial.request`));
  const files = given.length > 0 ? given : [...small, ...(existsSync(large) ? filesIn(large, ".gz") : [])];
  const folder = scratchFolder();
  return files.map((file) => {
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
