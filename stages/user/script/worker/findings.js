// `finding(at, details)`, in the JSON that ../../process/stated_finding.cpp reads.
"use strict";
const { describe } = require("./values.js");

/** JSON has no spelling in UTF-8 for half a surrogate pair. @param {string} _ @param {unknown} value */
const wellFormed = (_, value) =>
  typeof value === "string" ? Buffer.from(value).toString() : value;

/**
 * @param {import("./graph.js").Graph} graph
 * @param {(node: unknown) => { begin: number, end: number } | undefined} spanOf
 * @param {any} at
 * @param {any} details
 */
function finding(graph, spanOf, at, details) {
  if (typeof details !== "object" || details === null) {
    throw new TypeError(
      `finding takes a place and { severity, code, message, fix }, not ${describe(details)}`,
    );
  }
  const stated = { ...details };
  /** @param {any} place */
  const isSpan = (place) => !graph.cellOf(place) && place?.begin !== undefined;
  let node = false;
  if (isSpan(at)) stated.span = [at.begin, at.end];
  else if (at !== undefined && at !== null) node = graph.requireCell(at, "finding").node;

  if (Array.isArray(details.fix?.edits)) {
    let placed = true;
    const edits = details.fix.edits.map((/** @type {any} */ { at: place, ...edit }) => {
      if (place === undefined) return edit;
      const span = isSpan(place) ? place : spanOf(place);
      placed &&= span !== undefined;
      return { ...edit, span: [span?.begin, span?.end] };
    });
    stated.fix = placed ? { ...details.fix, edits } : undefined;
  }
  graph.tell("finding", node, JSON.stringify(stated, wellFormed));
}

module.exports = { finding };
