// Keeps the trace's picture of objects up to date, without reading them again at every call.
//
// An object is read once. From then on traced code reports each assignment to it, which costs
// one small record. Code that was not traced can change anything, so after it has run a new
// epoch begins, and an object is read again when it is next passed or returned.

const {
  ACCESSOR, ARRAY, FORGET, LENGTH_KEY, OPAQUE, PLAIN, SAME, SET, STATE, WRITE_SLOTS,
} = require("hopstage:constants");

/** @typedef {import("./values.js").Known} Known */

/**
 * @param {ReturnType<typeof import("./log.js").createLog>} log
 * @param {ReturnType<typeof import("./inspect.js").createInspector>} inspector
 * @param {ReturnType<typeof import("./values.js").createValues>} values
 * @param {ReturnType<typeof import("./shapes.js").createShapes>} shapes
 * @param {ReturnType<typeof import("./properties.js").createProperties>} properties
 */
function createSnapshots(log, inspector, values, shapes, properties) {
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
  let prototypeCount = 0;
  /** Literals from this thing on have gained no property that is slow to look for. */
  let firstSimple = 0;

  /** @param {number[] | null} a @param {number[]} b */
  function isSame(a, b) {
    if (a === null || a.length !== b.length) return false;
    for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
    return true;
  }

  /** @param {Known} known @param {Known[]} met @returns {number} how much was read */
  function read(known, met) {
    const state = shapes.read(known, met, known.isLiteral && known.code >> 2 >= firstSimple);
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
    // An assignment to a prototype must not go by its slot.
    if (prototypeCount !== properties.prototypeCount) layout++;
    prototypeCount = properties.prototypeCount;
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

  /** Builtin code has changed this object alone.
   * @param {Known} known @param {boolean} assigned so that any setter has run */
  function redefined(known, assigned) {
    if (typeof known.object === "function") {
      values.examineFunction(known);
      if (assigned) forget();
    } else if (properties.touch(known.object) || known.keys !== null || known.shape.kind === OPAQUE) {
      forget();
    } else if (known.fresh === epoch) {
      reread(known);
      if (assigned && mayHaveSetter(/** @type {number[]} */ (known.state))) forget();
    } else if (assigned) {
      forget();
    }
  }

  /** @param {number[]} state */
  function mayHaveSetter(state) {
    for (let i = 3; i < state.length; i++) if (state[i] === ACCESSOR) return true;
    return state[0] !== PLAIN << 1 || state[2] !== 0;
  }

  /** @param {Known} known an object whose length may have changed */
  function resized(known) {
    if (known.fresh !== epoch || known.shape.kind !== ARRAY || known.shape.name !== "") return redefined(known, false);
    const before = known.length;
    const length = (known.length = known.object.length);
    if (length === before) return;
    set(known, LENGTH_KEY, values.primitive(length));
    for (let i = before; i < length && i < shapes.WIDTH; i++) {
      const found = inspector.describe(known.object, i);
      if (found !== undefined) setMember(known, i << 1, found.value, 0);
    }
  }

  /** @param {boolean} [always] to tell a reader that a call was not of a standard function */
  function forget(always) {
    firstSimple = log.things;
    if (!anyFresh && always !== true) return;
    log.end = log.begin(FORGET);
    epoch++;
    layout++;
    anyFresh = false;
  }

  /** Makes sure that the trace shows the object as it is now. @param {Known} known */
  function observe(known) {
    if (known.explored === epoch) return;
    if (typeof known.object === "object") return reread(known);
    // One that has only just been met needs no second look.
    if (known.code >> 2 !== log.things - 1) values.examineFunction(known);
    known.explored = epoch;
    anyFresh = true;
  }

  /** @param {Known} known */
  function isFresh(known) {
    return known.fresh === epoch;
  }

  /** @param {Function} callee @param {any} key that it has been given */
  function lookAtFunction(callee, key) {
    const known = values.find(callee);
    const isMethod = typeof key === "string" && typeof inspector.peek(callee, key) === "function";
    if (known !== undefined && !isMethod) values.examineFunction(known);
  }

  /** The property is gone, or a setter ran. @param {Known} known @param {any} key @param {boolean} deleted */
  function lookPastData(known, key, deleted) {
    if (deleted) {
      layout++;
      redefined(known, false);
    } else if (!properties.hasTracedSetter(known.object, key)) {
      forget();
    }
  }

  /** `object[key]` has been assigned or deleted.
   * @param {any} object @param {any} key @param {number} slot -1 if it is not to be remembered
   * @param {boolean} [deleted] */
  function look(object, key, slot, deleted) {
    if (typeof object === "function") return lookAtFunction(object, key);
    if (typeof object !== "object") return;
    if (properties.touch(object)) return forget();
    if (key !== "length" && (typeof key !== "number" || key >>> 0 !== key) && inspector.isList(object)) firstSimple = log.things;
    if (!anyFresh) return;
    const known = values.find(object);
    const kind = known !== undefined && known.fresh === epoch ? known.shape.kind : OPAQUE;
    if (known === undefined || kind === OPAQUE) {
      // Behind a proxy may stand an object that the trace does show.
      if (inspector.isProxy(object)) forget();
    } else if (kind === PLAIN && (typeof key === "string" || typeof key === "number")) {
      const found = inspector.describe(object, key);
      if (found === undefined || !inspector.isData(found)) return lookPastData(known, key, deleted === true);
      if (!found.enumerable) return reread(known);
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
    resized: resized,
    redefined: redefined,
    setMember: setMember,
    release: release,

    /** @param {any} object @param {any} key of a member that may have changed in any way
     * @param {boolean} [deleted] */
    changed: function (object, key, deleted) {
      look(object, key, -1, deleted);
    },

    /** @param {Known} known a regular expression that may have been used */
    matched: function (known) {
      if (known.fresh === epoch && known.object.lastIndex !== known.length) reread(known);
    },

    /** @param {Function} callee @param {number} slot */
    hasState: function (callee, slot) {
      const known = values.meetAt(callee, slot);
      observe(known);
      return known.changes > 0;
    },

    /** `object[key]`, if it can be had without running code.
     * @param {any} object @param {any} key @param {number} slot */
    textIn: function (object, key, slot) {
      if (remembered(object, key, slot) !== null) return object[key];
      return typeof key === "string" ? inspector.peek(object, key) : undefined;
    },

    /** An object's properties may have been redefined. */
    reshaped: function () {
      firstSimple = log.things;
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
