// A JavaScript class for each class of nodes: what `require(hopc.ast)` gives.
"use strict";
const { inspect } = require("node:util");
const { CELL, UNSENT, Cell } = require("./cell.js");
const { Graph } = require("./graph.js");
const { Comparisons, noSuchField, refuseEstreeFields } = require("./slips.js");
const { describe } = require("./values.js");

/**
 * @typedef {import("./cell.js").NodeClass} NodeClass
 * @typedef {import("./cell.js").ClassSetup} ClassSetup
 */

// The orders in Hop's manual, which follow neither release's fields.
/** @type {Record<string, string[] | undefined>} */
const MANUAL_ORDERS = {
  J2SUnresolvedRef: ["type", "cache", "id"],
  J2SString: ["type", "val", "escape"],
  J2SAccess: ["type", "cache", "obj", "field"],
  J2SCall: ["type", "fun", "args"],
};

/** The fields that follow `loc` in a constructor's arguments. @param {NodeClass} info */
function positionalFields(info) {
  const given = info.fields.filter((field) => field.positional && field.form !== "position");
  const names = given.map((field) => field.name);
  const typed = info.slots.has("type") && !names.includes("type");
  return MANUAL_ORDERS[info.name] ?? (typed ? ["type", ...names] : names);
}

/** @param {any} value */
function isFieldObject(value) {
  return (
    value?.constructor === Object &&
    (value[CELL] ?? value.__node__ ?? value.__symbol__) === undefined
  );
}

/**
 * @param {NodeClass} info @param {object} node @param {any} loc
 * @param {Record<string, unknown>} fields
 */
function initialise(info, node, loc, fields) {
  const graph = Graph.now();
  const cell = new Cell(graph, info, UNSENT, node);
  const at = loc?.[CELL] ? loc.loc : loc;
  for (const name of ["loc", "endloc"]) {
    const slot = info.slots.get(name);
    if (slot !== undefined) graph.write(cell, slot, at);
  }
  for (const name in fields) {
    const value = fields[name];
    if (name === "loc" || (value === undefined && info.hopOrder.includes(name))) continue;
    const slot = graph.table.slotNamed(info, name);
    // Hop passes `undefined` for a default, and `false` or `null` for an empty list.
    if (value === undefined || (!value && info.fields[slot].form === "list")) continue;
    graph.write(cell, slot, value);
  }
  const receiver = info.slots.get("thisargs");
  if (receiver !== undefined && info.fields[receiver].required && !cell.held?.[receiver]) {
    graph.write(cell, receiver, [{ __node__: "J2SUndefined", loc: at }]);
  }
}

/** For printing: children in full, and references in brief, as they form cycles. @param {Cell} cell */
function plainCopy(cell) {
  /** @type {(value: any) => unknown} */
  const brief = (value) => {
    if (Array.isArray(value)) return value.map(brief);
    return value?.[CELL]
      ? { __ref__: value.key, __nodeType__: value.__node__, loc: value.loc }
      : value;
  };
  /** @type {Record<string, unknown>} */
  const copy = { __node__: cell.info.name };
  cell.info.fields.forEach((field, slot) => {
    const value = cell.graph.read(cell, slot);
    copy[field.name] = field.child ? value : brief(value);
  });
  return copy;
}

const printing = Object.create(Object.prototype, {
  toJSON: {
    value() {
      return plainCopy(this[CELL]);
    },
  },
  duplicate: {
    /** @param {object} [fields] */
    value(fields) {
      return this[CELL].graph.cellOf({ ...this, ...fields }).node;
    },
  },
  [inspect.custom]: {
    /** @param {number} depth */
    value(depth) {
      return depth < 0 ? `[${this.__node__}]` : plainCopy(this[CELL]);
    },
  },
});

/**
 * @param {number} slot @param {string} name @param {boolean} enumerable
 * @param {Comparisons} comparisons
 * @returns {PropertyDescriptor & ThisType<any>}
 */
