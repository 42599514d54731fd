// What a call into code that was not traced may have changed. The answer is "anything", except
// for the standard functions.

const { OPAQUE, REGEXP } = require("hopstage:constants");

/**
 * @typedef {import("./frames.js").Frame} Frame
 * @typedef {import("./values.js").Known} Known
 */

/**
 * @param {import("./runtime.js").Parts} parts
 * @param {(frame: Frame) => unknown} calleeOf
 */
function createEffects(parts, calleeOf) {
  const inspector = parts.inspector;
  const functions = parts.functions;
  const snapshots = parts.snapshots;
  const held = parts.stack.held;
  const builtins = parts.builtins;
  const standard = builtins.effects;
  const NO_PARENT = Function.prototype;
  const ANYTHING = 0;
  const NOTHING = builtins.NOTHING;

  /** Traced code reports its own changes. @param {any} callee @returns {number} */
  function effectOf(callee) {
    if (typeof callee !== "function") return ANYTHING;
    const effect = standard.get(callee);
    if (effect !== undefined) return effect;
    if (functions.identify(callee) !== 0) return functions.isTraced(callee) ? NOTHING : ANYTHING;
    // A class with no constructor of its own runs its parent's.
    while (functions.isTracedClass(callee)) callee = inspector.prototypeOf(callee);
    return standard.get(callee) === NOTHING || callee === NO_PARENT ? NOTHING : ANYTHING;
  }

  /** `super()` runs some of the classes that the one being made inherits from. @param {Frame} frame */
  function effectOfSuper(frame) {
    while (frame.site >= 0 && functions.sites[frame.site].form === "super") frame = frame.below;
    return frame.site >= 0 && functions.isTracedClass(frame.subject) && functions.sites[frame.site].form === "new"
      ? effectOf(frame.subject)
      : ANYTHING;
  }

  /** Finding the callee is slow, so a site remembers it for one builtin receiver, or kind of them.
   * @param {Frame} frame @param {import("./functions.js").Site} site */
  function effectAt(frame, site) {
    const subject = frame.subject;
    let holder = null;
    if (site.isMethod) {
      if (typeof subject !== "object" && typeof subject !== "function") return NOTHING;
      const shape = subject === null ? null : held[frame.below.heldEnd].shape;
      holder = shape !== null && shape.builtin ? shape : subject;
    } else if (site.global) {
      holder = site;
    }
    if (holder === null) return site.form === "super" ? effectOfSuper(frame) : effectOf(calleeOf(frame));
    if (site.holder === holder) return site.effect;
    const callee = /** @type {any} */ (calleeOf(frame));
    const effect = effectOf(callee);
    if (standard.get(callee) !== undefined && (holder !== subject || standard.get(subject) !== undefined)) {
      site.holder = holder;
      site.effect = effect;
    }
    return effect;
  }

  /** @param {any} callee */
  function changesNothing(callee) {
    return effectOf(callee) === NOTHING;
  }

  /** @param {any} value */
  function isUntracedCallback(value) {
    return typeof value === "function" && !changesNothing(value);
  }

  /** @param {Frame} frame @param {import("./functions.js").Site} site @param {boolean} forwards */
  function callsUntraced(frame, site, forwards) {
    for (let i = frame.below.heldEnd + (forwards ? 1 : 0); i < frame.heldEnd; i++) {
      const given = held[i].object;
      if (isUntracedCallback(given)) return true;
      const shape = held[i].shape;
      if (shape !== null && shape.kind === OPAQUE && !shape.builtin && parts.iterators.isUntraced(given)) return true;
      if (!forwards || site.name !== "apply") continue;
      if (isUntracedCallback(inspector.peek(given, 0)) || isUntracedCallback(inspector.peek(given, 1))) return true;
    }
    return false;
  }

  /** @param {Frame} frame @param {boolean} finished */
  function changeAnything(frame, finished) {
    for (let i = frame.below.heldEnd; i < frame.heldEnd; i++) parts.properties.touch(held[i].object);
    snapshots.forget(finished);
  }

  return {
    changesNothing: changesNothing,

    /**
     * Untraced code has run in this frame.
     * @param {Frame} frame
     * @param {boolean} finished false while it is calling back
     */
    apply: function (frame, finished) {
      const site = functions.sites[frame.site];
      const forwards = site.forwards && typeof frame.subject === "function";
      const effect = forwards ? effectOf(frame.subject) : effectAt(frame, site);
      if (effect === ANYTHING || (forwards && effect >= builtins.LOCKS) || callsUntraced(frame, site, forwards)) {
        return changeAnything(frame, finished);
      }
      const first = frame.below.heldEnd;
      for (let i = first; i < frame.heldEnd; i++) {
        if (held[i].shape !== null && held[i].shape.kind === REGEXP) snapshots.matched(held[i]);
      }
      if (effect === NOTHING || !finished) return;
      if (effect >= builtins.LOCKS) snapshots.reshaped();
      if (effect === builtins.LOCKS) return;
      // What it changes is its first object, not counting `Object` itself or the function to call.
      const target = forwards || (effect > builtins.LOCKS && site.hasReceiver) ? first + 1 : first;
      if (target >= frame.heldEnd) return;
      if (effect === builtins.LENGTH) snapshots.resized(held[target]);
      else snapshots.redefined(held[target], effect === builtins.ASSIGNS);
    },
  };
}

module.exports = { createEffects };
