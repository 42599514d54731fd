// Finds a node's parent, and asks hopstage again only when an edit has made its answer wrong.
"use strict";
const { Changes } = require("./graph.js");
const { Tag } = require("./heap.js");

/** @typedef {import("./cell.js").Cell} Cell */

/** @param {Cell} parent @param {Cell} child */
function holds(parent, child) {
  return parent.info.walked.some((slot) => {
    const value = parent.graph.read(parent, slot);
    if (!Array.isArray(value)) return value === child.node;
    // Scripts mostly ask in order, so a long list is not searched from its start each time.
    let found = value.indexOf(child.node, parent.lastIndex);
    if (found < 0) found = value.indexOf(child.node);
    if (found >= 0) parent.lastIndex = found;
    return found >= 0;
  });
}

/** @param {import("./graph.js").Graph} graph */
function parentFinder(graph) {
  /** @type {number} */
  let parents = Tag.LIST;
  /** @param {Cell} cell */
  const recorded = ({ id }) => {
    const word = id >= 0 && id < graph.heap.lengthOf(parents) ? graph.heap.itemOf(parents, id) : 0;
    return (word & 15) === Tag.NODE ? graph.cellAt(word >>> 4) : undefined;
  };
  return (/** @type {unknown} */ node) => {
    const cell = graph.requireCell(node, "parentOf");
    if (cell === graph.root) return undefined;
    const known = [cell.holder, recorded(cell)].find((parent) => parent && holds(parent, cell));
    if (known) return known.node;
    parents = graph.ask(Changes.ALL, "parents");
    return recorded(cell)?.node;
  };
}

module.exports = { parentFinder };
