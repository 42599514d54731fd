// Leaving a block that has an `await using` calls methods and awaits, with no code of the program's
// in between. So the block is given resources of ours, which report as they are disposed of.

/** @typedef {import("./coroutines.js").Coroutine} Coroutine */

/**
 * @param {ReturnType<typeof import("./inspect.js").createInspector>} inspector
 * @param {ReturnType<typeof import("./coroutines.js").createCoroutines>} coroutines
 */
function createDisposal(inspector, coroutines) {
  const DISPOSE = /** @type {any} */ (Symbol).dispose;
  const ASYNC_DISPOSE = /** @type {any} */ (Symbol).asyncDispose;
  const call = inspector.uncurry(Function.prototype.call);
  const create = Object.create;

  /** @param {symbol} key @param {unknown} method */
  function resourceWith(key, method) {
    const resource = create(null);
    resource[key] = method;
    return resource;
  }

  return {
    /** Stands in for the resource. The engine refuses it if it would refuse that.
     * @param {any} resource @param {boolean} awaits @param {Coroutine} coroutine */
    disposes: function (resource, awaits, coroutine) {
      if (resource === null || (typeof resource !== "object" && typeof resource !== "function")) return resource;
      const asyncMethod = awaits ? resource[ASYNC_DISPOSE] : undefined;
      const key = asyncMethod === undefined || asyncMethod === null ? DISPOSE : ASYNC_DISPOSE;
      const method = key === DISPOSE ? resource[DISPOSE] : asyncMethod;
      if (typeof method !== "function") return resourceWith(key, method);
      return resourceWith(key, function () {
        coroutines.at(coroutine);
        try {
          return call(method, resource);
        } finally {
          coroutines.pauses(undefined, coroutine);
        }
      });
    },

    /** Declared last. An `await using` of null calls nothing, and still awaits.
     * @param {Coroutine} coroutine */
    beforeDisposal: function (coroutine) {
      return resourceWith(DISPOSE, function () {
        coroutines.pauses(undefined, coroutine);
      });
    },
  };
}

module.exports = { createDisposal };
