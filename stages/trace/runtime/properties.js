// Tells state from code among the properties that an object does not list: those that it inherits
// or does not enumerate, and those of a function. A method is code, and so is a traced accessor,
// whose calls are recorded.

/**
 * @typedef {object} Prototype What is known of an object that another inherits from.
 * @property {number} edition When `keys` were listed.
 * @property {boolean} ofClass It has its own `constructor`.
 * @property {PropertyKey[]} keys Those that hold state.
 */

/**
 * @param {ReturnType<typeof import("./inspect.js").createInspector>} inspector
 * @param {ReturnType<typeof import("./functions.js").createFunctions>} functions
 * @param {any} host the global object
 * @param {boolean} onNode elsewhere no accessor is known to be traced
 */
function createProperties(inspector, functions, host, onNode) {
  const LONGEST_CHAIN = 100;
  const STANDARD =
    "AggregateError Array ArrayBuffer BigInt Boolean Buffer Date Error EvalError Function Map " +
    "Number Object Promise RangeError ReferenceError RegExp Set String Symbol SyntaxError " +
    "TypeError URIError WeakMap WeakSet BigInt64Array BigUint64Array Float32Array Float64Array " +
    "Int8Array Int16Array Int32Array Uint8Array Uint8ClampedArray Uint16Array Uint32Array";
  const TAG = Symbol.toStringTag;
  const namesOf = Object.getOwnPropertyNames;
  const symbolsOf = Object.getOwnPropertySymbols || inspector.list;
  const isEnumerable = inspector.uncurry(Object.prototype.propertyIsEnumerable);
  const standard = inspector.weakTable();
  const prototypes = inspector.weakTable();
  /** The names that the engine gives to every object of some builtin kind. */
  const ofObjects = namesIn([new Error("-"), /-/, new Date(), new Map(), new Uint32Array(0)]);
  const ofFunctions = namesIn([createProperties, { arguments: 0, caller: 0 }]);

  /** @param {object[]} samples @returns {Record<PropertyKey, boolean>} */
  function namesIn(samples) {
    const names = Object.create(null);
    samples.forEach(function (sample) {
      namesOf(sample).forEach(function (name) {
        names[name] = true;
      });
    });
    return names;
  }

  /** @param {any} constructor */
  function addStandard(constructor) {
    if (typeof constructor !== "function") return;
    standard.set(constructor, true);
    if (constructor.prototype) standard.set(constructor.prototype, true);
  }
  STANDARD.split(" ").forEach(function (name) {
    addStandard(host[name]);
  });
  addStandard(inspector.prototypeOf(Float64Array));

  /** @param {Function | undefined} accessor */
  function isUntraced(accessor) {
    return accessor !== undefined && onNode && !functions.isTraced(accessor);
  }

  /** @param {PropertyDescriptor | undefined} found */
  function isState(found) {
    if (found === undefined) return false;
    return inspector.isData(found) ? typeof found.value !== "function" : isUntraced(found.get) || isUntraced(found.set);
  }

  /** @param {any} object @param {PropertyKey} key @param {boolean} ofBuiltin */
  function isEngines(object, key, ofBuiltin) {
    // Looking at `stack` would format it, which can run the program's code.
    const isUsual = key === "stack" || key === "callee" || key === TAG || (ofBuiltin && ofObjects[key] === true);
    return isUsual && !isEnumerable(object, key);
  }

  /** @param {any} holder a prototype or a function @returns {PropertyKey[]} */
  function stateKeys(holder) {
    const isStandard = standard.get(holder) === true;
    const isFunction = typeof holder === "function";
    const keys = inspector.list();
    for (let turn = 0; turn < 2; turn++) {
      const all = turn === 0 ? namesOf(holder) : symbolsOf(holder);
      for (let i = 0; i < all.length; i++) {
        if (isFunction ? ofFunctions[all[i]] === true : isEngines(holder, all[i], false)) continue;
        if (isStandard && !isEnumerable(holder, all[i])) continue;
        const found = /** @type {PropertyDescriptor} */ (inspector.describe(holder, all[i]));
        if (isState(found) && (!isStandard || inspector.isData(found))) keys[keys.length] = all[i];
      }
    }
    return keys;
  }

  /** @param {any} object @returns {Prototype} */
  function examine(object) {
    let prototype = prototypes.get(object);
    if (prototype === undefined) {
      prototypes.set(object, (prototype = { edition: 0, ofClass: false, keys: null }));
      properties.prototypeCount++;
    }
    if (prototype.edition !== properties.edition) {
      prototype.ofClass = inspector.describe(object, "constructor") !== undefined;
      prototype.keys = stateKeys(object);
      prototype.edition = properties.edition;
    }
    return prototype;
  }

  const properties = {
    /** Changes when a prototype may have gained its first state, or a class's any. */
    edition: 1,
    prototypeCount: 0,
    namesOf: namesOf,
    symbolsOf: symbolsOf,
    isState: isState,
    isEngines: isEngines,

    /** The nearest object of the chain that holds state, or null. @param {any} link */
    nearestState: function (link) {
      for (let count = 0; link !== null; link = inspector.prototypeOf(link), count++) {
        if (count === LONGEST_CHAIN || inspector.isProxy(link) || examine(link).keys.length > 0) break;
      }
      return link;
    },

    /** For a class's prototype, the keys that are not its methods'; else null.
     * @param {any} object @returns {any[] | null} */
    keysOfClass: function (object) {
      const prototype = prototypes.get(object);
      return prototype !== undefined && prototype.ofClass ? examine(object).keys : null;
    },

    /** The object may have changed. True if that can change what others are seen to inherit.
     * @param {any} object */
    touch: function (object) {
      const prototype = prototypes.get(object);
      if (prototype === undefined || (!prototype.ofClass && prototype.keys.length > 0)) return false;
      properties.edition++;
      return true;
    },

    /** @param {any} object @param {PropertyKey} key */
    hasTracedSetter: function (object, key) {
      const found = inspector.lookUp(object, key);
      return found !== undefined && !inspector.isData(found) && found.set !== undefined && functions.isTraced(found.set);
    },

    /** @param {any} callee */
    functionHasState: function (callee) {
      for (; typeof callee === "function" && !standard.get(callee); callee = inspector.prototypeOf(callee)) {
        if (inspector.isProxy(callee) || stateKeys(callee).length > 0) return true;
      }
      return false;
    },
  };
  return properties;
}

module.exports = { createProperties };
