// Generators and async functions: calls that leave the stack and come back.
//
// Their code names its frame with `at(coroutine)`, which first resumes the call if it has to. So
// resuming into a `catch` or a `finally` needs nothing special.

const { AWAIT, MADE, PAUSE, RESUME, YIELD } = require("hopstage:constants");

/**
 * @typedef {import("./frames.js").Frame} Frame
 * @typedef {{frame: Frame, number: number, definition: number, receiver: number,
 *   held: import("./values.js").Known[] | null, awaited: number | undefined, returning: boolean,
 *   result: unknown}} Coroutine
 */

/**
 * @param {import("./runtime.js").Parts} parts
 * @param {ReturnType<typeof import("./calls.js").createCalls>} calls
 */
function createCoroutines(parts, calls) {
  const log = parts.log;
  const stack = parts.stack;
  const functions = parts.functions;
  const inspector = parts.inspector;
  const promises = parts.promises;
  const byGenerator = parts.iterators.byGenerator;
  /** For each definition, its last generator and how many have not started.
   * @type {{last: Coroutine | null, waiting: number, madeAfter: number}[]} */
  const unstarted = inspector.list();

  /** @param {Frame} frame @param {number} definition @returns {Coroutine} */
  function describe(frame, definition) {
    return {
      frame: frame,
      number: frame.number,
      definition: definition,
      receiver: frame.receiver,
      held: null,
      awaited: undefined,
      returning: false,
      result: undefined,
    };
  }

  /** Its objects are to be shown when it ends. @param {Coroutine} coroutine @param {Frame} frame */
  function keepHeld(coroutine, frame) {
    const first = frame.below.heldEnd;
    // A frame starts with what it had, and only adds to it.
    for (let i = first + (coroutine.held === null ? 0 : coroutine.held.length); i < frame.heldEnd; i++) {
      if (coroutine.held === null) coroutine.held = inspector.list();
      coroutine.held[i - first] = stack.held[i];
    }
  }

  /** @param {Coroutine} coroutine */
  function at(coroutine) {
    const last = coroutine.frame;
    if (last.number === coroutine.number && last.depth <= stack.top.depth && last.running > 0) {
      return last;
    }
    if (last === stack.muted) return last;
    calls.beforeCallback();
    const frame = stack.next();
    frame.site = -1;
    frame.flags = stack.RESUMABLE;
    frame.running = coroutine.definition;
    frame.firstSite = functions.firstSite[coroutine.definition] | 0;
    frame.receiver = coroutine.receiver;
    const held = coroutine.held;
    for (let i = 0; held !== null && i < held.length; i++) stack.held[frame.heldEnd++] = held[i];
    promises.resumed(coroutine.awaited, coroutine.number);
    log.end = log.put(log.begin(RESUME), stack.calls - coroutine.number);
    frame.number = coroutine.number;
    coroutine.awaited = undefined;
    return (stack.top = coroutine.frame = frame);
  }

  /** @param {Coroutine} coroutine @param {number} head of the record @param {any} [value] */
  function suspend(coroutine, head, value) {
    const frame = at(coroutine);
    if (frame === stack.muted) return;
    if (stack.top !== frame) stack.unwind(frame);
    keepHeld(coroutine, frame);
    const code = head === PAUSE ? 0 : stack.encode(value, frame.firstSite, null);
    log.end = head === PAUSE ? log.begin(PAUSE) : log.putValue(log.begin(head), code);
    if (head === AWAIT) coroutine.awaited = code;
    stack.top = frame.below;
    if (stack.top === stack.ground) parts.output.idle();
  }

  /** @param {Frame} frame */
  function adopt(frame) {
    if (frame.site >= 0 && !stack.paused) frame.below.promised = frame.number;
    frame.flags = stack.RESUMABLE;
    return describe(frame, frame.running);
  }

  /** The call that made the generator now starting, if there is no doubt which.
   * @param {number} definition @returns {Coroutine | null} */
  function maker(definition) {
    const made = unstarted[definition];
    if (made === undefined) return null;
    const top = stack.top;
    const driven = top.running === 0 && typeof top.subject === "object" && top.subject !== null;
    const named = driven ? byGenerator.get(top.subject) : undefined;
    const isLast = made.waiting === 1 || stack.calls === made.madeAfter;
    const found = named && named.definition === definition ? named : isLast ? made.last : null;
    if (found === null || found.frame !== stack.ground) return null;
    made.waiting--;
    return found;
  }

  return {
    at: at,
    adopt: adopt,

    /** The top frame's call has given an object, without entering any body.
     * @param {any} result @param {Frame} frame */
    isNewGenerator: function (result, frame) {
      if (result === null || !functions.hasGenerators()) return false;
      const definition = functions.generatorOf(functions.sites[frame.site], calls.calleeOf(frame));
      if (definition === 0) return false;
      stack.believe(frame, definition);
      const coroutine = describe(frame, definition);
      coroutine.frame = stack.ground;
      keepHeld(coroutine, frame);
      byGenerator.set(result, coroutine);
      const waiting = unstarted[definition] ? unstarted[definition].waiting + 1 : 1;
      unstarted[definition] = { last: coroutine, waiting: waiting, madeAfter: stack.calls };
      const code = stack.encode(result, frame.site << 2, null);
      log.end = log.putValue(log.begin(MADE), code);
      stack.top = frame.below;
      return true;
    },

    /** A generator's body starts. The parameters are those of `enter`.
     * @param {number} definition @param {any} self
     * @param {any[]} named @param {any[]} [rest] */
    start: function (definition, self, named, rest) {
      const made = maker(definition);
      if (made === null) return adopt(calls.enter(definition, self, named, rest));
      at(made);
      return made;
    },

    /** @param {any} value @param {Coroutine} coroutine */
    yields: function (value, coroutine) {
      suspend(coroutine, YIELD, value);
      return value;
    },

    /** What `yield*` passes on shows in the inner generator.
     * @param {any} inner @param {Coroutine} coroutine */
    delegates: function (inner, coroutine) {
      suspend(coroutine, YIELD, parts.values.unknown);
      return inner;
    },

    /** @param {any} value @param {Coroutine} coroutine */
    pauses: function (value, coroutine) {
      suspend(coroutine, PAUSE);
      return value;
    },

    /** @param {any} value @param {Coroutine} coroutine */
    awaits: function (value, coroutine) {
      suspend(coroutine, typeof value === "object" && value !== null && !stack.paused ? AWAIT : PAUSE, value);
      return value;
    },

    /** @param {any} value @param {Coroutine} coroutine */
    returns: function (value, coroutine) {
      coroutine.returning = true;
      coroutine.result = value;
      return value;
    },

    /** On Hop, a `return` can run the `catch` with its value.
     * @param {any} error @param {Coroutine} coroutine */
    threw: function (error, coroutine) {
      if (coroutine.awaited !== undefined) promises.received(error, true, at(coroutine));
      const result = coroutine.result;
      const isResult = error === result || (error !== error && result !== result);
      return parts.onNode || !coroutine.returning || !isResult;
    },

    /** @param {any} value @param {Coroutine} coroutine */
    resumes: function (value, coroutine) {
      promises.received(value, false, at(coroutine));
      return value;
    },
  };
}

module.exports = { createCoroutines };
