// A loop, a spread or a pattern steps an iterator with no call that the program spells. If that
// iterator is untraced code, it may change anything.

/**
 * @param {ReturnType<typeof import("./inspect.js").createInspector>} inspector
 * @param {ReturnType<typeof import("./functions.js").createFunctions>} functions
 * @param {ReturnType<typeof import("./builtins.js").createBuiltins>} builtins
 * @param {ReturnType<typeof import("./snapshots.js").createSnapshots>} snapshots
 * @param {boolean} onNode elsewhere no function is known to be traced
 */
function createIterators(inspector, functions, builtins, snapshots, onNode) {
  const ITERATOR = Symbol.iterator;
  const Refusal = TypeError;
  const toObject = Object;
  const call = inspector.uncurry(Function.prototype.call);
  const givesItself = onNode && inspector.peek([].values(), ITERATOR);
  /** For each generator that a traced site made, its call. */
  const byGenerator = inspector.weakTable();

  /** @param {any} iterable */
  function isUntraced(iterable) {
    if (!onNode || typeof iterable !== "object" || inspector.isList(iterable)) return false;
    let method = inspector.peek(iterable, ITERATOR);
    if (method === givesItself) method = byGenerator.get(iterable) ? undefined : inspector.peek(iterable, "next");
    return typeof method === "function" && builtins.effects.get(method) === undefined && !functions.isTraced(method);
  }

  /** The engine's own message would quote the report. @param {any} value @param {string} text */
  function expectIterable(value, text) {
    if (!onNode || inspector.isList(value)) return;
    let link = value === null || value === undefined ? null : toObject(value);
    for (; link !== null; link = inspector.prototypeOf(link)) {
      if (inspector.isProxy(link) || inspector.describe(link, ITERATOR) !== undefined) return;
    }
    throw new Refusal(text + " is not iterable");
  }

  /** @param {any} iterator @param {any} method of it */
  function watched(iterator, method) {
    if (typeof method !== "function") return method;
    return function () {
      try {
        return call(method, iterator);
      } finally {
        snapshots.forget();
      }
    };
  }

  return {
    byGenerator: byGenerator,
    isUntraced: isUntraced,

    /** It is about to be stepped, with nothing recorded between the steps.
     * @param {any} iterable @param {string} text as it is written */
    drains: function (iterable, text) {
      expectIterable(iterable, text);
      if (isUntraced(iterable)) snapshots.forget();
      return iterable;
    },

    /** Gives what a `for…of` is to step in its place. @param {any} iterable @param {string} text */
    iterates: function (iterable, text) {
      expectIterable(iterable, text);
      if (!isUntraced(iterable)) return iterable;
      /** @type {any} */
      const standIn = { __proto__: null };
      standIn[ITERATOR] = function () {
        const iterator = iterable[ITERATOR]();
        if (iterator === null || (typeof iterator !== "object" && typeof iterator !== "function")) return iterator;
        return {
          next: watched(iterator, iterator.next),
          get return() {
            return watched(iterator, iterator.return);
          },
        };
      };
      return standIn;
    },
  };
}

module.exports = { createIterators };
