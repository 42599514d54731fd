// Reads and draws what `emit=diffs` gives: a unified diff for each stage that changed something.

import { make } from "../shared/dom.js";

/**
 * @typedef {object} Line
 * @property {string} sign `+`, `-`, a space, or `@` for the gap between hunks
 * @property {string} text
 * @property {number} number in the text after the stage, or before it for a removed line
 * @property {string} [twin] the line that replaced it, or that it replaced
 */

/** @param {Line[]} lines */
function pairTwins(lines) {
  for (let start = 0; start < lines.length; start++) {
    let middle = start;
    while (lines[middle]?.sign === "-") middle++;
    let end = middle;
    while (lines[end]?.sign === "+") end++;
    for (let step = 0; end - middle === middle - start && start + step < middle; step++) {
      lines[start + step].twin = lines[middle + step].text;
      lines[middle + step].twin = lines[start + step].text;
    }
    start = Math.max(start, end - 1);
  }
}

/**
 * The lines by stage. Hunks are read by their counts, since a program's line can look like a header.
 * @param {string} diff
 */
export function parseDiff(diff) {
  /** @type {Map<string, Line[]>} */
  const stages = new Map();
  /** @type {Line[]} */
  let lines = [];
  let [before, beforeEnd, after, afterEnd] = [0, 0, 0, 0];
  for (const line of diff.split("\n")) {
    if (line.startsWith("\\")) continue;
    if (before < beforeEnd || after < afterEnd) {
      const sign = line[0];
      lines.push({ sign, text: line.slice(1), number: sign === "-" ? before : after });
      if (sign !== "+") before++;
      if (sign !== "-") after++;
    } else if (line.startsWith("+++ ")) {
      const stage = line.slice(line.lastIndexOf("\tafter ") + "\tafter ".length);
      stages.set(stage, (lines = stages.get(stage) ?? []));
    } else {
      const hunk = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(line);
      if (!hunk) continue;
      [before, after] = [Number(hunk[1]), Number(hunk[3])];
      [beforeEnd, afterEnd] = [before + Number(hunk[2] ?? 1), after + Number(hunk[4] ?? 1)];
      if (lines.length > 0) lines.push({ sign: "@", text: "", number: 0 });
    }
  }
  stages.forEach(pairTwins);
  return stages;
}

/** @param {Line} line */
export function drawDiffLine({ sign, text, number, twin }) {
  if (sign === "@") return make("div", "diff-gap", "⋯");
  let [from, to] = [0, twin === undefined ? 0 : text.length];
  if (twin !== undefined) {
    const shorter = Math.min(text.length, twin.length);
    while (from < shorter && text[from] === twin[from]) from++;
    const shift = twin.length - text.length;
    while (to > from && to + shift > from && text[to - 1] === twin[to + shift - 1]) to--;
  }
  const changed = from < to && make("mark", "", text.slice(from, to));
  const code = make("code", "", text.slice(0, from), changed, text.slice(to));
  const row = make("div", sign === "+" ? "added" : sign === "-" ? "removed" : "", code);
  row.dataset.margin = `${number} ${sign === "-" ? "−" : sign}`;
  return row;
}
