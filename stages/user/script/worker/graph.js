// One request's program: nodes made on demand from the heap, and the changes that go back.
"use strict";
const { CELL, UNSENT, Cell } = require("./cell.js");
const { Changes, Tag } = require("./heap.js");
const { Matching } = require("./matching.js");
const { Parents } = require("./parents.js");
const { accept, decode, describe, encode, matches, sendPlain } = require("./values.js");

/** @typedef {import("./cell.js").NodeClass} NodeClass */

const MOST_QUEUED = 256;
const LONG_LIST = 64;

class Graph {
  /** The request that is being served. @type {Graph | undefined} */
  static current;

  /** @type {(Cell | undefined)[]} */ cells = [];
  /** @type {Map<number, string>} */ symbols = new Map();
  /** The address of each node's row. @type {number[]} */ rows = [];
  /** Symbols that the script has stored since it last asked for a name. @type {unknown[]} */
  storedSymbols = [];
  /** @type {{ text?: string, word: number }} */ lastPosition = { word: 0 };
  parents = new Parents(this);
  matching = new Matching(this);
  /** @type {Cell[]} */ #holding = [];
  /** @type {Cell[]} */ #recent = [];
  /** Recent ones whose long lists go too. @type {Set<Cell>} */ #wanted = new Set();
  /** The ids of the nodes whose edits either side has sent. @type {Set<number>} */ #edited =
    new Set();
  /** @type {Cell[]} */ #unsent = [];
  /** @type {unknown[][]} */ #commands = [];
  /** Why a packet could not be finished, after which no other can be. @type {unknown} */ #fault;

  /**
   * Reads the job.
   * @param {import("./heap.js").Heap} heap
   * @param {import("./classes.js").Classes} table
   */
  constructor(heap, table) {
    this.table = table;
    this.heap = heap;
    heap.clear();
    this.job = this.#receive();
    this.firstCount = this.rows.length;
    const firstTable = decode(this, heap.itemOf(this.job, 6));
    if (firstTable) table.define(JSON.parse(firstTable));
    this.classes = table.all;
    this.file = heap.textOf(heap.itemOf(this.job, 0));
    this.defaults = heap.itemOf(this.job, 1);
    this.root = this.cellAt(heap.itemOf(this.job, 2) >>> 4);
  }

  static now() {
    if (!Graph.current) throw new Error("nodes exist only while the stage's function is running");
    return Graph.current;
  }

