// Walks over children, with a stack of their own. Until a handler wants a node, it is only an id.
"use strict";
const { UNSENT } = require("./cell.js");
const { Graph } = require("./graph.js");
const { Tag } = require("./heap.js");
const { checkHandlers } = require("./slips.js");
const { splice } = require("./splicing.js");
const { describe } = require("./values.js");

/**
 * @typedef {import("./cell.js").Cell} Cell
 * @typedef {import("./cell.js").NodeClass} NodeClass
 * @typedef {number | Cell} Reference
 * @typedef {number | unknown[]} Items a word of the heap, or a copy of what the script holds
 */

const NO_NODE = -1;
const END = -2;

// Which nodes a walk has reached. Reused, so that a short walk costs little in a large program.
class Marks {
  /** @type {Marks[]} */
  static spare = [];
  stamps = new Uint32Array(0);
  stamp = 0;

  /** @param {number} count */
  static take(count) {
    const marks = Marks.spare.pop() ?? new Marks();
    if (marks.stamps.length < count || marks.stamp === 0xffffffff) {
      marks.stamps = new Uint32Array(count * 2);
      marks.stamp = 0;
    }
    marks.stamp++;
    return marks;
  }
}

class Walk {
  /** @param {any} handlers @param {boolean} childrenFirst */
  constructor(handlers, childrenFirst) {
    this.graph = Graph.now();
    checkHandlers(handlers, this.graph.table.constructors);
    this.handlers = handlers;
    this.childrenFirst = childrenFirst;
    this.countAtStart = this.graph.rows.length;
    this.marks = Marks.take(this.countAtStart);
    /** Nodes that had no id at the start. @type {Set<Cell>} */
    this.reached = new Set();
    /** By class. @type {(Function | null | undefined)[]} */
    this.chosen = new Array(this.graph.classes.length);
    /** @type {Map<Cell, Cell[]>} */
    this.replacements = new Map();
  }

  end() {
    Marks.spare.push(this.marks);
  }

  /** @param {Reference} node */
  cell(node) {
    return typeof node === "number" ? this.graph.cellAt(node) : node;
  }

  /** @param {Reference} node */
  classOf(node) {
    return typeof node === "number" ? this.graph.classAt(node) : node.info;
  }

  /** @param {NodeClass} info @returns {Function | null} */
  handlerFor(info) {
    let handler = this.chosen[info.index];
    if (handler === undefined) {
      const own = this.handlers[info.name];
      const inherited = () =>
        info.parent < 0 ? null : this.handlerFor(this.graph.classes[info.parent]);
      this.chosen[info.index] = handler = typeof own === "function" ? own : inherited();
    }
    return handler ?? null;
  }

  /** @param {Reference} node */
  isOld(node) {
    const id = typeof node === "number" ? node : node.id;
    return id !== UNSENT && id < this.countAtStart;
  }

  /** True the first time. @param {Reference} node */
  reach(node) {
    if (!this.isOld(node)) {
      const cell = this.cell(node);
      return !this.reached.has(cell) && Boolean(this.reached.add(cell));
    }
    const id = typeof node === "number" ? node : node.id;
    const { stamps, stamp } = this.marks;
    if (stamps[id] === stamp) return false;
    stamps[id] = stamp;
    return true;
  }

  /**
   * A field as it is when the walk reaches it. Siblings that a handler adds are not walked, or one
   * that adds a node of its own class would never end.
   * @param {Reference} holder @param {number} slot
   * @returns {Items}
   */
  itemsIn(holder, slot) {
    const { graph } = this;
    const held = (typeof holder === "number" ? graph.cells[holder] : holder)?.held?.[slot];
    if (held !== undefined) return Array.isArray(held) ? held.slice() : [held];
    const id = typeof holder === "number" ? holder : holder.id;
    return id === UNSENT ? Tag.LIST : graph.heap.words[graph.rows[id] + 1 + slot];
  }

  /** @param {Items} items @param {number} index @returns {Reference} */
  childAt(items, index) {
    const { graph } = this;
    if (typeof items !== "number") {
      return index < items.length ? (graph.cellOf(items[index]) ?? NO_NODE) : END;
    }
    const isList = (items & 15) === Tag.LIST;
    if (index >= (isList ? graph.heap.lengthOf(items) : 1)) return END;
    const word = isList ? graph.heap.itemOf(items, index) : items;
    return (word & 15) === Tag.NODE ? word >>> 4 : NO_NODE;
  }

  /** Gives the nodes that take this one's place, unless it stays. @param {Function} handler @param {Cell} cell @param {unknown[]} extra */
  call(handler, cell, extra) {
    const result = handler.call(this.handlers, cell.node, ...extra);
    if (result === undefined || result === cell.node) return undefined;
    const nodes = Array.isArray(result) ? result.flat() : result === null ? [] : [result];
    const cells = nodes.map((node) => {
      const replacement = this.graph.cellOf(node);
      if (!replacement) {
        throw new TypeError(
          `the handler of a ${cell.info.name} returned ${describe(node)}: return a node or an ` +
            "array of nodes to replace it, null to remove it, or nothing to keep it",
        );
      }
      this.reach(replacement);
      return replacement;
    });
    this.replacements.set(cell, cells);
    return cells;
  }

