// `match(node, pattern)`. hopstage does the matching; this asks it as seldom as is safe.
"use strict";
const { Changes, Tag } = require("./heap.js");
const { decode, describe } = require("./values.js");

/**
 * @typedef {import("./cell.js").Cell} Cell
 * @typedef {object} Known what we know of a pattern
 * @property {boolean[]} classes those that can match it, by number
 * @property {number} asked
 * @property {Map<number, number>} [answers] hopstage's, for the whole program at once, by id
 */

// A pattern that is tried this often is likely to be tried everywhere.
const MOST_SINGLE_QUESTIONS = 16;
// Past this, to ask is quicker than to look for edits.
const MOST_NODES_CHECKED = 400;

class Matching {
  /** @type {Map<string, Known>} */
  #patterns = new Map();

  /** @param {import("./graph.js").Graph} graph */
  constructor(graph) {
    this.graph = graph;
  }

  /** hopstage has worked out again what names mean. */
  forgetAnswers() {
    for (const known of this.#patterns.values())
      Object.assign(known, { asked: 0, answers: undefined });
  }

  /** @param {unknown} node @param {unknown} pattern */
  match(node, pattern) {
    const { graph } = this;
    const known = this.#known(pattern);
    // As in `match(node.val, ...)`, where there is no value.
    if (node === false) return null;
    const cell = graph.requireCell(node, "match");
    if (!known.classes[cell.info.index]) return null;
    if (known.asked === MOST_SINGLE_QUESTIONS) {
      known.asked++;
      known.answers = this.#everyAnswer(pattern);
    }
    let answer = this.#isAsItCame(cell) ? known.answers?.get(cell.id) : undefined;
    if (answer === undefined) {
      known.asked++;
      answer = graph.ask(Changes.RECENT, "match", pattern, cell.node);
    }
    return (answer & 15) === Tag.LIST ? Object.fromEntries(decode(graph, answer)) : null;
  }

  /** @param {unknown} pattern */
  #known(pattern) {
    if (typeof pattern !== "string") {
      throw new TypeError(
        `match takes a node and a pattern such as "$A + 0", not ${describe(pattern)}`,
      );
    }
    let known = this.#patterns.get(pattern);
    if (!known) {
      const classes = decode(this.graph, this.graph.ask(Changes.NONE, "pattern", pattern));
      this.#patterns.set(pattern, (known = { classes, asked: 0 }));
    }
    return known;
  }

  /** @param {unknown} pattern */
  #everyAnswer(pattern) {
    const { heap } = this.graph;
    const list = this.graph.ask(Changes.NONE, "matches", pattern);
    const answers = new Map();
    for (let index = 0; index < heap.lengthOf(list); index += 2) {
      answers.set(heap.itemOf(list, index) >>> 4, heap.itemOf(list, index + 1));
    }
    return answers;
  }

  /**
   * True if nothing at or below the node has been edited. Any edit that it finds, nearest first,
   * goes with the next question.
   * @param {Cell} start
   */
  #isAsItCame(start) {
    const { graph } = this;
    const { heap } = graph;
    let same = true;
    /** @type {(number | Cell)[]} */
    const queue = [start];
    for (let next = 0; next < queue.length; next++) {
      if (next === MOST_NODES_CHECKED) return false;
      const item = queue[next];
      const cell = typeof item === "number" ? graph.cells[item] : item;
      const id = cell?.id ?? /** @type {number} */ (item);
      if (!graph.isAsItCame(id, cell)) same = false;
      for (const slot of (cell?.info ?? graph.classAt(id)).walked) {
        const held = cell?.held?.[slot];
        if (held !== undefined) {
          for (const value of Array.isArray(held) ? held : [held]) {
            const child = graph.cellOf(value);
            if (child) queue.push(child);
          }
          continue;
        }
        const word = id in graph.rows ? heap.words[graph.rows[id] + 1 + slot] : Tag.UNSET;
        if ((word & 15) === Tag.NODE) queue.push(word >>> 4);
        if ((word & 15) !== Tag.LIST) continue;
        for (let index = 0; index < heap.lengthOf(word); index++) {
          if ((heap.itemOf(word, index) & 15) === Tag.NODE)
            queue.push(heap.itemOf(word, index) >>> 4);
        }
      }
    }
    return same;
  }
}

module.exports = { Matching };
