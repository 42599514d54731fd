// Reads one object's contents, bounded, as the list of codes that a STATE record holds.

const {
  ACCESSOR, ARRAY, DATE, ERROR, HOLE, MAP, OPAQUE, PER_FIELD, PLAIN, PROMISE_SHAPE, REGEXP, SET_SHAPE,
  UNKNOWN,
} = require("hopstage:constants");

/** @typedef {import("./values.js").Known} Known */
/**
 * @typedef {object} Shape What the objects of one class have in common.
 * @property {number} kind
 * @property {string} name
 * @property {boolean} builtin
 * @property {boolean} volatile
 * @property {any[]} keys Each key that was last seen at some place, and then its code.
 * @property {any} prototype That of the last one read.
 * @property {any} inherited The nearest object from there on that holds state, or null.
 * @property {number} edition When that was found.
 */

/**
 * @param {ReturnType<typeof import("./inspect.js").createInspector>} inspector
 * @param {ReturnType<typeof import("./values.js").createValues>} values
 * @param {ReturnType<typeof import("./fields.js").createFields>} fields
 * @param {ReturnType<typeof import("./properties.js").createProperties>} properties
 * @param {any} host the global object
 */
function createShapes(inspector, values, fields, properties, host) {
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
  const CLASS_PROTOTYPE = shape(PLAIN, "", false);
  const typedArrays = inspector.prototypeOf(Float64Array.prototype);
  const typedLength = reader(typedArrays, "length");
  const regexpSource = reader(RegExp.prototype, "source");
  const FLAG_LETTERS = "dgimsuvy";
  const regexpFlags = "hasIndices global ignoreCase multiline dotAll unicode unicodeSets sticky".split(" ").map(function (name) {
    return reader(RegExp.prototype, name);
  });
  const dateTime = inspector.uncurry(Date.prototype.getTime);
  const entriesOfMap = Map.prototype.entries && inspector.uncurry(Map.prototype.entries);
  const entriesOfSet = typeof Set === "function" && inspector.uncurry(Set.prototype.entries);
  /** By a space and the name of a property that is not enumerable. @type {Record<string, number>} */
  const unlistedKeys = Object.create(null);
  /** The keys and values of the object being read that are not its contents. @type {any} */
  let others = null;
  let isSimple = false;

  /** @param {number} kind @param {string} name @param {boolean} builtin @returns {Shape} */
  function shape(kind, name, builtin) {
    return {
      kind: kind, name: name, builtin: builtin, volatile: false, keys: inspector.list(),
      prototype: null, inherited: null, edition: 0,
    };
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
    if (found === CLASS_PROTOTYPE) return found;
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

  /** @param {number} key @param {number} value */
  function addOther(key, value) {
    if (others === null) others = inspector.list();
    if (others.length === 4 * WIDTH) {
      others[others.length - 1] = UNKNOWN; // which says that there are more
      return;
    }
    others[others.length] = key;
    others[others.length] = value;
  }

  /** @param {any} key @param {PropertyDescriptor | undefined} found @param {Known[]} met */
  function readOther(key, found, met) {
    if (found === undefined || !(found.enumerable || properties.isState(found))) return;
    const isUnlisted = !found.enumerable && typeof key === "string";
    if (isUnlisted && unlistedKeys[" " + key] === undefined) unlistedKeys[" " + key] = values.name(key);
    addOther(isUnlisted ? unlistedKeys[" " + key] : values.primitive(key), propertyCode(found, met));
  }

  /** @param {any} object @param {any[]} keys @param {number} first @param {Known[]} met */
  function readOthers(object, keys, first, met) {
    for (let i = first; i < keys.length && i <= first + 2 * WIDTH; i++) {
      if (!properties.isEngines(object, keys[i], true)) readOther(keys[i], describe(object, keys[i]), met);
    }
  }

  /** The properties of an object whose contents are something else.
   * @param {Known} known @param {Known[]} met */
  function readNamed(known, met) {
    const names = properties.namesOf(known.object);
    let first = known.shape.kind === ARRAY ? names.length : 0;
    while (first > 0 && names[first - 1] !== "length" && "" + (+names[first - 1] >>> 0) !== names[first - 1]) first--;
    readOthers(known.object, names, first, met);
    // Node numbers promises under symbols.
    if (known.shape.kind !== PROMISE_SHAPE) readOthers(known.object, properties.symbolsOf(known.object), 0, met);
  }

  /** @param {Known} known @param {Known[]} met */
  function readInherited(known, met) {
    const current = known.shape;
    const prototype = inspector.prototypeOf(known.object);
    if (current.prototype !== prototype || current.edition !== properties.edition) {
      current.inherited = properties.nearestState(prototype);
      current.prototype = prototype;
      current.edition = properties.edition;
      if (current.inherited !== null && properties.keysOfClass(current.inherited) !== null) {
        byObject.set(current.inherited, CLASS_PROTOTYPE);
        // It may have been read as an ordinary object.
        values.meet(current.inherited).fresh = 0;
      }
    }
    if (current.inherited !== null) addOther(values.primitive("__proto__"), codeOf(current.inherited, met));
  }

  /** @param {Known} known @param {number[]} state @param {Known[]} met */
  function readProperties(known, state, met) {
    const object = known.object;
    const ofClass = known.shape === CLASS_PROTOTYPE ? properties.keysOfClass(object) : null;
    const keys = ofClass || known.keys || (isSimple ? keysOf(object) : properties.namesOf(object));
    // Listing a large dictionary again each time would cost more than the program itself.
    if (keys.length > 4 * WIDTH) {
      keys.length = WIDTH + 1;
      known.keys = keys;
    }
    const usual = known.shape.keys;
    const isError = known.shape.kind === ERROR;
    for (let i = 0; i < keys.length && i < WIDTH; i++) {
      const key = keys[i];
      if (2 * i >= usual.length || usual[2 * i] !== key) {
        const code = values.primitive(key);
        usual[2 * i] = key;
        usual[2 * i + 1] = code;
      }
      const found = properties.isEngines(object, key, isError) ? undefined : describe(object, key);
      if (found === undefined || !found.enumerable || typeof key !== "string") {
        readOther(key, found, met);
        continue;
      }
      state[state.length] = usual[2 * i + 1];
      state[state.length] = propertyCode(found, met);
    }
    if (keys.length > WIDTH) return 1;
    if (ofClass === null) readOthers(object, properties.symbolsOf(object), 0, met);
    return 0;
  }

  /** @param {Known} known @param {number[]} state @param {Known[]} met */
  function readRegExp(known, state, met) {
    const object = known.object;
    state[state.length] = values.primitive(regexpSource(object));
    let flags = "";
    for (let i = 0; i < regexpFlags.length; i++) if (regexpFlags[i](object) === true) flags += FLAG_LETTERS[i];
    state[state.length] = values.primitive("flags");
    state[state.length] = values.primitive(flags);
    const lastIndex = object.lastIndex;
    known.length = typeof lastIndex === "number" ? lastIndex : -1;
    if (lastIndex === 0) return;
    state[state.length] = values.primitive("lastIndex");
    state[state.length] = codeOf(lastIndex, met);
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
        readRegExp(known, state, met);
        return 0;
      case ERROR:
        state[state.length] = values.primitive(inspector.messageOf(object));
        return readProperties(known, state, met);
      default:
        return known.shape.kind === PLAIN ? readProperties(known, state, met) : 0;
    }
  }

  /** They stand before the contents. @param {number[]} state */
  function withOthers(state) {
    const all = inspector.list();
    all[0] = state[0] + others.length * PER_FIELD;
    all[1] = state[1];
    all[2] = state[2];
    for (let i = 0; i < others.length; i++) all[all.length] = others[i];
    for (let i = 3; i < state.length; i++) all[all.length] = state[i];
    return all;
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

    /**
     * @param {Known} known @param {Known[]} met
     * @param {boolean} simple It is a literal with no unlisted property, or an array of elements alone.
     * @returns {number[]} the codes of its kind, its class's name, its extent, its other members
     *   and its contents
     */
    read: function (known, met, simple) {
      isSimple = simple;
      const current = (known.shape = shapeOf(known.object));
      const kind = current.kind;
      const state = inspector.arraysAreClean() ? [0, 0, 0] : inspector.list();
      state[0] = kind << 1;
      state[1] = values.primitive(current.name);
      state[2] = 0;
      others = null;
      const own = fields.of(known.object);
      for (let i = 0; own !== undefined && i < own.length; i += 2) addOther(fields.keyOf(own[i]), codeOf(own[i + 1], met));
      try {
        const extent = readContents(known, state, met);
        state[2] = values.primitive(extent);
        // Listing a long array's names costs its length, and it is cut in any case.
        if (kind !== OPAQUE && kind !== PLAIN && kind !== ERROR && !simple && extent <= WIDTH) readNamed(known, met);
        if (kind !== OPAQUE) readInherited(known, met);
        return others === null ? state : withOthers(state);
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