  /** @param {Reference} start @param {unknown[]} extra */
  children(start, extra) {
    /** For each level above: its holder, step, items and index. @type {any[]} */
    const stack = [];
    let holder = start;
    let slots = this.classOf(holder).walked;
    let step = -1;
    /** @type {Items} */
    let items = Tag.LIST;
    let index = -1;
    for (;;) {
      let child = this.childAt(items, ++index);
      if (child === END) {
        if (++step < slots.length) {
          items = this.itemsIn(holder, slots[step]);
          index = -1;
          continue;
        }
        if (stack.length === 0) return;
        child = holder;
        index = stack.pop();
        items = stack.pop();
        step = stack.pop();
        holder = stack.pop();
        slots = this.classOf(holder).walked;
      } else if (child === NO_NODE) {
        continue;
      } else if (!this.reach(child)) {
        this.share(holder, slots[step], index, child);
        continue;
      } else if (this.childrenFirst || !this.handlerFor(this.classOf(child))) {
        stack.push(holder, step, items, index);
        holder = child;
        slots = this.classOf(child).walked;
        items = Tag.LIST;
        step = index = -1;
        continue;
      }
      const handler = this.handlerFor(this.classOf(child));
      if (!handler) continue;
      const cell = this.cell(child);
      const result = this.call(handler, cell, extra);
      if (result) splice(this.cell(holder), slots[step], cell, result, index);
    }
  }

  /**
   * A child that was replaced under one parent is replaced under the others. A new node holds the
   * old one on purpose: it may be its replacement.
   * @param {Reference} holder @param {number} slot @param {number} index @param {Reference} child
   */
  share(holder, slot, index, child) {
    if (this.replacements.size === 0 || !this.isOld(holder)) return;
    const cell = this.cell(child);
    const replacement = this.replacements.get(cell);
    if (replacement) splice(this.cell(holder), slot, cell, replacement, index);
  }

  /** The node itself and then, unless a handler takes over, its children. @param {Cell} cell @param {unknown[]} extra */
  node(cell, extra) {
    this.reach(cell);
    const handler = this.handlerFor(cell.info);
    if (this.childrenFirst || !handler) this.children(cell, extra);
    const nodes = ((handler && this.call(handler, cell, extra)) ?? [cell]).map(({ node }) => node);
    return nodes.length > 1 ? nodes : (nodes[0] ?? null);
  }

  /** Takes a node, an interned ast, or an array of nodes. @param {any} subject @param {unknown[]} extra @returns {any} */
  anything(subject, extra) {
    if (Array.isArray(subject)) {
      let done = 0;
      for (const item of [...subject]) {
        const result = this.anything(item, extra);
        const index = result === item ? -1 : subject.indexOf(item, Math.max(done - 1, 0));
        if (index >= 0) subject.splice((done = index), 1, ...[result ?? []].flat());
      }
    } else if (subject?.__ast__) {
      const program = this.anything(subject.__ast__, extra);
      if (!this.graph.cellOf(program))
        throw new TypeError("a J2SProgram cannot be removed or split");
      subject.__ast__ = program;
    } else {
      const cell = this.graph.cellOf(subject);
      if (cell) return this.node(cell, extra);
    }
    return subject;
  }
}

/** The outermost walk of each walker: those that its handlers start are parts of it. @type {WeakMap<object, Walk>} */
const walks = new WeakMap();

/** @param {object} walker @param {(walk: Walk) => unknown} work */
function outermost(walker, work) {
  const walk = new Walk(walker, false);
  walks.set(walker, walk);
  try {
    return work(walk);
  } finally {
    walks.delete(walker);
    walk.end();
  }
}

class HopcAstWalker {
  /** @param {object} [handlers] */
  constructor(handlers) {
    Object.assign(this, handlers);
  }

  /** Walks a node's children, or the whole of an ast or array. @param {any} subject @param {unknown[]} extra @returns {any} */
  walk(subject, ...extra) {
    const walk = walks.get(this);
    if (!walk)
      return outermost(this, () => HopcAstWalker.prototype.walk.call(this, subject, ...extra));
    if (Array.isArray(subject) || subject?.__ast__) return walk.anything(subject, extra);
    walk.children(walk.graph.requireCell(subject, "walk"), extra);
    return subject;
  }

  /** Gives a node to its own handler, and returns the result. @param {unknown} subject @param {unknown[]} extra */
  walkNode(subject, ...extra) {
    const walk = walks.get(this);
    if (walk) return walk.anything(subject, extra);
    return outermost(this, (started) => started.anything(subject, extra));
  }
}

/** Calls each node's handler after its children's. @param {any} subject @param {object} handlers */
function rewrite(subject, handlers) {
  const walk = new Walk(handlers, true);
  try {
    if (!Array.isArray(subject)) walk.graph.requireCell(subject, "rewrite");
    return walk.anything(subject, []);
  } finally {
    walk.end();
  }
}

module.exports = { HopcAstWalker, rewrite };
