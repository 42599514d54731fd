// What traced code reports about calls.
//
// The caller writes each call, whatever it calls, once the arguments have their values. A traced
// callee then claims that frame. A frame that nobody claims is a call into untraced code, and a
// function entered under it is a callback.

const {
  CLOSE, ENTER, MOST_ARGUMENTS, RESULT, THROW, UNDEFINED, UNKNOWN,
} = require("hopstage:constants");
const { createEffects } = require("./effects.js");

/** @typedef {import("./frames.js").Frame} Frame */

/**
 * @param {import("./runtime.js").Parts} parts
 * @param {(result: any, frame: Frame) => boolean} isNewGenerator writes the record, if it is
 */
function createCalls(parts, isNewGenerator) {
  const HAS_RECEIVER = 1;
  const COMPUTED = 2;
  const CONSTRUCTS = 4;
  const FLUSHES = 8;
  const PRINTS = 16;
  const MAKES_PROXY = 32;
  const FORWARDS = 128;
  const MINOR = 256;
  const MAKES_PROMISE = 512;
  const codes = new Uint32Array(MOST_ARGUMENTS);
  const log = parts.log;
  const stack = parts.stack;
  const inspector = parts.inspector;
  const functions = parts.functions;
  const snapshots = parts.snapshots;
  const effects = createEffects(parts, calleeOf);
  const output = parts.output;
  const promises = parts.promises;
  const encode = stack.encode;
  const lastCallee = stack.lastCallee;
  const siteFlags = functions.siteFlags;
  const firstSite = functions.firstSite;
  const host = parts.host;
  /** For each site, the function object that last claimed a call from it. @type {unknown[]} */
  const lastSubject = inspector.list();
  const raised = { frame: stack.ground, position: 0, error: /** @type {unknown} */ (undefined) };

  /** Fills in the next frame; null if the call is not recorded.
   * @param {number} site @param {any} subject @param {Frame} caller */
  function prepare(site, subject, caller) {
    if ((stack.top !== caller || stack.paused) && !stack.reach(caller)) {
      snapshots.forget();
      return null;
    }
    site = (site + caller.firstSite) | 0;
    const flags = siteFlags[site] | 0;
    // Without contents, `#4.push(#5) = 2` says little, and costs more than a traced call.
    if (flags & MINOR && stack.showsObjects === false && inspector.isBasic(subject)) return null;
    const frame = stack.next();
    if (flags & COMPUTED) {
      frame.key = subject.key;
      subject = subject.object;
    }
    frame.site = site;
    frame.flags = flags;
    frame.running = frame.refused = 0;
    frame.believed = lastCallee[site] | 0;
    const mayBeSame = caller.flags & HAS_RECEIVER && stack.showsObjects === false;
    if ((flags & HAS_RECEIVER) === 0) frame.receiver = UNDEFINED;
    else if (mayBeSame && subject === caller.subject) frame.receiver = caller.receiver;
    else frame.receiver = encode(subject, site << 2, frame);
    // Storing a young object costs more than comparing it.
    if (frame.subject !== subject) frame.subject = subject;
    return frame;
  }

  /** @param {number} site @param {Frame} frame @param {Frame} caller */
  function begin(site, frame, caller) {
    const isSame = frame.receiver === caller.receiver;
    const at = log.begin((site << 2) | (isSame ? 2 : 0));
    return isSame || (frame.flags & HAS_RECEIVER) === 0 ? at : log.putValue(at, frame.receiver);
  }

  /** @param {Frame} frame @param {number} end */
  function push(frame, end) {
    log.end = end;
    frame.number = ++stack.calls;
    stack.top = frame;
    if (frame.flags & (FLUSHES | PRINTS)) output.before((frame.flags & FLUSHES) !== 0);
  }

  /** Adds to `codes`, which holds `count` so far, and gives the new count.
   * @param {any[]} list @param {number} count @param {number} slot @param {Frame} frame */
  function encodeList(list, count, slot, frame) {
    for (let i = 0; i < list.length; i++) {
      if (count === MOST_ARGUMENTS) {
        codes[count - 1] = UNKNOWN;
        break;
      }
      codes[count++] = encode(list[i], slot + i, frame);
    }
    return count;
  }

  /** @param {number} at @param {number} count */
  function putList(at, count) {
    for (let i = 0; i < count; i++) at = log.putValue(at, codes[i] | 0);
    return at;
  }

  /** The function object that the frame's site called, if it can be had without running code.
   * @param {Frame} frame */
  function calleeOf(frame) {
    const site = functions.sites[frame.site];
    if (site.form === "method") return inspector.peek(frame.subject, site.name);
    if (site.form === "computed") {
      const isPlain = typeof frame.key !== "object" && typeof frame.key !== "function";
      return isPlain ? inspector.peek(frame.subject, frame.key) : undefined;
    }
    if (site.form === "super-method") return undefined;
    return site.global ? inspector.peek(host, site.name) : frame.subject;
  }

  /** @param {Frame} frame @param {number} definition */
  function verifyClaim(frame, definition) {
    if (frame.refused === definition || frame.refused < 0) return false;
    if (frame.flags & FORWARDS && typeof frame.subject === "function") return false;
    if (!functions.isCallee(definition, functions.sites[frame.site], calleeOf(frame))) {
      frame.refused = definition;
      return false;
    }
    stack.believe(frame, definition);
    lastSubject[frame.site] = frame.flags & HAS_RECEIVER ? undefined : frame.subject;
    return true;
  }

  /** Traced code is about to run, and no traced site called it. */
  function beforeCallback() {
    const top = stack.top;
    if (top.running === 0) stack.settle(top);
    if (stack.showsObjects === false) return;
    if (top.running === 0) return effects.apply(top, false);
    // A top level that threw stays on the stack, with any code running above it.
    const isTopLevel = top === stack.ground || functions.definitions[top.running].kind === "module";
    if (isTopLevel) snapshots.forget();
  }

  /** Ends a call that no `leave` has ended. @param {any} result @param {Frame} caller */
  function finish(result, caller) {
    if (caller === stack.muted) return snapshots.forget();
    if (stack.top.below !== caller) stack.unwind(caller.above || caller);
    const frame = stack.top;
    if (frame.flags & stack.RESUMABLE) return stack.unwind(caller);
    if (frame.running === 0) {
      if (typeof result === "object" && isNewGenerator(result, frame)) return;
      if (frame.believed !== 0) stack.settle(frame);
      if (frame.flags & PRINTS) output.after();
      if (frame.flags & MAKES_PROXY) inspector.noteProxy(result);
      if (promises.unresolved > 0 && !(frame.flags & HAS_RECEIVER && inspector.isBasic(frame.subject))) {
        promises.called(calleeOf(frame));
      }
      if (stack.showsObjects) effects.apply(frame, true);
    }
    if (stack.showsObjects) {
      // The class's fields have been added since the constructor of its parent returned.
      if (functions.sites[frame.site].form === "super") snapshots.changed(result, undefined);
      stack.review(frame);
    }
    const code = encode(result, (frame.site << 2) | 3, null);
    log.end = log.putValue(log.begin(RESULT), code);
    stack.top = caller;
  }

  /** @param {Frame} frame @param {boolean} threw @param {any} error */
  function leaveAbruptly(frame, threw, error) {
    const code = threw ? stack.encodeThrown(error) : 0;
    const at = log.begin(threw ? THROW : CLOSE);
    log.end = threw ? log.putValue(log.put(at, calls.raisedAt(frame, error)), code) : at;
  }

  const calls = {
    // A report gives back the first argument; the call reads the others from here.
    /** @type {any} */
    second: undefined,
    /** @type {any} */
    third: undefined,
    /** @type {any[]} */
    list: [],

    /** @param {number} site @param {any} subject @param {Frame} caller */
    call0: function (site, subject, caller) {
      const frame = prepare(site, subject, caller);
      if (frame !== null) push(frame, begin(site, frame, caller));
    },

    /** @param {number} site @param {any} subject @param {any} a @param {Frame} caller */
    call1: function (site, subject, a, caller) {
      const frame = prepare(site, subject, caller);
      if (frame === null) return a;
      const x = encode(a, (frame.site << 2) | 1, frame);
      push(frame, log.putValue(begin(site, frame, caller), x));
      return a;
    },

    /** @param {number} site @param {any} subject @param {any} a @param {any} b
     * @param {Frame} caller */
    call2: function (site, subject, a, b, caller) {
      const frame = prepare(site, subject, caller);
      calls.second = b;
      if (frame === null) return a;
      const x = encode(a, (frame.site << 2) | 1, frame);
      const y = encode(b, (frame.site << 2) | 2, frame);
      push(frame, log.putValue(log.putValue(begin(site, frame, caller), x), y));
      return a;
    },

    /** @param {number} site @param {any} subject @param {any} a @param {any} b @param {any} c
     * @param {Frame} caller */
    call3: function (site, subject, a, b, c, caller) {
      const frame = prepare(site, subject, caller);
      calls.second = b;
      calls.third = c;
      if (frame === null) return a;
      const x = encode(a, (frame.site << 2) | 1, frame);
      const y = encode(b, (frame.site << 2) | 2, frame);
      const z = encode(c, (frame.site << 2) + 2051, frame);
      push(frame, log.putValue(log.putValue(log.putValue(begin(site, frame, caller), x), y), z));
      return a;
    },

    /** @param {number} site @param {any} subject @param {any[]} list @param {Frame} caller */
    callList: function (site, subject, list, caller) {
      const frame = prepare(site, subject, caller);
      calls.list = list;
      if (frame === null) return list[0];
      const count = encodeList(list, 0, (frame.site << 2) + 1024, frame);
      push(frame, putList(begin(site, frame, caller), count));
      return list[0];
    },

    /** @param {number} site @param {any} subject @param {any[]} list @param {Frame} caller */
    callSpread: function (site, subject, list, caller) {
      const frame = prepare(site, subject, caller);
      if (frame === null) return inspector.spreadable(list);
      const count = encodeList(list, 0, (frame.site << 2) + 1024, frame);
      push(frame, putList(log.put(begin(site, frame, caller), count), count));
      return inspector.spreadable(list);
    },

    /** A call has given its result to the caller. @param {any} result @param {Frame} caller */
    back: function (result, caller) {
      if (stack.top !== caller) finish(result, caller);
      else if (caller.promised !== 0) promises.gave(result, caller);
      return result;
    },

    /** @param {number} definition @param {any} self @returns {Frame | null} */
    claim: function (definition, self) {
      const frame = stack.top;
      if (frame.running !== 0) return null;
      const isAsBefore =
        frame.believed === definition &&
        frame.subject === (frame.flags & HAS_RECEIVER ? self : lastSubject[frame.site]);
      if (!isAsBefore && !verifyClaim(frame, definition)) return null;
      frame.running = definition;
      frame.firstSite = firstSite[definition] | 0;
      return frame;
    },

    /** A trusted function only says who it is. @param {number} definition */
    trusted: function (definition) {
      const frame = stack.top;
      if (frame.running === 0 && verifyClaim(frame, definition)) frame.refused = -1;
    },

    /**
     * Enters a function that no traced site called.
     * @param {number} definition @param {any} self
     * @param {any[]} named @param {any[]} [rest]
     */
    enter: function (definition, self, named, rest) {
      if (stack.paused) return stack.muted;
      beforeCallback();
      const frame = stack.next();
      const slot = definition * 7;
      const showsThis = functions.definitions[definition].this === true && self !== host;
      frame.receiver = showsThis ? encode(self, slot, frame) : UNDEFINED;
      let count = encodeList(named, 0, slot + 1, frame);
      if (rest !== undefined) count = encodeList(rest, count, slot + 4, frame);
      frame.site = -1;
      frame.flags = 0;
      frame.running = definition;
      frame.firstSite = firstSite[definition] | 0;
      const at = log.putValue(log.put(log.begin(ENTER), definition), frame.receiver);
      push(frame, putList(log.put(at, count), count));
      if (frame.depth === 1) promises.entered();
      else if (frame.below.flags & MAKES_PROMISE && frame.below.running === 0) promises.executes(named, frame.below);
      return frame;
    },

    /**
     * @param {number} outcome 0 if a generator was closed, 1 if `value` was thrown; else twice
     *   the number of the return, counted from 1, plus 1 if it returns a literal
     * @param {any} value @param {Frame} frame
     */
    leave: function (outcome, value, frame) {
      if (stack.top !== frame) {
        if (frame === stack.muted) return;
        stack.unwind(frame, outcome === 1, value);
      }
      if (stack.showsObjects === true) stack.review(frame);
      if (outcome < 2) {
        leaveAbruptly(frame, outcome === 1, value);
      } else if (frame.flags & CONSTRUCTS) {
        return; // Only the caller sees what `new` gives.
      } else if (outcome & 1) {
        log.end = log.begin((outcome << 1) - 5);
      } else {
        const code = encode(value, (frame.firstSite << 2) + outcome + 3000, null);
        log.end = log.putValue(log.begin((outcome << 1) - 3), code);
      }
      stack.top = frame.below;
      if (frame.depth === 1) output.idle();
    },

    /** @param {any} error about to be thrown at @param {number} position @param {Frame} frame */
    raise: function (error, position, frame) {
      promises.resumed(undefined);
      raised.frame = frame;
      raised.position = position + 1;
      raised.error = error;
      return error;
    },

    /** @param {Frame} frame @param {any} error @returns {number} 1 + the position, or 0 */
    raisedAt: function (frame, error) {
      const position = raised.frame === frame && raised.error === error ? raised.position : 0;
      raised.frame = stack.ground;
      return position;
    },

    /** @param {any} error @param {Frame} frame */
    caught: function (error, frame) {
      if (stack.top !== frame) stack.unwind(frame, true, error);
      promises.received(error, true, frame);
    },

    release: function () {
      calls.second = calls.third = raised.error = undefined;
      calls.list = [];
      lastSubject.length = 0;
    },

    calleeOf: calleeOf,
    changesNothing: effects.changesNothing,
    beforeCallback: beforeCallback,
  };
  return calls;
}

module.exports = { createCalls };
