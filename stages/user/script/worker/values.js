// Fields' values: between words and the shapes that Hop gives them.
"use strict";
const { inspect } = require("node:util");
const { Tag, wordOf } = require("./heap.js");

/**
 * @typedef {import("./graph.js").Graph} Graph
 * @typedef {import("./cell.js").Field} Field
 */

const DEEPEST_LIST = 1000;
const SMALL = 2 ** 27;

/** @param {unknown} value */
function describe(value) {
  const name = /** @type {any} */ (value)?.__node__;
  if (typeof name === "string") return `a ${name}`;
  return inspect(value, {
    depth: 0,
    maxArrayLength: 3,
    maxStringLength: 40,
    breakLength: Infinity,
  });
}

const AS_TEXT = {
  /** @this {{ __symbol__: string }} */
  value() {
    return this.__symbol__;
  },
};

/** As Hop has it, but also its own text for `==` and `${}`. @param {string} text */
const symbolOf = (text) => Object.defineProperty({ __symbol__: text }, "toString", AS_TEXT);

/** @param {number} depth */
function checkDepth(depth) {
  if (depth > DEEPEST_LIST) throw new RangeError(`lists nest more than ${DEEPEST_LIST} deep`);
}

/** @param {Graph} graph @param {number} word */
function positionText(graph, word) {
  if ((word & 15) === Tag.POSITION) return `${graph.file}:${word >>> 4}`;
  const { heap } = graph;
  return `${heap.textOf(heap.itemOf(word, 0))}:${decode(graph, heap.itemOf(word, 1))}`;
}

/** @param {Graph} graph @param {number} word @returns {string} */
function symbolText(graph, word) {
  let text = graph.symbols.get(word);
  if (text === undefined) graph.symbols.set(word, (text = graph.heap.textOf(word)));
  return text;
}

/** @param {Graph} graph @param {number} word @param {string} [form] @returns {any} */
function decode(graph, word, form = "any", depth = 0) {
  const { heap } = graph;
  switch (word & 15) {
    case Tag.UNSET:
      return undefined;
    case Tag.UNSPECIFIED:
      return null;
    case Tag.BOOLEAN:
      return word >>> 4 !== 0;
    case Tag.NODE:
      return graph.cellAt(word >>> 4).node;
    case Tag.INTEGER:
      return word >> 4;
    case Tag.SYMBOL:
      return symbolOf(symbolText(graph, word));
    case Tag.STRING:
      return heap.textOf(word);
    case Tag.BIG:
      return BigInt(heap.textOf(word));
    case Tag.OPAQUE:
      return { __opaque__: heap.numberOf(word) };
    case Tag.POSITION:
    case Tag.WIDE_POSITION: {
      const text = positionText(graph, word);
      return form === "position" ? text : { __position__: text };
    }
    case Tag.LIST: {
      checkDepth(depth);
      const items = [];
      for (let index = 0, length = heap.lengthOf(word); index < length; index++) {
        items.push(decode(graph, heap.itemOf(word, index), "any", depth + 1));
      }
      return items;
    }
    default:
      return heap.numberOf(word);
  }
}

/**
 * True if decoding the word gives the value, which is then no edit: 1.0 stays a float.
 * @param {Graph} graph @param {any} value @param {number} word @param {string} [form]
 * @returns {boolean}
 */
function matches(graph, value, word, form) {
  const { heap } = graph;
  switch (word & 15) {
    case Tag.NODE:
      return value !== undefined && graph.cells[word >>> 4]?.node === value;
    case Tag.SYMBOL:
      return value?.__symbol__ === symbolText(graph, word);
    case Tag.LIST:
      if (!Array.isArray(value) || value.length !== heap.lengthOf(word)) return false;
      for (let index = 0; index < value.length; index++) {
        if (!matches(graph, value[index], heap.itemOf(word, index))) return false;
      }
      return true;
    case Tag.OPAQUE:
      return value?.__opaque__ === heap.numberOf(word);
    case Tag.POSITION:
    case Tag.WIDE_POSITION:
      return (form === "position" ? value : value?.__position__) === positionText(graph, word);
    default:
      return Object.is(value, decode(graph, word));
  }
}

/** @param {Graph} graph @param {number} number */
function encodeNumber({ heap }, number) {
  if (!Number.isSafeInteger(number) || Object.is(number, -0))
    return heap.addNumber(Tag.REAL, number);
  if (number >= -SMALL && number < SMALL) return wordOf(Tag.INTEGER, number);
  return heap.addNumber(Tag.WIDE_INTEGER, number);
}

