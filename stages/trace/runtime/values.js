// Turns each value into one integer, its code. A small integer is its own code. Anything else is
// a "thing": a record defines it once, and its number stands for it from then on.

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
  const STRING = 59;
  const DOUBLE = 63;
  const BIGINT = 67;
  const SYMBOL = 71;
  const OBJECT = 75;
  const FUNCTION = 79;
  const LITERAL = 83;
  const UNDEFINED = 1;
  const NULL = 5;
  const FALSE = 9;
  const TRUE = 13;
  const UNKNOWN = 25;
  const SLOTS = 4096;
  const MOST_STRINGS = 8192; // Hop 3.3's Map fails with many more.
  const toText = String;
  const PrimitiveTable = Map;
  const tableGet = inspector.uncurry(Map.prototype.get);
  const tableSet = inspector.uncurry(Map.prototype.set);

  const objects = inspector.stampTable();
  let primitives = new PrimitiveTable();
  let primitiveCount = 0;
  let latest = remember({}, UNKNOWN);

  // A place in the program tends to see the same value again, so each has a slot in these caches.
  /** @type {Known[]} */
  const slotObjects = [];
  /** @type {string[]} */
  const slotStrings = [];
  const slotStringCodes = new Uint32Array(SLOTS);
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
    const known = objects.get(object);
    if (known !== undefined) latest = known;
    return known;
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

  /** @param {string | bigint | symbol} value @returns {number} */
  function intern(value) {
    let code = tableGet(primitives, value);
    if (code !== undefined) return code;
    const head = typeof value === "string" ? STRING : typeof value === "symbol" ? SYMBOL : BIGINT;
    code = define(log.putText(log.begin(head), toText(value)));
    // The table keeps its strings alive, so a long one counts for more.
    primitiveCount += typeof value === "string" ? 1 + (value.length >> 12) : 1;
    if (primitiveCount > MOST_STRINGS) {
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
    if (value === undefined) return UNDEFINED;
    if (value === false) return FALSE;
    if (value === true) return TRUE;
    return value === null ? NULL : intern(value);
  }

  // Stands for an argument that a callback takes apart before its body can see it.
  const unknown = function () {};
  remember(unknown, UNKNOWN);

  const emptyString = intern("");
  for (let i = 0; i < SLOTS; i++) {
    slotObjects[i] = latest;
    slotStrings[i] = "";
    slotStringCodes[i] = emptyString;
  }

  return {
    unknown: unknown,
    find: find,
    meet: meet,
    primitive: primitive,

    /** @param {any} object @param {number} slot any number that stands for the place */
    meetAt: function (object, slot) {
      const cached = slotObjects[slot & (SLOTS - 1)];
      return cached.object === object ? cached : (slotObjects[slot & (SLOTS - 1)] = meet(object));
    },

    /** @param {string} text @param {number} slot */
    stringAt: function (text, slot) {
      slot &= SLOTS - 1;
      if (slotStrings[slot] !== text) {
        slotStringCodes[slot] = intern(text);
        slotStrings[slot] = text;
      }
      return slotStringCodes[slot] | 0;
    },

    /** @param {object} object just made by the literal at @param {number} position */
    literal: function (object, position) {
      latest = remember(object, define(log.put(log.begin(LITERAL), position)));
    },
  };
}

module.exports = { createValues };
