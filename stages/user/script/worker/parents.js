// Finds a node's parent, and asks hopstage again only when an edit has made its answer wrong.
"use strict";
const { slotHolding } = require("./cell.js");
const { Changes, Tag } = require("./heap.js");

/** @typedef {import("./cell.js").Cell} Cell */

// How far towards the root an answer is checked, so that a deep tree does not make each one slow.
const MOST_STEPS = 40;

class Parents {
  /** hopstage's last answer, by id. @type {number | undefined} */
  #recorded;
  /** The nodes whose children are in that answer, or have been given their holder. */
  #indexed = 0;
  #steps = 0;
  /** Whether the last search ended at a statement that is surely out of the tree. */
  #metRemoved = false;
  /** Lists of statements that the script has, and may add to unseen. @type {Set<unknown[]>} */
  lent = new Set();

  /** @param {import("./graph.js").Graph} graph */
  constructor(graph) {
    this.graph = graph;
  }

  /** @param {Cell} cell */
  of(cell) {
    if (cell === this.graph.root) return undefined;
    if (this.#recorded !== undefined) {
      this.#indexNewNodes();
      this.#steps = MOST_STEPS;
      this.#metRemoved = false;
      const known = this.#attachedParent(cell);
      if (known || this.#metRemoved) return known;
    }
    this.#recorded = this.graph.ask(Changes.ALL, "parents");
    this.#indexed = this.graph.rows.length;
    return this.#recordedParent(cell);
  }

  /** Templates move nodes without setting a field here. */
  #indexNewNodes() {
    const { graph } = this;
    while (this.#indexed < graph.rows.length) {
      const parent = graph.cellAt(this.#indexed++);
      for (const child of parent.info.walked.flatMap((slot) => graph.read(parent, slot))) {
        const cell = graph.cellOf(child);
        if (cell && !(cell.holder && cell.holder.id > parent.id)) cell.putIn(parent);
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
    if (cell.removed && ![...this.lent].some((list) => list.includes(cell.node))) {
      this.#metRemoved = true;
      return undefined;
    }
    for (const parent of [this.#recordedParent(cell), cell.holder]) {
      if (!parent || slotHolding(parent, cell) < 0) continue;
      if (parent === this.graph.root || --this.#steps <= 0 || this.#attachedParent(parent)) {
        return parent;
      }
    }
  }
}

module.exports = { Parents };
