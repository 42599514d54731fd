// What every instrumented module of one realm shares. It is compiled into each of them, so it is
// small, and needs only what Hop's runtime has.

const { SHARED_KEY, EXIT_BODY } = require("hopstage:constants");

/**
 * @typedef {object} Shared
 * @property {any} global
 * @property {(name: string) => any} builtin One of the host's modules; undefined if it has none.
 * @property {(body: string) => any} compile Runs a function's body that came as text, which costs
 *   hopc nothing to compile. On Node it sees the real `process`, even from a sandbox such as Jest's.
 * @property {(finish: () => void) => void} atExit Calls `finish` once, after the program's own
 *   exit handlers. If it throws, the error is printed and a status of 0 becomes 1. It needs `fs`.
 * @property {(filter: (text: string) => string) => void} filterFunctionText Passes what
 *   `Function.prototype.toString` returns through `filter`. The latest filter runs last.
 * @property {() => string} nativeToString `Function.prototype.toString` without the filters.
 * @property {Record<string, any>} stages Each stage's state for the whole realm, by stage name.
 */

/** @param {(name: string) => any} load the module's `require` @returns {Shared} */
function sharedRuntime(load) {
  /** @type {any} */
  var holder = typeof global === "object" ? global : globalThis;
  if (holder[SHARED_KEY]) return holder[SHARED_KEY];
  /** @type {any} */
  var host = typeof process === "object" && process;
  /** @type {Shared["atExit"]} */
  var atExit;

  /** @type {Shared} */
  var shared = {
    global: holder,
    builtin: function (name) {
      try {
        return host.getBuiltinModule ? host.getBuiltinModule(name) : load(name);
      } catch (_none) {
        return undefined;
      }
    },
    compile: function (body) {
      var vm = host.release && !host.versions.hop && shared.builtin("vm");
      return vm ? vm.compileFunction(body)() : new Function("process", "console", body)(host, console);
    },
    atExit: function (finish) {
      atExit = atExit || shared.compile(EXIT_BODY)();
      atExit(finish);
    },
    filterFunctionText: function (filter) {
      var inner = Function.prototype.toString;
      // Like the one that it replaces, a method has no `prototype`.
      /** @type {() => string} */
      var wrapper = {
        toString() {
          return filter(inner.call(/** @type {unknown} */ (this) === wrapper ? inner : this));
        },
      }.toString;
      try {
        Function.prototype.toString = wrapper;
      } catch (_frozen) {
        // The program runs, and a function's text shows what was added.
      }
    },
    nativeToString: Function.prototype.toString,
    stages: {},
  };
  Object.defineProperty(holder, SHARED_KEY, { value: shared });
  return shared;
}

module.exports = { sharedRuntime };
