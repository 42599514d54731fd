// The program as Hop's `extern` writes it, `{ "__ast__": tree }`, and the way back.
"use strict";
const { CELL } = require("./cell.js");

/**
 * @typedef {import("./cell.js").Cell} Cell
 * @typedef {import("./cell.js").Field} Field
 * @typedef {import("./graph.js").Graph} Graph
 */

/** @param {any} value */
const isNested = (value) => value?.__ast__?.__node__ !== undefined && !value.__ast__[CELL];

/** JSON has no spelling for some numbers. @param {unknown} value */
function scalarText(value) {
  if (typeof value === "bigint") return `{"__bigint__":"${value}"}`;
  if (Object.is(value, -0)) return `{"__number__":"-0"}`;
  if (typeof value === "number" && !Number.isFinite(value)) return `{"__number__":"${value}"}`;
  return JSON.stringify(value ?? null);
}

/** Every node must have been sent, so that it has an id. @param {Graph} graph */
function nestedText(graph) {
  /** Source has no keys, so there a declaration's id serves. @param {Cell} cell */
  const keyOf = ({ node, id }) => (Number.isInteger(node.key) ? node.key : -id);
  /** @type {Set<Cell>} */
  const open = new Set();
  /** @type {Set<Cell>} */
  const begun = new Set();
  /** What is still to write, last first. @type {(string | (() => void))[]} */
  const pending = ["}", () => writeNode(graph.root)];
  let text = '{"__ast__":';

  /** @param {any} value @param {Field} field @returns {string | (() => void)} */
  function stepFor(value, field) {
    if (Array.isArray(value)) return () => writeList(value, field);
    const cell = graph.cellOf(value);
    if (!cell) return scalarText(value);
    // Headers and exports are no children, but are written nowhere else.
    const isHere = field.child || (field.name !== "decl" && !begun.has(cell));
    if (isHere && !open.has(cell)) return () => writeNode(cell);
    return JSON.stringify({ __ref__: keyOf(cell), __id__: cell.id });
  }
  /** @param {unknown[]} items @param {Field} field */
  function writeList(items, field) {
    text += "[";
    pending.push("]");
    for (let index = items.length; index-- > 0;) {
      pending.push(stepFor(items[index], field), index > 0 ? "," : "");
    }
  }
  /** @param {Cell} cell */
  function writeNode(cell) {
    text += `{"__node__":${JSON.stringify(cell.info.name)},"__id__":${cell.id}`;
    open.add(cell);
    begun.add(cell);
    pending.push("}", () => open.delete(cell));
    const { fields } = cell.info;
    for (let slot = fields.length; slot-- > 0;) {
      const field = fields[slot];
      const value = isKey(field) ? keyOf(cell) : graph.read(cell, slot);
      if (value === undefined) continue;
      pending.push(() => pending.push(stepFor(value, field)), `,${JSON.stringify(field.name)}:`);
    }
  }
  for (let step; (step = pending.pop()) !== undefined;) {
    if (typeof step === "string") text += step;
    else step();
  }
  return text;
}

/** A J2SSwitch has a `key` of another kind. @param {Field} field */
const isKey = ({ name, form }) => name === "key" && form !== "node";

/** @param {any} left @param {any} right @returns {boolean} */
function isSame(left, right) {
  if (Object.is(left, right)) return true;
  if (Object(left) !== left || Object(right) !== right || left[CELL] || right[CELL]) return false;
  if (!Array.isArray(left)) return JSON.stringify(left) === JSON.stringify(right);
  return left.length === right.length && left.every((item, index) => isSame(item, right[index]));
}

/** Gives each written node its node in the program: the same as before, or else a new one. @param {Graph} graph @param {any} root */
function nodesFor(graph, root) {
  /** @type {Map<any, Cell>} */
  const cells = new Map();
  const count = graph.rows.length;
  const pending = [root];
  for (let value; pending.length > 0;) {
    if (Object((value = pending.pop())) !== value || cells.has(value) || value[CELL]) continue;
    const { __node__, __id__: id } = value;
    if (value === root) {
      cells.set(value, graph.root);
    } else if (__node__ !== undefined) {
      const isKnown = id >>> 0 === id && id < count && graph.classAt(id).name === __node__;
      const cell = isKnown ? graph.cellAt(id) : graph.requireCell({ __node__ }, "hopc.intern");
      cells.set(value, cell);
    }
    for (const name in value) pending.push(value[name]);
  }
  return cells;
}

/** Makes the program what a parsed `{ "__ast__": tree }` says. @param {Graph} graph @param {any} form */
function applyNested(graph, form) {
  const cells = nodesFor(graph, form.__ast__);
  const byKey = new Map([...cells].map(([written, { node }]) => [written.key, node]));
  /** @type {Map<unknown, unknown>} */
  const byId = new Map([...cells].map(([written, { node }]) => [written.__id__, node]));
  /** @param {any} value @returns {unknown} */
  function valueOf(value) {
    if (Object(value) !== value) return value;
    if (Array.isArray(value)) return value.map(valueOf);
    if ("__number__" in value) return Number(value.__number__);
    if ("__bigint__" in value) return BigInt(value.__bigint__);
    if ("__undefined__" in value) return null;
    if (!("__ref__" in value)) return cells.get(value)?.node ?? value;
    const { __ref__: key, __id__: id } = value;
    const target = byId.get(id ?? NaN) ?? byKey.get(key ?? NaN) ?? graph.cells[id]?.node;
    if (target) return target;
    throw new TypeError(`hopc.intern: no node has the key ${key}, which a __ref__ names`);
  }
  // A shared node is written twice, and the copy that was left alone must not undo the other.
  const edits = [];
  for (const [written, cell] of cells) {
    for (const name in written) {
      if (name === "__node__" || name === "__id__") continue;
      const slot = graph.table.slotNamed(cell.info, name);
      if (isKey(cell.info.fields[slot])) continue;
      const value = valueOf(written[name]);
      if (!isSame(value, graph.read(cell, slot))) edits.push({ cell, slot, value });
    }
  }
  for (const { cell, slot, value } of edits) graph.write(cell, slot, value);
}

module.exports = { applyNested, isNested, nestedText };
