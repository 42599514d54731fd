// The words of one request's packets, ours and hopstage's. ../packet.hpp describes them.
"use strict";
const { readSync, writeSync } = require("node:fs");

const CHANNEL = 4;
const HEADER_LENGTH = 7;
const FIRST_CAPACITY = 1 << 16;
const MOST_KEPT = 1 << 24;
const MOST_WORDS = 1 << 28;

const Tag = Object.freeze({
  UNSET: 0,
  UNSPECIFIED: 1,
  BOOLEAN: 2,
  NODE: 3,
  LIST: 4,
  SYMBOL: 5,
  STRING: 6,
  REAL: 7,
  BIG: 8,
  U32: 9,
  OPAQUE: 11,
  INTEGER: 12,
  POSITION: 13,
  WIDE_INTEGER: 14,
  WIDE_POSITION: 15,
});

/** Which of the script's changes go with a packet. */
const Changes = Object.freeze({
  NONE: 0,
  // To the nodes used since the last packet. This misses an array that the script has kept, and
  // leaves out long ones, which a question about each of their items would send each time.
  RECENT: 1,
  ALL: 2,
});

/** @param {number} tag @param {number} payload */
const wordOf = (tag, payload) => ((payload << 4) | tag) >>> 0;

/**
 * @typedef {{ rowCount: number, rows: number, editCount: number, edits: number, content: number }}
 *   Header
 */

class Heap {
  words = new Uint32Array(FIRST_CAPACITY);
  bytes = Buffer.from(this.words.buffer);
  size = 0;

  clear() {
    this.size = 0;
    if (this.words.length > MOST_KEPT) this.#resize(FIRST_CAPACITY);
  }

  /** @param {number} capacity */
  #resize(capacity) {
    const words = new Uint32Array(capacity);
    words.set(this.words.subarray(0, this.size));
    this.words = words;
    this.bytes = Buffer.from(words.buffer);
  }

  /** Gives the address of new room. `words` and `bytes` may move. @param {number} count */
  allocate(count) {
    const end = this.size + count;
    if (end >= MOST_WORDS) throw new RangeError("the stage has made more than 1 GiB of changes");
    if (end > this.words.length) this.#resize(Math.min(end * 2, MOST_WORDS));
    this.size = end;
    return end - count;
  }

  /** @param {number} list */
  lengthOf(list) {
    return list === Tag.LIST ? 0 : this.words[list >>> 4];
  }

  /** @param {number} list @param {number} index */
  itemOf(list, index) {
    return this.words[(list >>> 4) + 1 + index];
  }

  /** @param {number} word */
  textOf(word) {
    const head = this.words[word >>> 4];
    const start = ((word >>> 4) + 1) * 4;
    return this.bytes.toString(head & 1 ? "utf16le" : "latin1", start, start + (head >>> 1));
  }

  /** @param {number} word */
  numberOf(word) {
    return this.bytes.readDoubleLE((word >>> 4) * 4);
  }

  /** @param {ArrayLike<number>} items */
  addWords(items) {
    const address = this.allocate(items.length);
    for (let index = 0; index < items.length; index++) this.words[address + index] = items[index];
    return address;
  }

  /** @param {number} tag @param {number[]} items */
  addList(tag, items) {
    const address = this.allocate(1);
    this.words[address] = items.length;
    this.addWords(items);
    return wordOf(tag, address);
  }

  /** Only UTF-16 can hold half a surrogate pair. @param {number} tag @param {string | Uint8Array} text */
  addText(tag, text) {
    const wide = typeof text === "string" && /[\u0080-\uffff]/.test(text);
    const size = wide ? text.length * 2 : text.length;
    const address = this.allocate(1 + Math.ceil(size / 4));
    this.words[address] = size * 2 + (wide ? 1 : 0);
    const start = (address + 1) * 4;
    if (typeof text === "string") this.bytes.write(text, start, wide ? "utf16le" : "latin1");
    else this.bytes.set(text, start);
    return wordOf(tag, address);
  }

  /** @param {number} tag @param {number} number */
  addNumber(tag, number) {
    const address = this.allocate(2);
    this.bytes.writeDoubleLE(number, address * 4);
    return wordOf(tag, address);
  }

  startPacket() {
    return this.allocate(HEADER_LENGTH);
  }

  /** @param {number} start what startPacket gave @param {Header} header */
  send(start, { rowCount, rows, editCount, edits, content }) {
    this.words.set([this.size - start, start, rowCount, rows, editCount, edits, content], start);
    for (let at = start * 4; at < this.size * 4;) {
      at += writeSync(CHANNEL, this.bytes, at, this.size * 4 - at);
    }
  }

  /** Blocks until a whole packet has come. @returns {Header} */
  receive() {
    const start = this.#read(HEADER_LENGTH);
    const [size, , rowCount, rows, editCount, edits, content] = this.words.subarray(start);
    this.#read(size - HEADER_LENGTH);
    return { rowCount, rows, editCount, edits, content };
  }

  /** @param {number} count */
  #read(count) {
    const start = this.allocate(count);
    for (let at = start * 4; at < this.size * 4;) {
      const read = readSync(CHANNEL, this.bytes, at, this.size * 4 - at, null);
      if (read === 0) process.exit(1); // hopstage has gone
      at += read;
    }
    return start;
  }
}

module.exports = { Changes, Heap, Tag, wordOf };
