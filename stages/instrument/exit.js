// Runs the stages' last work when the process ends, on Node or on Hop.

const { SHARED_KEY } = require("hopstage:constants");

/** @returns {(finish: () => void) => void} `Shared.atExit`, which is one for the whole process */
function watchExit() {
  /** @type {any} */
  var host = process;
  if (host[SHARED_KEY]) return host[SHARED_KEY];
  var complain = console.error;
  /** @type {Array<() => void>} */
  var finishers = [];
  var failed = false;

  /** @param {unknown} status @returns {boolean} true if that status would hide a failure */
  function finish(status) {
    var pending = finishers;
    finishers = [];
    for (var i = 0; i < pending.length; i++) {
      try {
        pending[i]();
      } catch (error) {
        // One stage's failure must not cost another's output.
        failed = true;
        complain.call(console, "hopstage: " + (/** @type {Error} */ (error).message || error));
      }
    }
    return failed && !Number(status);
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
        if (finish(host.exitCode)) host.exitCode = 1;
      }
    };
    // An exit handler that calls process.exit never returns to `emit`.
    if (reallyExit) {
      host.reallyExit = function (/** @type {number} */ code) {
        return reallyExit.call(this, finish(code) ? 1 : code);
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
      var handler = function (/** @type {number} */ code) {
        if (handler !== last) return;
        var mustCall = displaced && !callingAll;
        callingAll = true;
        try {
          if (mustCall) displaced.apply(host, arguments);
        } finally {
          if (finish(code)) exit.call(host, 1);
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
    host.exit = function (/** @type {number} */ code) {
      // Called from an exit handler, it ends the process before ours has its turn.
      if (callingAll && finish(code)) return exit.call(this, 1);
      return exit.apply(this, arguments);
    };
  }

  /** @param {() => void} finisher */
  function atExit(finisher) {
    finishers[finishers.length] = finisher;
  }

  Object.defineProperty(host, SHARED_KEY, { value: atExit });
  if (host.release && !host.versions.hop) watchNode();
  else watchHop();
  return atExit;
}

module.exports = { watchExit };
