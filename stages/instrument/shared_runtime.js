// What every instrumented module of one process shares. It is compiled into each of them, so
// it is ES5 and needs only what Hop's runtime has.

/**
 * @typedef {object} Shared
 * @property {(finish: () => void) => void} atExit Calls `finish` once, after the program's own
 *   exit handlers.
 * @property {(filter: (text: string) => string) => void} filterFunctionText Passes what
 *   `Function.prototype.toString` returns through `filter`. The latest filter runs first.
 * @property {() => string} nativeToString `Function.prototype.toString` without the filters.
 * @property {Record<string, any>} stages Each stage's state for the whole process, by stage name.
 */

/** @returns {Shared} */
function sharedRuntime() {
  // The number changes when `Shared` does, as modules of two releases can meet in one process.
  var KEY = "hopstage$shared1";
  /** @type {any} */
  var holder = global;
  /** @type {any} */
  var host = process;
  if (holder[KEY]) return holder[KEY];

  /** @type {Array<() => void>} */
  var finishers = [];
  /** @type {Array<(text: string) => string>} */
  var filters = [];
  var nativeToString = Function.prototype.toString;

  function finish() {
    var pending = finishers;
    finishers = [];
    for (var i = 0; i < pending.length; i++) {
      try {
        pending[i]();
      } catch (error) {
        // One stage's failure must cost neither another's output nor the program's exit code.
        console.error("hopstage: " + error);
      }
    }
  }

  // Adds no listener, so the program can count and remove its own freely.
  function watchNode() {
    var emit = host.emit;
    var reallyExit = host.reallyExit;
    host.emit = function (/** @type {string} */ event) {
      if (event !== "exit") return emit.apply(this, arguments);
      try {
        return emit.apply(this, arguments);
      } finally {
        finish();
      }
    };
    // An exit handler that calls process.exit never returns to `emit`.
    if (reallyExit) {
      host.reallyExit = function () {
        finish();
        return reallyExit.apply(this, arguments);
      };
    }
  }

  // At a normal exit Hop calls only the handler that was added last; after process.exit or an
  // uncaught error it calls all. So ours stays last, and calls the one that it displaced when
  // `first` shows that Hop has not.
  function watchHop() {
    var on = host.on;
    var remove = host.removeListener;
    var exit = host.exit;
    var earlier = host.listeners ? host.listeners("exit") : [];
    var displaced = earlier[earlier.length - 1];
    var callingAll = false;
    /** @type {Function | undefined} */
    var last;

    function first() {
      callingAll = true;
    }

    function moveLast() {
      if (remove && last) remove.call(host, "exit", last);
      var handler = function () {
        if (handler !== last) return;
        var mustCall = displaced && !callingAll;
        callingAll = true;
        try {
          if (mustCall) displaced.apply(host, arguments);
        } finally {
          finish();
        }
      };
      last = handler;
      on.call(host, "exit", handler);
    }

    /**
     * @param {string} method
     * @param {boolean} adds
     */
    function follow(method, adds) {
      var original = host[method];
      if (!original) return;
      host[method] = function (/** @type {string} */ event, /** @type {Function} */ handler) {
        var result = original.apply(this, arguments);
        if (event === "exit") {
          // Hop forgets its last handler when any is removed.
          displaced = adds ? handler : undefined;
          moveLast();
        }
        return result;
      };
    }

    on.call(host, "exit", first);
    moveLast();
    follow("on", true);
    follow("addListener", true);
    follow("removeListener", false);
    follow("removeAllListeners", false);
    host.exit = function () {
      // Called from an exit handler, it ends the process before ours has its turn.
      if (callingAll) finish();
      return exit.apply(this, arguments);
    };
  }

  function watchFunctionText() {
    Function.prototype.toString = function toString() {
      var text = nativeToString.call(this === toString ? nativeToString : this);
      for (var i = filters.length - 1; i >= 0; i--) text = filters[i](text);
      return text;
    };
  }

  /** @type {Shared} */
  var shared = {
    atExit: function (finisher) {
      finishers.push(finisher);
    },
    filterFunctionText: function (filter) {
      if (filters.length === 0) watchFunctionText();
      filters.push(filter);
    },
    nativeToString: nativeToString,
    stages: {},
  };
  Object.defineProperty(holder, KEY, { value: shared });
  if (host.release && host.release.name === "node") watchNode();
  else watchHop();
  return shared;
}

module.exports = { sharedRuntime };