  #checkCurrent() {
    if (Graph.current !== this) throw new Error("this belongs to a request that has ended");
  }

  /** @param {number} id */
  classAt(id) {
    return this.classes[this.heap.words[this.rows[id]]];
  }

  /** @param {number} id @returns {Cell} */
  cellAt(id) {
    const found = this.cells[id];
    if (found) return found;
    const info = this.classAt(id);
    return (this.cells[id] = new Cell(this, info, id, Object.create(info.prototype)));
  }

  /** A new node, whose `held` the caller fills with values that need no check. @param {NodeClass} info */
  make(info) {
    this.#checkCurrent();
    const cell = new Cell(this, info, UNSENT, Object.create(info.prototype));
    this.#touch(cell);
    return cell;
  }

  /** Undefined unless the value is a node. @param {any} value @returns {Cell | undefined} */
  cellOf(value) {
    if (typeof value !== "object" || value === null) return undefined;
    /** @type {Cell | undefined} */
    const cell = value[CELL];
    if (cell) cell.graph.#checkCurrent();
    if (cell?.node === value) return cell;
    return cell || value.__node__ !== undefined ? this.#adopt(value, cell) : undefined;
  }

  /** @param {unknown} value @param {string} user who wants it */
  requireCell(value, user) {
    const cell = this.cellOf(/** @type {any} */ (value)?.__ast__ ?? value);
    if (!cell) throw new TypeError(`${user} takes a node, not ${describe(value)}`);
    return cell;
  }

  /**
   * Makes a node of `{ __node__: "J2SNull", loc }` or of `{ ...node }`, in place, so that the
   * script's later changes to that object count.
   * @param {any} object @param {Cell | undefined} original
   */
  #adopt(object, original) {
    const info = original && !object.__node__ ? original.info : this.table.named(object.__node__);
    const values = [];
    for (const [name, slot] of info.slots) {
      const from = original?.info.slots.get(name);
      if (Object.hasOwn(object, name)) {
        values[slot] = object[name];
        delete object[name];
      } else if (original && from !== undefined && values[slot] === undefined) {
        // Two declarations with one key would be one.
        if (name === "key" && info.fields[slot].form !== "node") continue;
        const value = this.read(original, from);
        values[slot] = Array.isArray(value) ? [...value] : value?.__symbol__ ? { ...value } : value;
      }
    }
    delete object.__node__;
    Object.setPrototypeOf(object, info.prototype);
    const cell = new Cell(this, info, UNSENT, object);
    const held = this.#touch(cell);
    values.forEach((value, slot) => {
      if (value == null) return;
      // Nested objects wait their turn, as they can nest to any depth.
      const isNode = value[CELL] !== undefined || value.__node__ !== undefined;
      held[slot] = this.#accept(cell, slot, value, isNode);
    });
    return cell;
  }

  /** @param {Cell} cell @param {number} slot @param {unknown} value @param {boolean} isNode */
  #accept({ info }, slot, value, isNode) {
    const kept = accept(info.name, info.fields[slot], value, isNode);
    if (!isNode && kept?.__symbol__ !== undefined) this.storedSymbols.push(kept);
    if (info.fields[slot].name === "nodes" && Array.isArray(kept)) this.parents.lent.add(kept);
    return kept;
  }

  /** @param {Cell} cell */
  #touch(cell) {
    if (!cell.held) {
      cell.held = new Array(cell.info.fields.length);
      this.#holding.push(cell);
    }
    if (!cell.recent) {
      cell.recent = true;
      this.#recent.push(cell);
    }
    return cell.held;
  }

  /** The word that hopstage has for a field, or its default. @param {Cell} cell @param {number} slot */
  #wordIn({ id, info }, slot) {
    const { heap } = this;
    const word = id === UNSENT ? Tag.UNSET : heap.words[this.rows[id] + 1 + slot];
    return word || heap.itemOf(heap.itemOf(this.defaults, info.index), slot);
  }

  /** @param {Cell} cell @param {number} slot @returns {any} */
  read(cell, slot) {
    this.#checkCurrent();
    const held = cell.held?.[slot];
    if (held !== undefined) {
      if (typeof held === "object") this.#touch(cell);
      return held;
    }
    const word = this.#wordIn(cell, slot);
    const value = decode(this, word, cell.info.fields[slot].form);
    if ((word & 15) === Tag.LIST || (word & 15) === Tag.SYMBOL) this.#touch(cell)[slot] = value;
    return value;
  }

  /** @param {Cell} cell @param {number} slot @param {any} value */
  write(cell, slot, value) {
    this.#checkCurrent();
    const field = cell.info.fields[slot];
    const child = this.cellOf(value);
    if (Object(value) !== value && cell.held?.[slot] === undefined) {
      // hopc does not always keep to its own types, and to put back what it sent is no slip.
      if (cell.id !== UNSENT && Object.is(value, this.read(cell, slot))) return;
    }
    this.#touch(cell)[slot] = this.#accept(cell, slot, value, child !== undefined);
    if (!field.child) return;
    child?.putIn(cell);
    if (field.form !== "list" || !Array.isArray(value)) return;
    for (const item of value) this.requireCell(item, `${cell.info.name}.${field.name}`).putIn(cell);
  }

  /** If it is not, its edits go with the next question. @param {number} id @param {Cell | undefined} cell */
  isAsItCame(id, cell) {
    if (id === UNSENT || id >= this.rows.length) return false;
    if (cell?.held?.some((_, slot) => this.#differs(cell, slot))) {
      this.#touch(cell);
      this.#wanted.add(cell);
      return false;
    }
    return id < this.firstCount && !this.#edited.has(id);
  }

  /** Whether the script holds another value than hopstage. @param {Cell} cell @param {number} slot */
  #differs(cell, slot) {
    const value = cell.held?.[slot];
    const { form } = cell.info.fields[slot];
    return value !== undefined && !matches(this, value, this.#wordIn(cell, slot), form);
  }

  /** Numbers a node that is new to hopstage, and has it sent. @param {Cell} cell */
  idOf(cell) {
    if (cell.id === UNSENT) {
      cell.id = this.rows.length + this.#unsent.length;
      this.#unsent.push(cell);
      this.cells[cell.id] = cell;
    }
    return cell.id;
  }

  /** Queues a command that has no answer. @param {unknown[]} command */
  tell(...command) {
    this.#checkCurrent();
    if (this.#commands.push(command) >= MOST_QUEUED) this.send(Changes.NONE);
  }

  /** @param {Uint8Array} bytes */
  print(bytes) {
    if (this.#fault) return;
    this.#commands.push(["print", bytes]);
    this.send(Changes.NONE);
  }

  /** Gives the answer as a word. @param {number} changes @param {unknown[]} question */
  ask(changes, ...question) {
    this.#checkCurrent();
    this.#commands.push(question);
    this.send(changes);
    const answer = this.#receive();
    const refusal = decode(this, this.heap.itemOf(answer, 0));
    if (!refusal) return this.heap.itemOf(answer, 1);
    const [code, message, advice] = refusal;
    throw Object.assign(new Error(advice ? `${message}. ${advice}` : message), { code });
  }

  /** Sends the queued commands. @param {number} changes */
  send(changes) {
    if (this.#fault) throw this.#fault;
    try {
      const { heap } = this;
      const start = heap.startPacket();
      const edits = changes === Changes.NONE ? [] : this.#encodeEdits(changes);
      const content = encode(this, this.#commands.splice(0));
      const rows = this.#encodeUnsent();
      heap.send(start, {
        rowCount: rows.length,
        rows: heap.addWords(rows),
        editCount: edits.length / 3,
        edits: heap.addWords(edits),
        content,
      });
    } catch (error) {
      this.#fault = error;
      throw error;
    }
  }

  /** Ends the request with a command of plain values, whatever state it is in. @param {unknown[]} command */
  abandon(command) {
    const said = this.#commands.filter(([verb]) => verb === "note");
    sendPlain(this.heap, [...said.map(([, , text]) => ["note", false, text]), command]);
  }

  /** @param {Cell} cell @param {number} slot @param {unknown} value */
  #encodeField({ info }, slot, value) {
    try {
      return encode(this, value, info.fields[slot].form);
    } catch (error) {
      if (error instanceof Error) error.message += `, in ${info.name}.${info.fields[slot].name}`;
      throw error;
    }
  }

  /** @param {number} changes */
  #encodeEdits(changes) {
    const edits = [];
    const recent = this.#recent.splice(0);
    for (const cell of recent) cell.recent = false;
    for (const cell of changes === Changes.ALL ? this.#holding : recent) {
      const { id, held } = cell;
      if (id === UNSENT || id >= this.rows.length || !held) continue;
      const isWhole = this.#wanted.delete(cell) || changes === Changes.ALL;
      for (let slot = 0; slot < held.length; slot++) {
        const value = held[slot];
        if (!isWhole && Array.isArray(value) && value.length > LONG_LIST) continue;
        if (!this.#differs(cell, slot)) continue;
        this.#edited.add(id);
        const word = this.#encodeField(cell, slot, value);
        this.heap.words[this.rows[id] + 1 + slot] = word;
        edits.push(id, slot, word);
      }
    }
    return edits;
  }

  #encodeUnsent() {
    const { heap } = this;
    const rows = [];
    // The list grows as its nodes turn out to hold others.
    for (const cell of this.#unsent) {
      const slotCount = cell.info.fields.length;
      const row = heap.allocate(1 + slotCount);
      heap.words[row] = cell.info.index;
      for (let slot = 0; slot < slotCount; slot++) {
        const value = cell.held?.[slot];
        const word = value === undefined ? Tag.UNSET : this.#encodeField(cell, slot, value);
        heap.words[row + 1 + slot] = word;
      }
      rows.push(row);
    }
    for (const row of rows) this.rows.push(row);
    this.#unsent = [];
    return rows;
  }

  #receive() {
    const { rowCount, rows, editCount, edits, content } = this.heap.receive();
    const { words } = this.heap;
    for (let index = 0; index < rowCount; index++) this.rows.push(words[rows + index]);
    // A gap would turn the array into a dictionary.
    while (this.cells.length < this.rows.length) this.cells.push(undefined);
    for (let at = edits; at < edits + 3 * editCount; at += 3) {
      const [id, slot, word] = words.subarray(at, at + 3);
      words[this.rows[id] + 1 + slot] = word;
      this.#edited.add(id);
      const held = this.cells[id]?.held;
      if (held) held[slot] = undefined;
    }
    return content;
  }
}

module.exports = { Graph };
