// What stands behind the nodes that a script sees.
"use strict";

/**
 * @typedef {{ name: string, alias: string, form: string, child: boolean, required: boolean,
 *   positional?: boolean }} Field
 * @typedef {{ name: string, parent: number, fields: Field[], walked: number[],
 *   hopOrder: string[] }} ClassSetup
 * @typedef {ClassSetup & { index: number, prototype: object, slots: Map<string, number> }} NodeClass
 */

/** The property of a node that holds its cell. */
const CELL = Symbol("cell");
/** The id of a node that hopstage does not have yet. */
const UNSENT = -1;
const STEPS_BACK = 8;

class Cell {
  /**
   * @param {import("./graph.js").Graph} graph
   * @param {NodeClass} info
   * @param {number} id
   * @param {any} node
   */
  constructor(graph, info, id, node) {
    this.graph = graph;
    this.info = info;
    this.id = id;
    this.node = node;
    /**
     * By slot, the values that the script has set, and the arrays and symbols that it was given
     * and so may have changed. The rest stay in the heap.
     * @type {any[] | null}
     */
    this.held = null;
    this.recent = false;
    /** The node that the script last put this one in. @type {Cell | null} */
    this.holder = null;
    /** Where in a list a child was last found. */
    this.lastIndex = 0;
    /** A block that was made to hold this statement and others. @type {Cell | null} */
    this.block = null;
    /** True for a statement that was removed, until it is known to be back. */
    this.removed = false;
    node[CELL] = this;
  }

  /** @param {Cell} holder */
  putIn(holder) {
    this.holder = holder;
    this.removed = false;
  }
}

/**
 * Scripts mostly go in order, so a long list is not searched from its start each time.
 * @param {Cell} parent @param {unknown[]} list @param {Cell} child
 */
function indexIn(parent, list, child) {
  let found = list.indexOf(child.node, Math.max(parent.lastIndex - STEPS_BACK, 0));
  if (found < 0) found = list.indexOf(child.node);
  if (found >= 0) parent.lastIndex = found;
  return found;
}

/** -1 if the parent does not hold the child. @param {Cell} parent @param {Cell} child */
function slotHolding(parent, child) {
  const found = parent.info.walked.find((slot) => {
    const value = parent.graph.read(parent, slot);
    return Array.isArray(value) ? indexIn(parent, value, child) >= 0 : value === child.node;
  });
  return found ?? -1;
}

module.exports = { CELL, UNSENT, Cell, indexIn, slotHolding };