const POSITION = /^(.*):(-?\d{1,15})$/s;

/** @param {Graph} graph @param {string} text */
function encodePosition(graph, text) {
  // New nodes come in groups that share one.
  if (text === graph.lastPosition.text) return graph.lastPosition.word;
  const [, file, digits] = POSITION.exec(text) ?? [];
  if (digits === undefined) throw new TypeError(`${describe(text)} is not a position`);
  const offset = Number(digits);
  if (file === graph.file && offset >= 0 && offset < SMALL) {
    return (graph.lastPosition = { text, word: wordOf(Tag.POSITION, offset) }).word;
  }
  const parts = [graph.heap.addText(Tag.SYMBOL, file), encodeNumber(graph, offset)];
  return graph.heap.addList(Tag.WIDE_POSITION, parts);
}

/** @param {Graph} graph @param {any} value @param {string} [form] @returns {number} */
function encode(graph, value, form = "any", depth = 0) {
  const { heap } = graph;
  if (value === null || value === undefined) return Tag.UNSPECIFIED;
  switch (typeof value) {
    case "boolean":
      return wordOf(Tag.BOOLEAN, value ? 1 : 0);
    case "number":
      if (form === "uint32" && value >>> 0 === value) return heap.addNumber(Tag.U32, value);
      return encodeNumber(graph, value);
    case "string":
      return form === "position" ? encodePosition(graph, value) : heap.addText(Tag.STRING, value);
    case "bigint":
      return heap.addText(Tag.BIG, String(value));
  }
  if (Array.isArray(value)) {
    checkDepth(depth);
    if (value.length === 0) return Tag.LIST;
    const items = [];
    for (const item of value) items.push(encode(graph, item, "any", depth + 1));
    return heap.addList(Tag.LIST, items);
  }
  const cell = graph.cellOf(value);
  if (cell) return wordOf(Tag.NODE, graph.idOf(cell));
  if (typeof value.__symbol__ === "string") return heap.addText(Tag.SYMBOL, value.__symbol__);
  if (typeof value.__position__ === "string") return encodePosition(graph, value.__position__);
  if (Number.isSafeInteger(value.__opaque__)) return heap.addNumber(Tag.OPAQUE, value.__opaque__);
  if (value instanceof Uint8Array) return heap.addText(Tag.STRING, value);
  throw new TypeError(`${describe(value)} cannot be stored in a program`);
}

/** Sends commands that hold no node and no position. @param {Graph["heap"]} heap @param {unknown[][]} commands */
function sendPlain(heap, commands) {
  const start = heap.startPacket();
  const content = encode(/** @type {any} */ ({ heap, cellOf() {} }), commands);
  heap.send(start, { rowCount: 0, rows: 0, editCount: 0, edits: 0, content });
}

/**
 * The value to keep when a script sets a field. The verifier has the last word; these checks are
 * here so that the commonest slips are reported at their line.
 * @param {string} className @param {Field} field @param {any} value @param {boolean} isNode
 */
function accept(className, field, value, isNode) {
  const { form } = field;
  let fits;
  if (form === "symbol" && typeof value === "string") {
    return symbolOf(field.name === "op" && value === "||" ? "OR" : value);
  } else if (form === "string" && typeof value?.__symbol__ === "string") {
    return value.__symbol__;
  } else if (form === "position") {
    fits = typeof value === "string" && POSITION.test(value);
  } else if (form === "node") {
    fits = isNode || (value === false && !field.required);
  } else if (form === "list") {
    fits = Array.isArray(value) || value?.__opaque__ !== undefined;
  } else if (form === "string" || form === "boolean" || form === "number") {
    fits = typeof value === form;
  } else {
    fits =
      Object(value) !== value ||
      isNode ||
      Array.isArray(value) ||
      (value.__symbol__ ?? value.__position__ ?? value.__opaque__) !== undefined;
  }
  if (!isNode && typeof value?.__symbol__ === "string" && !Object.hasOwn(value, "toString")) {
    Reflect.defineProperty(value, "toString", AS_TEXT);
  }
  if (fits) return value ?? null;
  const wanted = form === "any" ? "node, list, symbol or primitive value" : form;
  throw new TypeError(`${className}.${field.name} takes a ${wanted}, not ${describe(value)}`);
}

module.exports = { accept, decode, describe, encode, matches, sendPlain };
