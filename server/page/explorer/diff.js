// Draws what `emit=changes` gives.

import { make } from "../shared/dom.js";
import { batched } from "./batched.js";

/**
 * @typedef {object} Line
 * @property {string} sign `+`, `-` or a space
 * @property {number} line in the text after the stage, or before it for a removed line
 * @property {string[]} parts unchanged and changed text in turn
 */

/**
 * A stage that ran twice has the hunks of both runs.
 * @param {string} changes
 */
export function hunksByStage(changes) {
  /** @type {Map<string, Line[][]>} */
  const stages = new Map();
  for (const line of changes.split("\n").filter(Boolean)) {
    const { stage, hunks } = JSON.parse(line);
    stages.set(stage, (stages.get(stage) ?? []).concat(hunks));
  }
  return stages;
}

/** @param {Line[][]} hunks */
export function countsOf(hunks) {
  if (hunks.length === 0) return [make("span", "quiet", "source unchanged")];
  /** @param {string} sign */
  const count = (sign) => hunks.flat().filter((line) => line.sign === sign).length;
  return [
    make("span", "added-count", `+${count("+")}`),
    make("span", "removed-count", `−${count("-")}`),
  ];
}

/** @param {Line[][]} hunks */
export function drawDiff(hunks) {
  const rows = hunks.flatMap((lines) => [undefined, ...lines]).slice(1);
  return (
    rows.length > 0 &&
    batched("diff", rows, 200, (line) => (line ? drawLine(line) : make("div", "diff-gap", "⋯")))
  );
}

/** @param {Line} line */
function drawLine({ sign, line, parts }) {
  const code = make(
    "code",
    "",
    ...parts.map((text, index) => (index % 2 ? make("mark", "", text) : text)),
  );
  const row = make("div", sign === "+" ? "added" : sign === "-" ? "removed" : "", code);
  row.dataset.margin = `${line} ${sign === "-" ? "−" : sign}`;
  return row;
}
