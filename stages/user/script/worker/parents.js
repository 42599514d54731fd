// Finds a node's parent, and asks hopstage again only when an edit has made its answer wrong.
"use strict";
const { indexIn } = require("./cell.js");
const { Changes } = require("./graph.js");
const { Tag } = require("./heap.js");

/** @typedef {import("./cell.js").Cell} Cell */

// How far towards the root an answer is checked, so that a deep tree does not make each one slow.
const MOST_STEPS = 40;

/** @param {Cell} parent @param {Cell} child */
function holds(parent, child) {
  return parent.info.walked.some((slot) => {
    const value = parent.graph.read(parent, slot);
    return Array.isArray(value) ? indexIn(parent, value, child) >= 0 : value === child.node;
  });
}

class Parents {
  /** hopstage's last answer, by id. @type {number | undefined} */
  #recorded;
  /** The nodes whose children are in that answer, or have been given their holder. */
  #indexed = 0;
  #steps = 0;

  /** @param {import("./graph.js").Graph} graph */
  constructor(graph) {
    this.graph = graph;
  }

  /** @param {unknown} node */
  of(node) {
    const cell = this.graph.requireCell(node, "parentOf");
    if (cell === this.graph.root) return undefined;
    if (this.#recorded !== undefined) {
      this.#indexNewNodes();
      this.#steps = MOST_STEPS;
      const known = this.#attachedParent(cell);
      if (known) return known.node;
    }
    this.#recorded = this.graph.ask(Changes.ALL, "parents");
    this.#indexed = this.graph.rows.length;
    return this.#recordedParent(cell)?.node;
  }

  /** Templates move nodes without setting a field here. */
  #indexNewNodes() {
    const { graph } = this;
    while (this.#indexed < graph.rows.length) {
      const parent = graph.cellAt(this.#indexed++);
      for (const child of parent.info.walked.flatMap((slot) => graph.read(parent, slot))) {
        const cell = graph.cellOf(child);
        if (cell && !(cell.holder && cell.holder.id > parent.id)) cell.holder = parent;
      }
    }
  }

  /** @param {Cell} cell */
  #recordedParent({ id }) {
    const { heap } = this.graph;
    const list = this.#recorded ?? Tag.LIST;
    const word = id >= 0 && id < heap.lengthOf(list) ? heap.itemOf(list, id) : Tag.UNSET;
    return (word & 15) === Tag.NODE ? this.graph.cellAt(word >>> 4) : undefined;
  }

  /**
   * A node that has been replaced, or not yet put in place, holds its children all the same.
   * @param {Cell} cell @returns {Cell | undefined}
   */
  #attachedParent(cell) {
    for (const parent of [this.#recordedParent(cell), cell.holder]) {
      if (!parent || !holds(parent, cell)) continue;
      if (parent === this.graph.root || --this.#steps <= 0 || this.#attachedParent(parent)) {
        return parent;
      }
    }
  }
}

module.exports = { Parents };
