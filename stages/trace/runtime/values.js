// Turns each value into one integer, its code. A small integer is its own code. Anything else is
// a "thing": a record defines it once, and its number stands for it from then on.

const {
  BIGINT, DOUBLE, FALSE, FUNCTION, LITERAL, NAME, NULL, OBJECT, STRING, SYMBOL, TRUE, UNDEFINED,
  UNKNOWN,
} = require("hopstage:constants");

/**
 * What the recorder knows of one object. All but the first two members are for snapshots.js.
 * @typedef {{object: any, code: number, shape: any, fresh: number, explored: number,
 *   length: number, changes: number, state: number[] | null, keys: string[] | null}} Known
 */

/**
 * @param {ReturnType<typeof import("./log.js").createLog>} log
 * @param {ReturnType<typeof import("./inspect.js").createInspector>} inspector
 * @param {ReturnType<typeof import("./functions.js").createFunctions>} functions
 */
function createValues(log, inspector, functions) {
  const SLOTS = 4096;
  const YOUNG = 256;
  const STRING_SLOTS = 8192;
  const LONGEST_KEPT = 1 << 17; // The cache keeps its strings alive.
  const MOST_INTERNED = 8192;
  const unitAt = inspector.uncurry(String.prototype.charCodeAt);
  const toText = String;
  const PrimitiveTable = Map;
  const tableGet = inspector.uncurry(Map.prototype.get);
  const tableSet = inspector.uncurry(Map.prototype.set);

  const objects = inspector.stampTable();
  let primitives = new PrimitiveTable();
  let primitiveCount = 0;
  let longest = "";
  let longestCode = 0;
  let young = {};
  let youngCode = 0;
  const nothing = remember({}, UNKNOWN);
  let latest = nothing;

  // A place in the program tends to see the same value again, so each has a slot in these caches.
  /** @type {Known[]} */
  const slotObjects = [];
  /** @type {any[]} */
  const slotIdentities = [];
  const slotIdentityCodes = new Uint32Array(SLOTS);
  /** @type {string[]} */
  const slotStrings = [];
  const slotStringCodes = new Uint32Array(SLOTS);
  /** @type {string[]} */
  const recentStrings = [];
  const recentStringCodes = new Uint32Array(STRING_SLOTS);
  const double = new Float64Array(1);
  const doubleWords = new Uint32Array(double.buffer);
  const recentDoubles = new Float64Array(256);
  const recentDoubleCodes = new Uint32Array(256);

  /** @param {number} end of the record that defines the next thing */
  function define(end) {
    log.end = end;
    return (log.things++ << 2) | 1;
  }

  /** @param {any} object @param {number} code @returns {Known} */
  function remember(object, code) {
    const known = {
      object: object,
      code: code,
      shape: null,
      fresh: 0,
      explored: 0,
      length: 0,
      changes: 0,
      state: null,
      keys: null,
    };
    objects.set(object, known);
    return known;
  }

  /** @param {any} object @returns {Known | undefined} */
  function find(object) {
    if (latest.object === object) return latest;
    const found = objects.get(object);
    if (found === undefined) return undefined;
    return (latest = typeof found === "number" ? remember(object, found) : found);
  }

  /** @param {any} object @returns {Known} */
  function meet(object) {
    const known = find(object);
    if (known !== undefined) return known;
    if (typeof object !== "function") return (latest = remember(object, define(log.begin(OBJECT))));
    const definition = functions.identify(object);
    const name = primitive(definition === 0 ? inspector.peekText(object, "name") : "");
    return remember(object, define(log.putValue(log.put(log.begin(FUNCTION), definition), name)));
  }

  /** @param {number} number */
  function defineDouble(number) {
    double[0] = number;
    const mixed = doubleWords[0] ^ doubleWords[1];
    const slot = (mixed ^ (mixed >> 8) ^ (mixed >> 16)) & 255;
    // Only -0 comes here as a zero, so `===` cannot confuse the two.
    if (recentDoubleCodes[slot] !== 0 && recentDoubles[slot] === number) {
      return recentDoubleCodes[slot] | 0;
    }
    const at = log.begin(DOUBLE);
    log.bytes.writeDoubleLE(number, at);
    const code = define(at + 8);
    recentDoubles[slot] = number;
    recentDoubleCodes[slot] = code;
    return code;
  }

  /** A Map would hash the whole text, in a call out of JavaScript. @param {string} text */
  function stringCode(text) {
    const length = text.length;
    let hash = length;
    for (let i = 0; i < length; i = i === 7 && length > 16 ? length - 8 : i + 1) {
      hash = (hash * 31 + unitAt(text, i)) & 0xffffff;
    }
    const slot = (hash ^ (hash >> 13)) & (STRING_SLOTS - 1);
    if (recentStrings[slot] !== text) {
      if (length > LONGEST_KEPT && text === longest) return longestCode;
      const code = define(log.putText(log.begin(STRING), text));
      if (length > LONGEST_KEPT) {
        longest = text;
        return (longestCode = code);
      }
      recentStringCodes[slot] = code;
      recentStrings[slot] = text;
    }
    return recentStringCodes[slot] | 0;
  }

  /** @param {bigint | symbol} value @returns {number} */
  function intern(value) {
    let code = tableGet(primitives, value);
    if (code !== undefined) return code;
    const head = typeof value === "symbol" ? SYMBOL : BIGINT;
    code = define(log.putText(log.begin(head), toText(value)));
    if (++primitiveCount > MOST_INTERNED) {
      primitives = new PrimitiveTable();
      primitiveCount = 0;
    }
    tableSet(primitives, value, code);
    return code;
  }

  /** @param {any} value @returns {number} */
  function primitive(value) {
    if (typeof value === "number") {
      if ((value & 0x1fffffff) === value && (value !== 0 || 1 / value > 0)) return value << 1;
      if (value < 0 && (-value & 0x7ffffff) === -value) return ((-value - 1) << 3) | 7;
      return defineDouble(value);
    }
    if (typeof value === "string") return stringCode(value);
    if (value === undefined) return UNDEFINED;
    if (value === false) return FALSE;
    if (value === true) return TRUE;
    return value === null ? NULL : intern(value);
  }

  // Stands for a value that the recorder is not given.
  const unknown = function () {};
  remember(unknown, UNKNOWN);

  /** Empties the caches, so that the program's objects can be collected. */
  function release() {
    young = latest = nothing;
    longest = "";
    for (let i = 0; i < SLOTS; i++) slotObjects[i] = slotIdentities[i] = nothing;
  }

  release();
  const emptyString = (recentStringCodes[0] = define(log.putText(log.begin(STRING), "")));
  for (let i = 0; i < STRING_SLOTS; i++) recentStrings[i] = "";
  for (let i = 0; i < SLOTS; i++) {
    slotStrings[i] = "";
    slotStringCodes[i] = emptyString;
  }

  return {
    unknown: unknown,
    release: release,
    find: find,
    meet: meet,
    primitive: primitive,

    /** @param {any} object @param {number} slot any number that stands for the place */
    meetAt: function (object, slot) {
      const cached = slotObjects[slot & (SLOTS - 1)];
      return cached.object === object ? cached : (slotObjects[slot & (SLOTS - 1)] = meet(object));
    },

    /** The code alone, which for a new object needs no `Known`.
     * @param {any} object @param {number} slot @returns {number} */
    identityAt: function (object, slot) {
      if (object === young) return youngCode;
      slot &= SLOTS - 1;
      if (slotIdentities[slot] === object) return slotIdentityCodes[slot] | 0;
      let code = objects.get(object);
      if (code === undefined && typeof object === "object") {
        code = define(log.begin(OBJECT));
        objects.set(object, code);
      } else if (typeof code !== "number") {
        code = meet(object).code;
      }
      // A young object is seldom seen here again, and the cache would keep it alive.
      if (log.things - (code >> 2) > YOUNG) {
        slotIdentities[slot] = object;
        slotIdentityCodes[slot] = code;
      } else {
        young = object;
        youngCode = code;
      }
      return code;
    },

    /** @param {string} text @param {number} slot */
    stringAt: function (text, slot) {
      slot &= SLOTS - 1;
      if (slotStrings[slot] !== text) {
        slotStringCodes[slot] = stringCode(text);
        slotStrings[slot] = text;
      }
      return slotStringCodes[slot] | 0;
    },

    /** A string of which only the length is recorded. @param {number} length */
    unreadString: function (length) {
      return define(log.put(log.put(log.begin(STRING), 1), length));
    },

    /** @param {string} text of a private name, which is like no other key */
    privateName: function (text) {
      return define(log.putText(log.begin(NAME), text));
    },

    /** @param {object} object just made by the literal at @param {number} position */
    literal: function (object, position) {
      objects.set(object, define(log.put(log.begin(LITERAL), position)));
    },
  };
}

module.exports = { createValues };
