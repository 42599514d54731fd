// Turns each value into one integer, its code. A small integer is its own code. Anything else is
// a "thing": a record defines it once, and its number stands for it from then on.

const {
  BIGINT, DOUBLE, FALSE, FUNCTION, LITERAL, NAME, NULL, OBJECT, OPAQUE, STATE, SYMBOL, TRUE,
  UNDEFINED, UNKNOWN,
} = require("hopstage:constants");
const { createStrings } = require("./strings.js");

/**
 * What the recorder knows of one object. All but the first two members are for snapshots.js.
 * @typedef {{object: any, code: number, isLiteral: boolean, shape: any, fresh: number,
 *   explored: number, length: number, changes: number, state: number[] | null, keys: string[] | null}} Known
 */

/**
 * @param {ReturnType<typeof import("./log.js").createLog>} log
 * @param {ReturnType<typeof import("./inspect.js").createInspector>} inspector
 * @param {ReturnType<typeof import("./functions.js").createFunctions>} functions
 * @param {ReturnType<typeof import("./properties.js").createProperties>} properties
 */
function createValues(log, inspector, functions, properties) {
  const SLOTS = 4096;
  const YOUNG = 256;
  const MOST_INTERNED = 8192;
  const toText = String;
  const PrimitiveTable = Map;
  const tableGet = inspector.uncurry(Map.prototype.get);
  const tableSet = inspector.uncurry(Map.prototype.set);

  const objects = inspector.stampTable();
  const strings = createStrings(log, inspector, define);
  let primitives = new PrimitiveTable();
  let primitiveCount = 0;
  let young = {};
  let youngCode = 0;
  /** Whether anything but a literal may have a bare code, and no `Known`. */
  let stampsOthers = false;
  const nothing = remember({}, UNKNOWN);
  let latest = nothing;

  // A place in the program tends to see the same value again, so each has a slot in these caches.
  /** @type {Known[]} */
  const slotObjects = [];
  /** @type {any[]} */
  const slotIdentities = [];
  const slotIdentityCodes = new Uint32Array(SLOTS);
  const double = new Float64Array(1);
  const doubleWords = new Uint32Array(double.buffer);
  const recentDoubles = new Float64Array(256);
  const recentDoubleCodes = new Uint32Array(256);

  /** @param {number} end of the record that defines the next thing */
  function define(end) {
    log.end = end;
    return (log.things++ << 2) | 1;
  }

  /** @param {any} object @param {number} code @param {boolean} [isLiteral] @returns {Known} */
  function remember(object, code, isLiteral) {
    const known = {
      object: object,
      code: code,
      isLiteral: isLiteral === true,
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
    return (latest = typeof found === "number" ? remember(object, found, !stampsOthers) : found);
  }

  /** @param {any} object @returns {Known} */
  function meet(object) {
    const known = find(object);
    if (known !== undefined) return known;
    if (typeof object !== "function") return (latest = remember(object, define(log.begin(OBJECT))));
    const definition = functions.identify(object);
    const name = primitive(definition === 0 ? inspector.peekText(object, "name") : "");
    const made = remember(object, define(log.putValue(log.put(log.begin(FUNCTION), definition), name)));
    examineFunction(made);
    return made;
  }

  /** Says once that a function has properties with state. They are not recorded.
   * @param {Known} known */
  function examineFunction(known) {
    if (known.changes > 0 || !properties.functionHasState(known.object)) return;
    log.end = log.put(log.put(log.put(log.put(log.putValue(log.begin(STATE), known.code), 3), OPAQUE), UNDEFINED), 0);
    known.changes = 1;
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
    if (typeof value === "string") return strings.code(value);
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
    strings.release();
    for (let i = 0; i < SLOTS; i++) slotObjects[i] = slotIdentities[i] = nothing;
  }

  release();

  return {
    unknown: unknown,
    release: release,
    find: find,
    meet: meet,
    primitive: primitive,
    stringAt: strings.codeAt,
    appended: strings.appended,
    examineFunction: examineFunction,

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
        stampsOthers = true;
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

    /** @param {string} text of a private field or an unlisted property, like no other key */
    name: function (text) {
      return define(log.putText(log.begin(NAME), text));
    },

    /** @param {object} object just made by the literal at @param {number} position */
    literal: function (object, position) {
      objects.set(object, define(log.put(log.begin(LITERAL), position)));
    },
  };
}

module.exports = { createValues };
