// Generators and async functions: calls that leave the stack and come back.
//
// Their code names its frame with `at(coroutine)`, which first resumes the call if it has to. So
// resuming into a `catch` or a `finally` needs nothing special.

const { MADE, PAUSE, RESUME, YIELD } = require("hopstage:constants");

/**
 * @typedef {import("./frames.js").Frame} Frame
 * @typedef {{frame: Frame, number: number, definition: number, receiver: number,
 *   returning: boolean, result: unknown}} Coroutine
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
  const byGenerator = inspector.weakTable();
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
      returning: false,
      result: undefined,
    };
  }

  /** @param {Coroutine} coroutine */
  function at(coroutine) {
    const last = coroutine.frame;
    if (last.number === coroutine.number && last.depth <= stack.top.depth && last.running > 0) {
      return last;
    }
    calls.beforeCallback();
    const frame = stack.next();
    frame.site = -1;
    frame.flags = stack.RESUMABLE;
    frame.running = coroutine.definition;
    frame.firstSite = functions.firstSite[coroutine.definition] | 0;
    frame.receiver = coroutine.receiver;
    log.end = log.put(log.begin(RESUME), stack.calls - coroutine.number);
    frame.number = coroutine.number;
    return (stack.top = coroutine.frame = frame);
  }

  /** @param {Coroutine} coroutine @param {boolean} yields @param {any} [value] */
  function suspend(coroutine, yields, value) {
    const frame = at(coroutine);
    if (stack.top !== frame) stack.unwind(frame);
    const code = yields ? stack.encode(value, frame.firstSite, null) : 0;
    log.end = yields ? log.putValue(log.begin(YIELD), code) : log.begin(PAUSE);
    stack.top = frame.below;
    if (stack.top === stack.ground) parts.output.idle();
  }

  /** @param {Frame} frame */
  function adopt(frame) {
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
      suspend(coroutine, true, value);
      return value;
    },

    /** What `yield*` passes on shows in the inner generator.
     * @param {any} inner @param {Coroutine} coroutine */
    delegates: function (inner, coroutine) {
      suspend(coroutine, true, parts.values.unknown);
      return inner;
    },

    /** @param {any} value @param {Coroutine} coroutine */
    pauses: function (value, coroutine) {
      suspend(coroutine, false);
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
      const result = coroutine.result;
      const isResult = error === result || (error !== error && result !== result);
      return parts.onNode || !coroutine.returning || !isResult;
    },

    /** @param {any} value @param {Coroutine} coroutine */
    resumes: function (value, coroutine) {
      at(coroutine);
      return value;
    },
  };
}

module.exports = { createCoroutines };
