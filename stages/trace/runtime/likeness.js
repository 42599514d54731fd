// Tells which traced function a function object is, on Hop. There its text comes from the source
// file, which has no markers, or is just `[Function]`. So its name and its length must do.

/**
 * @param {ReturnType<typeof import("./inspect.js").createInspector>} inspector
 * @param {any} host the global object
 */
function createLikeness(inspector, host) {
  const HOLDERS = "Array Function JSON Map Object Promise Reflect RegExp Set String";
  const indexOf = inspector.uncurry(String.prototype.indexOf);
  const builtins = inspector.weakTable();

  // Hop reads a function's text from the file that it compiled, which may be the traced one.
  const compiledTracedText =
    indexOf(
      inspector.functionText(function () {
        return "hopstage:probe";
      }),
      "hopstage:probe"
    ) >= 0;

  /** @param {any} holder */
  function addMethods(holder) {
    if (!holder) return;
    Object.getOwnPropertyNames(holder).forEach(function (key) {
      const method = inspector.peek(holder, key);
      if (typeof method === "function") builtins.set(method, true);
    });
  }
  HOLDERS.split(" ").forEach(function (name) {
    addMethods(host[name]);
    addMethods(host[name] && host[name].prototype);
  });

  return {
    /**
     * @param {Function} callee @param {import("./functions.js").Site} site
     * @param {import("./functions.js").Definition} definition @param {string} file its module's
     */
    isLike: function (callee, site, definition, file) {
      if (builtins.get(callee) || inspector.peek(callee, "length") !== definition.arity) return false;
      const name = inspector.peekText(callee, "name");
      if (name === "" || name === "procedure") return true;
      // hopc names any other anonymous function by its place, as in `fun@a.js:96`.
      const last = name[name.length - 1];
      if (indexOf(name, ":") >= 0 && last >= "0" && last <= "9") {
        if (indexOf(name, file + ":") >= 0) return true;
        return compiledTracedText && inspector.functionText(callee) === "[Function]";
      }
      return name === definition.key || name === definition.name || site.name === definition.key;
    },
  };
}

module.exports = { createLikeness };
