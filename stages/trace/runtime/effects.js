// What a call into code that was not traced may have changed. The answer is "anything", except
// for the common methods of builtin objects.

/**
 * @param {ReturnType<typeof import("./inspect.js").createInspector>} inspector
 * @param {ReturnType<typeof import("./functions.js").createFunctions>} functions
 * @param {ReturnType<typeof import("./values.js").createValues>} values
 * @param {ReturnType<typeof import("./snapshots.js").createSnapshots>} snapshots
 * @param {import("./values.js").Known[]} held the objects passed to the running calls
 * @param {any} host the global object
 */
function createEffects(inspector, functions, values, snapshots, held, host) {
  const ANYTHING = 0;
  const NOTHING = 1;
  const LENGTH = 2;
  const RECEIVER = 3;
  const AS_RECEIVER_DOES = 4;
  const LOCKS = 5;
  const FIRST_ARGUMENT = 6;
  /** @type {Record<string, number>} */
  const methods = Object.create(null);
  /** @type {Record<string, number>} */
  const globals = Object.create(null);
  const objects = Object;
  const harmless = inspector.weakTable();

  /** @param {Record<string, number>} table @param {number} effect @param {string} names */
  function declare(table, effect, names) {
    names.split(" ").forEach(function (name) {
      table[name] = effect;
    });
  }
  declare(methods, NOTHING, "at concat entries every exec filter find findIndex flat flatMap get");
  declare(methods, NOTHING, "forEach getTime has includes indexOf join keys lastIndexOf map some");
  declare(methods, NOTHING, "reduce reduceRight slice test toString values create from is");
  declare(methods, NOTHING, "fromCharCode fromCodePoint getPrototypeOf isArray isInteger now");
  declare(methods, LENGTH, "push pop");
  declare(methods, RECEIVER, "add clear delete fill reverse set shift sort splice unshift");
  declare(methods, AS_RECEIVER_DOES, "call apply");
  declare(methods, LOCKS, "freeze");
  declare(methods, FIRST_ARGUMENT, "defineProperty");
  declare(globals, NOTHING, "Array BigInt Boolean Date Error Map Number Object RangeError RegExp");
  declare(globals, NOTHING, "Set String Symbol SyntaxError TypeError isFinite isNaN parseFloat parseInt");
  Object.keys(globals).forEach(function (name) {
    if (host[name]) harmless.set(host[name], true);
  });
  harmless.set(Object.prototype.hasOwnProperty, true);
  harmless.set(Object.prototype.toString, true);
  harmless.set(Array.prototype.slice, true);

  /** @param {Function} callee */
  function reportsItsWrites(callee) {
    return harmless.get(callee) || !functions.definitions[functions.identify(callee)].trusted;
  }

  /** @param {import("./functions.js").Site} site @param {any} subject */
  function effectOf(site, subject) {
    if (site.effect < 0) {
      const byName = site.form === "method" ? methods[site.name] : site.global && globals[site.name];
      site.effect = byName || ANYTHING;
    }
    const effect = site.effect;
    if (!site.isMethod) return effect;
    if (typeof subject !== "object" && typeof subject !== "function") return NOTHING;
    if (typeof subject === "function") {
      if (effect === AS_RECEIVER_DOES) return reportsItsWrites(subject) ? NOTHING : ANYTHING;
      if (effect >= LOCKS) return subject === objects ? effect : ANYTHING;
      return effect === NOTHING && harmless.get(subject) ? NOTHING : ANYTHING;
    }
    const known = values.find(subject);
    if (known === undefined || known.shape === null || !known.shape.builtin) return ANYTHING;
    if (subject === Math || subject === JSON || subject === console) return NOTHING;
    return effect >= AS_RECEIVER_DOES ? ANYTHING : effect;
  }

  /** @param {import("./values.js").Known | false} known */
  function redefined(known) {
    if (known === false || known.keys !== null || inspector.isProxy(known.object)) snapshots.forget();
    else if (snapshots.isFresh(known)) snapshots.reread(known);
  }

  return {
    /**
     * Untraced code has run in this frame.
     * @param {import("./frames.js").Frame} frame
     * @param {boolean} finished false while it is calling back
     */
    apply: function (frame, finished) {
      const subject = frame.subject;
      let effect = effectOf(functions.sites[frame.site], subject);
      for (let i = frame.below.heldEnd; i < frame.heldEnd && effect !== ANYTHING; i++) {
        const passed = held[i].object;
        if (typeof passed === "function" && !reportsItsWrites(passed)) effect = ANYTHING;
      }
      if (effect >= LOCKS) snapshots.reshaped();
      if (effect === FIRST_ARGUMENT) return redefined(frame.below.heldEnd + 1 < frame.heldEnd && held[frame.below.heldEnd + 1]);
      if (effect === ANYTHING) snapshots.forget();
      if (!finished || (effect !== LENGTH && effect !== RECEIVER)) return;
      const known = values.find(subject);
      if (known === undefined || !snapshots.isFresh(known)) return;
      if (effect === LENGTH && known.shape.name === "") snapshots.resized(known);
      else snapshots.reread(known);
    },
  };
}

module.exports = { createEffects };
