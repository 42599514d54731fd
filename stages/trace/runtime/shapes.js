// Reads one object's contents, bounded, as the list of codes that a STATE record holds.

const {
  ACCESSOR, ARRAY, DATE, ERROR, HOLE, MAP, OPAQUE, PER_FIELD, PLAIN, PROMISE_SHAPE, REGEXP, SET_SHAPE,
} = require("hopstage:constants");

/** @typedef {import("./values.js").Known} Known */
/**
 * @typedef {object} Shape What the objects of one class have in common.
 * @property {number} kind
 * @property {string} name
 * @property {boolean} builtin
 * @property {boolean} volatile
 * @property {any[]} keys Each key that was last seen at some place, and then its code.
 */

/**
 * @param {ReturnType<typeof import("./inspect.js").createInspector>} inspector
 * @param {ReturnType<typeof import("./values.js").createValues>} values
 * @param {ReturnType<typeof import("./fields.js").createFields>} fields
 * @param {any} host the global object
 */
function createShapes(inspector, values, fields, host) {
  const WIDTH = 100;
  const TAG = Symbol.toStringTag;
  /** @type {Record<string, boolean>} */
  const ITERATOR_TAGS = Object.create(null);
  ["Array", "Map", "Set", "String", "RegExp String"].forEach(function (name) {
    ITERATOR_TAGS[name + " Iterator"] = true;
  });
  ITERATOR_TAGS.Generator = ITERATOR_TAGS.AsyncGenerator = ITERATOR_TAGS["Iterator Helper"] = true;
  const Overflow = RangeError;
  const keysOf = Object.keys;
  const isArray = Array.isArray;
  const describe = inspector.describe;
  const byPrototype = inspector.weakTable();
  const byObject = inspector.weakTable();
  const BARE = shape(PLAIN, "", false);
  const PROXY = shape(OPAQUE, "Proxy", false);
  const ODD_ARRAY = shape(ARRAY, "", false);
  const typedArrays = inspector.prototypeOf(Float64Array.prototype);
  const typedLength = reader(typedArrays, "length");
  const regexpSource = reader(RegExp.prototype, "source");
  const dateTime = inspector.uncurry(Date.prototype.getTime);
  const entriesOfMap = Map.prototype.entries && inspector.uncurry(Map.prototype.entries);
  const entriesOfSet = typeof Set === "function" && inspector.uncurry(Set.prototype.entries);

  /** @param {number} kind @param {string} name @param {boolean} builtin @returns {Shape} */
  function shape(kind, name, builtin) {
    return { kind: kind, name: name, builtin: builtin, volatile: false, keys: inspector.list() };
  }

  /** Reads through the builtin getter, where there is one.
   * @param {object} prototype @param {string} key @returns {(object: any) => any} */
  function reader(prototype, key) {
    const found = describe(prototype, key);
    if (found && found.get) return inspector.uncurry(found.get);
    return function (object) {
      return inspector.peek(object, key);
    };
  }

  /** @param {any} prototype @returns {Shape} */
  function inherit(prototype) {
    let inherited = BARE;
    let volatile = false;
    for (let link = prototype; link !== null; link = inspector.prototypeOf(link)) {
      if (inspector.isProxy(link)) break;
      volatile = link === typedArrays && link !== Object.prototype;
      inherited = volatile ? ODD_ARRAY : byPrototype.get(link) || BARE;
      if (inherited !== BARE) break;
    }
    const name = inspector.peekText(inspector.peek(prototype, "constructor"), "name");
    // Node's timers hold the time of day, and every other timer.
    const isTimer = (name === "Timeout" || name === "Immediate") && inspector.peek(prototype, "hasRef") !== undefined;
    // No property says how far a builtin iterator or a generator has got.
    const isIterator = ITERATOR_TAGS[inspector.peekText(prototype, TAG)] === true;
    const made = shape(isTimer || isIterator ? OPAQUE : inherited.kind, name === "Object" ? "" : name, false);
    // A typed array also changes through other views of its buffer.
    made.volatile = volatile || inherited.volatile;
    byPrototype.set(prototype, made);
    return made;
  }

  /** @param {any} object @returns {Shape} */
  function shapeOf(object) {
    if (inspector.isProxy(object)) return PROXY;
    const prototype = inspector.prototypeOf(object);
    const found =
      byObject.get(object) ||
      (prototype === null ? BARE : byPrototype.get(prototype) || inherit(prototype));
    if (isArray(object)) return found.kind === ARRAY && !found.volatile ? found : ODD_ARRAY;
    return found.kind === ARRAY && !found.volatile ? BARE : found;
  }

  /** @param {any} value @param {Known[]} met gains the objects among the contents */
  function codeOf(value, met) {
    if (typeof value === "function") return values.meet(value).code;
    if (typeof value !== "object" || value === null) return values.primitive(value);
    return (met[met.length] = values.meet(value)).code;
  }

  /** @param {PropertyDescriptor | undefined} found @param {Known[]} met */
  function propertyCode(found, met) {
    if (found === undefined) return HOLE;
    return inspector.isData(found) ? codeOf(found.value, met) : ACCESSOR;
  }

  /** @param {Known} known @param {number[]} state @param {Known[]} met */
  function readProperties(known, state, met) {
    const keys = known.keys || keysOf(known.object);
    // Listing a large dictionary again each time would cost more than the program itself.
    if (keys.length > 4 * WIDTH) {
      keys.length = WIDTH + 1;
      known.keys = keys;
    }
    const usual = known.shape.keys;
    for (let i = 0; i < keys.length && i < WIDTH; i++) {
      if (2 * i >= usual.length || usual[2 * i] !== keys[i]) {
        const code = values.primitive(keys[i]);
        usual[2 * i] = keys[i];
        usual[2 * i + 1] = code;
      }
      const found = describe(known.object, keys[i]);
      if (found === undefined) continue;
      state[state.length] = usual[2 * i + 1];
      state[state.length] = propertyCode(found, met);
    }
    return keys.length > WIDTH ? 1 : 0;
  }

  /** @param {Known} known @param {number[]} state @param {Known[]} met */
  function readEntries(known, state, met) {
    const isMap = known.shape.kind === MAP;
    const entries = /** @type {any} */ (isMap ? entriesOfMap : entriesOfSet)(known.object);
    for (let i = 0; ; i++) {
      const next = entries.next();
      if (next.done || i === WIDTH) return next.done ? 0 : 1;
      state[state.length] = codeOf(next.value[0], met);
      if (isMap) state[state.length] = codeOf(next.value[1], met);
    }
  }

  /** @param {Known} known @param {number[]} state @param {Known[]} met
   * @returns {number} an array's length; else 1 if some contents were left out */
  function readContents(known, state, met) {
    const object = known.object;
    switch (known.shape.kind) {
      case ARRAY:
        known.length = known.shape.volatile ? typedLength(object) : object.length;
        for (let i = 0; i < known.length && i < WIDTH; i++) {
          state[state.length] = propertyCode(describe(object, i), met);
        }
        return known.length;
      case MAP:
      case SET_SHAPE:
        return readEntries(known, state, met);
      case DATE:
        state[state.length] = values.primitive(dateTime(object));
        return 0;
      case REGEXP:
        state[state.length] = values.primitive(regexpSource(object));
        return 0;
      case ERROR:
        state[state.length] = values.primitive(inspector.messageOf(object));
        return readProperties(known, state, met);
      default:
        return known.shape.kind === PLAIN ? readProperties(known, state, met) : 0;
    }
  }

  /** @type {[string, number][]} */
  const builtins = [
    ["Array", ARRAY], ["Map", MAP], ["Set", SET_SHAPE], ["Date", DATE], ["RegExp", REGEXP],
    ["Error", ERROR], ["Promise", PROMISE_SHAPE], ["WeakMap", OPAQUE], ["WeakSet", OPAQUE],
    ["String", OPAQUE], ["Number", OPAQUE], ["Boolean", OPAQUE], ["ArrayBuffer", OPAQUE],
  ];
  builtins.forEach(function (entry) {
    const name = entry[0] === "Array" ? "" : entry[0];
    if (host[entry[0]]) byPrototype.set(host[entry[0]].prototype, shape(entry[1], name, true));
  });
  ["Math", "JSON", "console", "process", "global"].forEach(function (name) {
    const changesNothing = name !== "process" && name !== "global";
    if (host[name]) byObject.set(host[name], shape(OPAQUE, name, changesNothing));
  });

  return {
    WIDTH: WIDTH,
    shapeOf: shapeOf,
    propertyCode: propertyCode,

    /**
     * @param {Known} known @param {Known[]} met
     * @returns {number[]} the codes of its kind, its class's name, its extent, its private
     *   fields and its contents
     */
    read: function (known, met) {
      const current = (known.shape = shapeOf(known.object));
      const state = inspector.arraysAreClean() ? [0, 0, 0] : inspector.list();
      const own = fields.of(known.object);
      state[0] = (current.kind + (own === undefined ? 0 : (own.length >> 1) * PER_FIELD)) << 1;
      state[1] = values.primitive(current.name);
      state[2] = 0;
      for (let i = 0; own !== undefined && i < own.length; i += 2) {
        state[state.length] = fields.keyOf(own[i]);
        state[state.length] = codeOf(own[i + 1], met);
      }
      try {
        const extent = readContents(known, state, met);
        state[2] = values.primitive(extent);
        return state;
      } catch (error) {
        // Out of stack: the program meets the same error. Any other means that it is not what its
        // prototype says.
        if (error instanceof Overflow) throw error;
        known.shape = shape(OPAQUE, current.name, false);
        return [OPAQUE, state[1], 0];
      }
    },
  };
}

module.exports = { createShapes };
