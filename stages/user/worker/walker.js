// Walks over children, with a stack of their own. Until a handler wants a node, it is only an id.
"use strict";
const { UNSENT } = require("./cell.js");
const { Graph } = require("./graph.js");
const { Tag } = require("./heap.js");
const { describe } = require("./values.js");

/**
 * @typedef {import("./cell.js").Cell} Cell
 * @typedef {import("./cell.js").NodeClass} NodeClass
 * @typedef {number | Cell} Reference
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
    this.handlers = handlers;
    this.childrenFirst = childrenFirst;
    this.countAtStart = this.graph.rows.length;
    this.marks = Marks.take(this.countAtStart);
    /** Nodes that had no id at the start. @type {Set<Cell>} */
    this.reached = new Set();
    /** By class. @type {(Function | null | undefined)[]} */
    this.chosen = new Array(this.graph.classes.length);
    /** @type {Map<Cell, Cell>} */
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
   * Reads the field afresh each time, as a handler may have changed it.
   * @param {Reference} holder @param {number} slot @param {number} index
   * @returns {Reference}
   */
  childAt(holder, slot, index) {
    const { graph } = this;
    const cell = typeof holder === "number" ? graph.cells[holder] : holder;
    const held = cell?.held?.[slot];
    if (held !== undefined) {
      if (!Array.isArray(held)) return index > 0 ? END : (graph.cellOf(held) ?? END);
      return index < held.length ? (graph.cellOf(held[index]) ?? NO_NODE) : END;
    }
    const id = typeof holder === "number" ? holder : holder.id;
    if (id === UNSENT) return END;
    let word = graph.heap.words[graph.rows[id] + 1 + slot];
    if ((word & 15) === Tag.LIST) {
      if (index >= graph.heap.lengthOf(word)) return END;
      word = graph.heap.itemOf(word, index);
    } else if (index > 0) {
      return END;
    }
    return (word & 15) === Tag.NODE ? word >>> 4 : NO_NODE;
  }

  /** Gives the node that takes this one's place. @param {Function} handler @param {Cell} cell @param {unknown[]} extra */
  call(handler, cell, extra) {
    const result = handler.call(this.handlers, cell.node, ...extra);
    if (result === undefined || result === cell.node) return cell;
    const replacement = this.graph.cellOf(result);
    if (!replacement) {
      const returned = describe(result);
      throw new TypeError(`the handler of a ${cell.info.name} returned ${returned}, not a node`);
    }
    this.replacements.set(cell, replacement);
    this.reach(replacement);
    return replacement;
  }

  /**
   * Puts the result where the child is now, and gives the index to go on from: the handler may
   * have added or removed siblings.
   * @param {Reference} holder @param {number} slot @param {number} index
   * @param {Cell} child @param {Cell} result
   */
  settle(holder, slot, index, child, result) {
    const now = this.childAt(holder, slot, index);
    const unmoved = now === child || (now === child.id && now !== NO_NODE);
    if (unmoved && result === child) return index + 1;
    const cell = this.cell(holder);
    const value = this.graph.read(cell, slot);
    if (!Array.isArray(value)) {
      if (result !== child) this.graph.write(cell, slot, result.node);
      return 1;
    }
    const found = unmoved ? index : value.indexOf(child.node);
    if (found < 0) return index;
    value[found] = result.node;
    result.holder = cell;
    return found + 1;
  }

  /** @param {Reference} start @param {unknown[]} extra */
  children(start, extra) {
    /** Three entries for each level: a holder, its step and its index. @type {any[]} */
    const stack = [];
    let holder = start;
    let slots = this.classOf(holder).walked;
    let step = 0;
    let index = 0;
    for (;;) {
      /** @type {Reference} */
      let child;
      if (step === slots.length) {
        if (stack.length === 0) return;
        child = holder;
        index = stack.pop();
        step = stack.pop();
        holder = stack.pop();
        slots = this.classOf(holder).walked;
      } else {
        child = this.childAt(holder, slots[step], index);
        if (child === END) {
          step++;
          index = 0;
          continue;
        }
        if (child === NO_NODE || !this.reach(child)) {
          if (child !== NO_NODE) this.share(holder, slots[step], index, child);
          index++;
          continue;
        }
        const info = this.classOf(child);
        if (this.childrenFirst || !this.handlerFor(info)) {
          stack.push(holder, step, index);
          holder = child;
          slots = info.walked;
          step = index = 0;
          continue;
        }
      }
      const handler = this.handlerFor(this.classOf(child));
      if (handler) {
        const cell = this.cell(child);
        index = this.settle(holder, slots[step], index, cell, this.call(handler, cell, extra));
      } else {
        index++;
      }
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
    if (replacement) this.settle(holder, slot, index, cell, replacement);
  }

  /** The node itself and then, unless a handler takes over, its children. @param {Cell} cell @param {unknown[]} extra */
  node(cell, extra) {
    this.reach(cell);
    const handler = this.handlerFor(cell.info);
    if (this.childrenFirst || !handler) this.children(cell, extra);
    return handler ? this.call(handler, cell, extra) : cell;
  }

  /** Takes a node, an interned ast, or an array of nodes. @param {any} subject @param {unknown[]} extra */
  anything(subject, extra) {
    if (Array.isArray(subject)) {
      subject.forEach((item, index) => (subject[index] = this.anything(item, extra)));
    } else if (subject?.__ast__) {
      subject.__ast__ = this.anything(subject.__ast__, extra);
    } else {
      const cell = this.graph.cellOf(subject);
      if (cell) return this.node(cell, extra).node;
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