function accessorOf(slot, name, enumerable, comparisons) {
  return {
    enumerable,
    get: function get() {
      const cell = this[CELL];
      const value = cell?.graph.read(cell, slot);
      if (name === "nodes" && Array.isArray(value)) cell.graph.parents.lent.add(value);
      if (comparisons.fields.has(name) && value?.__symbol__) comparisons.checkCallerOf(get);
      return value;
    },
    set(value) {
      const cell = this[CELL];
      cell.graph.write(cell, slot, value);
    },
  };
}

/** @param {string} name @param {Classes} classes */
function constructorOf(name, classes) {
  /** @type {NodeClass | undefined} */
  let info;
  /** @type {string[] | undefined} */
  let order;
  /** @this {object} @param {any} loc @param {any[]} rest @returns {any} */
  function Node(loc, ...rest) {
    if (!new.target) return Reflect.construct(Node, [loc, ...rest]);
    Graph.now();
    info ??= classes.named(name);
    if (rest.length === 0 && isFieldObject(loc)) return initialise(info, this, loc.loc, loc);
    if (rest.length === 1 && isFieldObject(rest[0])) {
      return initialise(info, this, rest[0].loc ?? loc, rest[0]);
    }
    order ??= positionalFields(info);
    const names = rest.length > order.length ? info.hopOrder : order;
    if (rest.length > names.length) {
      const forms = new Set([order, names].map((each) => `(${["loc", ...each].join(", ")})`));
      throw new TypeError(`${name} takes ${[...forms].join(", ")} or (loc, { fields })`);
    }
    initialise(info, this, loc, Object.fromEntries(rest.map((value, at) => [names[at], value])));
  }
  Node.prototype = Object.create(printing, {
    __node__: { value: name, enumerable: true },
    constructor: { value: Node },
  });
  return Object.defineProperty(Node, "name", { value: name });
}

/**
 * A script imports the constructors before it says which tree it wants. So there is one for every
 * class of any tree, and each gets its parent and its fields from the table of the first request.
 */
class Classes {
  /** By number. @type {NodeClass[]} */
  all = [];
  /** @type {Map<string, NodeClass>} */
  #byName = new Map();
  /** @type {Record<string, Function>} */
  constructors = {};
  comparisons = new Comparisons();

  /** @param {string[]} names */
  constructor(names) {
    for (const name of names) this.constructors[name] = constructorOf(name, this);
  }

  /** @param {string} name */
  named(name) {
    const info = this.#byName.get(name);
    if (!info) throw new TypeError(`the tree of this request has no class ${describe(name)}`);
    return info;
  }

  /** @param {NodeClass} info @param {string} name */
  slotNamed(info, name) {
    const slot = info.slots.get(name);
    if (slot === undefined) throw noSuchField(info, name);
    return slot;
  }

  /** @param {ClassSetup[]} table */
  define(table) {
    this.all = new Array(table.length).fill(undefined);
    table.forEach((_, index) => this.#defineOne(table, index));
  }

  /** @param {ClassSetup[]} table @param {number} index @returns {NodeClass} */
  #defineOne(table, index) {
    if (this.all[index]) return this.all[index];
    const { name, parent, fields } = table[index];
    const base = parent < 0 ? undefined : this.#defineOne(table, parent);
    if (!Object.hasOwn(this.constructors, name)) {
      const value = constructorOf(name, this);
      Object.defineProperty(this.constructors, name, { value, enumerable: true });
    }
    const { prototype } = this.constructors[name];
    if (base) Object.setPrototypeOf(prototype, base.prototype);
    const slots = new Map(base?.slots);
    for (let slot = base?.fields.length ?? 0; slot < fields.length; slot++) {
      for (const key of [fields[slot].name, fields[slot].alias]) {
        if (slots.has(key)) continue;
        slots.set(key, slot);
        if (key === "__node__" || key === "constructor") continue;
        const accessor = accessorOf(slot, key, key === fields[slot].name, this.comparisons);
        Object.defineProperty(prototype, key, accessor);
      }
    }
    const info = { ...table[index], index, prototype, slots };
    refuseEstreeFields(info);
    this.#byName.set(name, info);
    return (this.all[index] = info);
  }
}

module.exports = { Classes };
