// Keeps the trace's picture of objects up to date, without reading them again at every call.
//
// An object is read once. From then on traced code reports each assignment to it, which costs
// one small record. Code that was not traced can change anything, so after it has run a new
// epoch begins, and an object is read again when it is next passed or returned.

const {
  ARRAY, FORGET, LENGTH_KEY, OPAQUE, PLAIN, SAME, SET, STATE, WRITE_SLOTS,
} = require("hopstage:constants");

/** @typedef {import("./values.js").Known} Known */

/**
 * @param {ReturnType<typeof import("./log.js").createLog>} log
 * @param {ReturnType<typeof import("./inspect.js").createInspector>} inspector
 * @param {ReturnType<typeof import("./values.js").createValues>} values
 * @param {ReturnType<typeof import("./shapes.js").createShapes>} shapes
 */
function createSnapshots(log, inspector, values, shapes) {
  /** How many codes one value may add to the trace, counting all that it leads to. */
  const BUDGET = 1000;
  /** A reader replays at most this many assignments to learn an object's state. */
  const MOST_CHANGES = 200;
  const SLOTS = WRITE_SLOTS;
  // For each slot, a writable property that was assigned lately. It stays one while `layout` does.
  /** @type {(Known | null)[]} */
  const slotObjects = [];
  /** @type {string[]} */
  const slotKeys = [];
  const slotCodes = new Uint32Array(SLOTS);
  const slotLayouts = new Float64Array(SLOTS);
  let layout = 1;
  let epoch = 1;
  let anyFresh = false;

  /** @param {number[] | null} a @param {number[]} b */
  function isSame(a, b) {
    if (a === null || a.length !== b.length) return false;
    for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
    return true;
  }

  /** @param {Known} known @param {Known[]} met @returns {number} how much was read */
  function read(known, met) {
    const state = shapes.read(known, met);
    const same = known.changes < MOST_CHANGES && isSame(known.state, state);
    let at = log.putValue(log.begin(same ? SAME : STATE), known.code);
    if (!same) {
      at = log.put(at, state.length);
      for (let i = 0; i < state.length; i++) at = log.putValue(at, state[i]);
    }
    log.end = at;
    known.changes = same ? known.changes + 1 : 0;
    known.state = state;
    known.fresh = epoch;
    anyFresh = true;
    return state.length;
  }

  /** Reads these objects and what they lead to, nearest first. @param {Known[]} queue */
  function explore(queue) {
    let spent = 0;
    let count = 0;
    for (let i = 0; i < queue.length && spent < BUDGET; i++) {
      const known = queue[i];
      if (known.fresh === epoch && !known.shape.volatile) continue;
      spent += read(known, queue);
      if (!known.shape.volatile) queue[count++] = known;
    }
    // If nothing was left out, these need no second look when they are passed themselves.
    for (let i = 0; i < count && spent < BUDGET; i++) queue[i].explored = epoch;
  }

  /** Reads the object now, and any new contents. @param {Known} known */
  function reread(known) {
    /** @type {Known[]} */
    const met = inspector.arraysAreClean() ? [] : inspector.list();
    read(known, met);
    explore(met);
    if (!known.shape.volatile) known.explored = epoch;
  }

  /** @param {Known} known @param {number} key @param {number} value */
  function set(known, key, value) {
    log.end = log.putValue(log.putValue(log.putValue(log.begin(SET), known.code), key), value);
    known.state = null;
    if (++known.changes >= MOST_CHANGES) reread(known);
  }

  /** @param {Known} known @param {number} key @param {any} value @param {number} slot */
  function setMember(known, key, value, slot) {
    if (typeof value === "number" && (value & 0x1fffffff) === value && value !== 0) set(known, key, value << 1);
    else set(known, key, codeOf(value, slot + 3584));
  }

  /** @param {any} value @param {number} slot */
  function codeOf(value, slot) {
    if (typeof value === "string") return values.stringAt(value, slot);
    if (typeof value !== "function" && (typeof value !== "object" || value === null)) return values.primitive(value);
    const child = values.meetAt(value, slot);
    observe(child);
    return child.code;
  }

  /** @param {Known} known an array whose length may have changed */
  function resized(known) {
    const before = known.length;
    const length = (known.length = known.object.length);
    if (length === before) return;
    set(known, LENGTH_KEY, values.primitive(length));
    for (let i = before; i < length && i < shapes.WIDTH; i++) {
      const found = inspector.describe(known.object, i);
      if (found !== undefined) setMember(known, i << 1, found.value, 0);
    }
  }

  function forget() {
    if (!anyFresh) return;
    log.end = log.begin(FORGET);
    epoch++;
    layout++;
    anyFresh = false;
  }

  /** Makes sure that the trace shows the object as it is now. @param {Known} known */
  function observe(known) {
    if (known.explored !== epoch && typeof known.object === "object") reread(known);
  }

  /** @param {Known} known */
  function isFresh(known) {
    return known.fresh === epoch;
  }

  /** `object[key]` has been assigned or deleted.
   * @param {any} object @param {any} key @param {number} slot -1 if it is not to be remembered */
  function look(object, key, slot) {
    if (typeof object !== "object" || !anyFresh) return;
    const known = values.find(object);
    const kind = known !== undefined && known.fresh === epoch ? known.shape.kind : OPAQUE;
    if (known === undefined || kind === OPAQUE) {
      // Behind a proxy may stand an object that the trace does show.
      if (inspector.isProxy(object)) forget();
    } else if (kind === PLAIN && (typeof key === "string" || typeof key === "number")) {
      const found = inspector.describe(object, key);
      // A setter ran, or the property is gone.
      if (found === undefined || !inspector.isData(found)) return forget();
      if (!found.enumerable) return;
      const code = values.primitive("" + key);
      setMember(known, code, found.value, 0);
      if (slot < 0 || typeof key !== "string" || !found.writable) return;
      slotObjects[slot] = known;
      slotKeys[slot] = key;
      slotCodes[slot] = code;
      slotLayouts[slot] = layout;
    } else if (kind === ARRAY && typeof key === "number" && (key & 0x1fffffff) === key) {
      const found = key < shapes.WIDTH ? inspector.describe(object, key) : undefined;
      if (key >= known.length && !known.shape.volatile) resized(known);
      else if (found && inspector.isData(found)) setMember(known, key << 1, found.value, 0);
      else if (key < shapes.WIDTH) reread(known);
    } else {
      reread(known);
    }
  }

  /** @param {any} object @param {any} key @param {number} slot */
  function remembered(object, key, slot) {
    const known = slotObjects[slot];
    const isAsBefore = known !== null && known.object === object && slotKeys[slot] === key;
    return isAsBefore && slotLayouts[slot] === layout ? known : null;
  }

  function release() {
    for (let i = 0; i < SLOTS; i++) {
      slotObjects[i] = null;
      slotKeys[i] = "";
    }
  }

  release();
  return {
    forget: forget,
    observe: observe,
    isFresh: isFresh,
    reread: reread,
    resized: resized,
    setMember: setMember,
    release: release,

    /** @param {any} object @param {any} key of a member that may have changed in any way */
    changed: function (object, key) {
      look(object, key, -1);
    },

    /** An object's properties may have been redefined. */
    reshaped: function () {
      layout++;
    },

    /** @param {any} object @param {any} key @param {number} slot stands for the key
     * @param {any} value that has been assigned */
    wrote: function (object, key, slot, value) {
      const known = remembered(object, key, slot);
      if (known !== null) setMember(known, slotCodes[slot] | 0, value, slot);
      else look(object, key, slot);
      return value;
    },

    /** @param {any} object @param {any} key @param {number} slot @param {any} before `++` or `--` */
    stepped: function (object, key, slot, before) {
      const known = remembered(object, key, slot);
      if (known !== null) setMember(known, slotCodes[slot] | 0, object[key], slot);
      else look(object, key, slot);
      return before;
    },
  };
}

module.exports = { createSnapshots };
