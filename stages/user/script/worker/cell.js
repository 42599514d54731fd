// What stands behind the nodes that a script sees.
"use strict";

/**
 * @typedef {{ name: string, alias: string, form: string, child: boolean, required: boolean,
 *   positional?: boolean }} Field
 * @typedef {{ name: string, parent: number, fields: Field[], walked: number[] }} ClassSetup
 * @typedef {ClassSetup & { index: number, prototype: object, slots: Map<string, number> }} NodeClass
 */

/** The property of a node that holds its cell. */
const CELL = Symbol("cell");
/** The id of a node that hopstage does not have yet. */
const UNSENT = -1;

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
    node[CELL] = this;
  }
}

/**
 * Scripts mostly go in order, so a long list is not searched from its start each time.
 * @param {Cell} parent @param {unknown[]} list @param {Cell} child
 */
function indexIn(parent, list, child) {
  let found = list.indexOf(child.node, parent.lastIndex);
  if (found < 0) found = list.indexOf(child.node);
  if (found >= 0) parent.lastIndex = found;
  return found;
}

module.exports = { CELL, UNSENT, Cell, indexIn };
