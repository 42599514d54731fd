// Records what traced code learns of promises, and what made the host call it. A `.then` of ours
// would change the order of jobs, and would count as handling a rejection.

const { CAUSE, PROMISE, RESOLVE, SETTLE } = require("hopstage:constants");

/** @typedef {import("./frames.js").Frame} Frame */

/**
 * @param {ReturnType<typeof import("./log.js").createLog>} log
 * @param {ReturnType<typeof import("./inspect.js").createInspector>} inspector
 * @param {ReturnType<typeof import("./values.js").createValues>} values
 * @param {ReturnType<typeof import("./frames.js").createFrames>} stack
 * @param {((name: string) => any) | null} builtin gives Node's modules
 */
function createPromises(log, inspector, values, stack, builtin) {
  /** For each function that an executor was given, its promise's maker and whether it rejects. */
  const resolvers = inspector.weakTable();
  /** The call that has just resumed, the code of what it awaited, and how many calls there were. */
  const last = { call: 0, awaited: /** @type {number | undefined} */ (undefined), calls: 0 };
  /** The promise that the running reaction will resolve. @type {unknown} */
  let reacting;
  /** @type {(() => unknown) | undefined} */
  let runningTimer;
  let seesReactions = false;

  const promises = {
    /** How many executors have not been seen to resolve their promise. */
    unresolved: 0,

    /** Asks Node to say what it is running, once the program may need that.
     * @param {{timer: boolean, reaction: boolean}} named */
    watch: function (named) {
      if (builtin === null) return;
      if (named.timer && !runningTimer) runningTimer = (builtin("async_hooks") || {}).executionAsyncResource;
      if (!named.reaction || seesReactions) return;
      seesReactions = true;
      const hooks = (builtin("v8") || {}).promiseHooks;
      if (!hooks) return;
      // These two run on an empty stack. The others could overflow it, which ends the process.
      hooks.onBefore(function (/** @type {unknown} */ promise) {
        reacting = promise;
      });
      hooks.onAfter(function () {
        reacting = undefined;
      });
    },

    /** The host has called the top frame's function. */
    entered: function () {
      const cause = reacting || (runningTimer && runningTimer());
      const known = typeof cause === "object" && cause !== null ? values.find(cause) : undefined;
      if (known !== undefined) log.end = log.putValue(log.begin(CAUSE), known.code);
    },

    /** An async call has given its caller this. @param {any} promise @param {Frame} caller */
    gave: function (promise, caller) {
      const call = caller.promised;
      caller.promised = 0;
      if (typeof promise !== "object" || promise === null || stack.paused) return;
      const code = stack.encode(promise, 0, null);
      log.end = log.put(log.putValue(log.begin(PROMISE), code), stack.calls - call);
    },

    /** @param {any[]} given to the executor @param {Frame} maker the call of `new Promise` */
    executes: function (given, maker) {
      if (!stack.showsObjects || given.length === 0) return;
      const promise = { maker: maker.number, resolved: false };
      for (let i = 0; i < given.length && i < 2; i++) {
        if (typeof given[i] === "function") resolvers.set(given[i], { promise: promise, rejects: i });
      }
      promises.unresolved++;
    },

    /** @param {any} callee of the top frame, which is not traced */
    called: function (callee) {
      const resolver = resolvers.get(callee);
      if (resolver === undefined || resolver.promise.resolved) return;
      log.end = log.put(log.put(log.begin(RESOLVE), stack.calls - resolver.promise.maker), resolver.rejects);
      resolver.promise.resolved = true;
      promises.unresolved--;
    },

    /** @param {number | undefined} awaited a code, if it was an object @param {number} [call] */
    resumed: function (awaited, call) {
      last.awaited = awaited;
      last.call = call || 0;
      last.calls = stack.calls;
    },

    /** If the frame has done nothing since an `await`, this is how that promise settled.
     * @param {any} value @param {boolean} threw @param {Frame} frame */
    received: function (value, threw, frame) {
      const awaited = last.awaited;
      if (awaited === undefined) return;
      last.awaited = undefined;
      if (last.call !== frame.number || last.calls !== stack.calls || !stack.showsObjects || stack.paused) return;
      const code = stack.encode(value, frame.firstSite + 1, null);
      log.end = log.put(log.putValue(log.putValue(log.begin(SETTLE), awaited), code), threw ? 1 : 0);
    },
  };
  return promises;
}

module.exports = { createPromises };
