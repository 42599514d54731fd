// Looks at the program's objects without running any of its code: no getter, no `toString`,
// no proxy trap.

/**
 * @param {Function} nativeToString
 * @param {Record<string, ((object: unknown) => boolean) | undefined>} types Node's `util.types`
 */
function createInspector(nativeToString, types) {
  const hostIsProxy = types.isProxy;
  const isRegExp = types.isRegExp;
  const isArray = Array.isArray;
  const describe = Object.getOwnPropertyDescriptor;
  const prototypeOf = Object.getPrototypeOf;
  const hasOwn = uncurry(Object.prototype.hasOwnProperty);
  const nativeText = uncurry(nativeToString);
  const seenProxies = weakTable();
  const List = listClass();
  /** @type {never[]} */
  const NONE = [];
  const errorMessage = describe(Error.prototype, "message");
  const ITERATOR = Symbol.iterator;
  // How Hop's runtime iterates arrays has not been measured.
  const watchesArrays = hostIsProxy !== undefined;
  const objects = Object.prototype;
  const arrays = Array.prototype;
  const iterate = watchesArrays && peek(arrays, ITERATOR);
  const iterators = typeof iterate === "function" ? prototypeOf(iterate.call([])) : null;
  const step = peek(iterators, "next");

  /** @param {Function} method @returns {(self: any, a?: any, b?: any) => any} */
  function uncurry(method) {
    return Function.prototype.call.bind(method);
  }

  /** A WeakMap that still works after the program has replaced WeakMap's methods. */
  function weakTable() {
    /** @type {WeakMap<object, any>} */
    const table = new WeakMap();
    // Assigning them would throw if the prototype is frozen.
    Object.defineProperty(table, "get", { value: WeakMap.prototype.get });
    Object.defineProperty(table, "set", { value: WeakMap.prototype.set });
    return table;
  }

  /** Arrays that inherit nothing, so that growing one runs no setter of the program's.
   * @returns {any} */
  function listClass() {
    if (!isRegExp) return Array;
    try {
      const made = Function("return class extends Array { constructor() { super(); } }")();
      Object.setPrototypeOf(made.prototype, null);
      return made;
    } catch (_noCodeFromText) {
      return Array;
    }
  }

  /**
   * A table for very many objects. Where the engine has private fields it puts each entry on
   * its key: the program cannot see them, and they cost a fraction of a large WeakMap's entries.
   * @returns {{get(key: object): any, set(key: object, value: any): unknown}}
   */
  function stampTable() {
    const others = weakTable();
    if (!isRegExp) return others;
    try {
      // As text, since Hop cannot compile it.
      return Function("others", "isRegExp", `
        let next;
        class Stamp extends (class { constructor(key) { return key; } }) {
          #value = next;
          // The default one would run the arrays' iterator, which the program may replace.
          constructor(key) { super(key); }
          static get(key) { return #value in key ? key.#value : others.get(key); }
          static set(key, value) {
            if (#value in key) return void (key.#value = value);
            // A regular expression with a field of its own runs on the engine's slow path.
            if (isRegExp(key)) return void others.set(key, value);
            next = value;
            try { new Stamp(key); } catch { others.set(key, value); }
            next = undefined;
          }
        }
        return Stamp;`)(others, isRegExp);
    } catch (_noPrivateFields) {
      return others;
    }
  }

  /** @param {any} object */
  function isProxy(object) {
    return hostIsProxy ? hostIsProxy(object) : seenProxies.get(object) === true;
  }

  /** @param {PropertyDescriptor} found */
  function isData(found) {
    // `in` is quicker, unless the program has given every object a `value`.
    return "value" in objects ? hasOwn(found, "value") : "value" in found;
  }

  /** The property that `object[key]` would use, if that is known.
   * @param {any} object @param {PropertyKey} key */
  function lookUp(object, key) {
    if (object === undefined || object === null) return undefined;
    if (typeof object !== "object" && typeof object !== "function") object = prototypeOf(object);
    try {
      for (; object !== null && !isProxy(object); object = prototypeOf(object)) {
        const found = describe(object, key);
        if (found !== undefined) return found;
      }
    } catch (_uninitialisedExport) {
      // Unknown, like what a proxy has.
    }
    return undefined;
  }

  /** What `object[key]` would give, or undefined if reading it would run code.
   * @param {any} object @param {PropertyKey} key */
  function peek(object, key) {
    const found = lookUp(object, key);
    return found !== undefined && isData(found) ? found.value : undefined;
  }

  return {
    describe: describe,
    prototypeOf: prototypeOf,
    uncurry: uncurry,
    weakTable: weakTable,
    stampTable: stampTable,
    isProxy: isProxy,
    isData: isData,
    lookUp: lookUp,
    peek: peek,

    /** @returns {any[]} empty, and perhaps with no methods */
    list: function () {
      return new List();
    },

    /** Whether a plain array, which is quicker to make than a list, seems safe to grow. */
    arraysAreClean: function () {
      return !watchesArrays || (arrays.length === 0 && !(0 in NONE || 1 in NONE || 2 in NONE || 3 in NONE));
    },

    /** On Hop only a plain read gets an error's message. @param {any} error @returns {string} */
    messageOf: function (error) {
      for (let link = error; link !== null; link = prototypeOf(link)) {
        if (isProxy(link)) return "";
        const found = describe(link, "message");
        if (found === undefined) continue;
        if (isData(found) || (errorMessage && errorMessage.get && found.get === errorMessage.get)) break;
        return "";
      }
      const message = error.message;
      return typeof message === "string" ? message : "";
    },

    /** The list in a form that a call can spread, even if the program has changed how arrays iterate.
     * @param {any[]} list @returns {any} */
    spreadable: function (list) {
      if (!watchesArrays) return list;
      if (peek(arrays, ITERATOR) === iterate && peek(iterators, "next") === step) return list;
      let index = 0;
      /** @type {any} */
      const items = {
        __proto__: null,
        next: function () {
          return index < list.length ? { done: false, value: list[index++] } : { done: true };
        },
      };
      items[ITERATOR] = function () {
        return items;
      };
      return items;
    },

    /** `Array.isArray`, which does not throw for a revoked proxy. @param {any} object */
    isList: function (object) {
      try {
        return isArray(object);
      } catch (_revoked) {
        return false;
      }
    },

    /** A primitive, a function, an array or a regular expression. @param {any} value */
    isBasic: function (value) {
      if (typeof value !== "object") return true;
      return isArray(value) || (isRegExp !== undefined && isRegExp(value));
    },

    /** Where the host cannot tell a proxy, those that traced code makes are remembered.
     * @param {object} proxy */
    noteProxy: function (proxy) {
      seenProxies.set(proxy, true);
    },

    /** @param {any} object @param {PropertyKey} key @returns {string} */
    peekText: function (object, key) {
      const text = peek(object, key);
      return typeof text === "string" ? text : "";
    },

    /** @param {Function} callee @returns {string} */
    functionText: function (callee) {
      try {
        return nativeText(callee);
      } catch (_noSource) {
        return "";
      }
    },
  };
}

module.exports = { createInspector };
