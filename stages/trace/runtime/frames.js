// The stack of running calls, as a reader of the trace will rebuild it.
//
// Traced code hands its own frame back with every report. So frames that an exception left
// behind, even in a stack overflow, are closed by the next report from below them.

const { CALLEE, CLOSE, FALSE, PAUSE, THROW, TRUE, UNDEFINED } = require("hopstage:constants");

/**
 * @typedef {import("./values.js").Known} Known
 * @typedef {object} Frame One is kept for each depth, and used again.
 * @property {Frame} below
 * @property {Frame | null} above
 * @property {number} depth
 * @property {number} number Counts calls from 1.
 * @property {number} site -1 if no traced site made the call.
 * @property {number} flags The site's.
 * @property {number} running The definition whose body runs here; 0 in untraced code.
 * @property {number} believed The definition that a reader assumes, from the site's last call.
 * @property {number} refused A definition known to be only a callback of this call, or -1
 *   once a trusted function has said that it is the callee.
 * @property {number} firstSite That of `running`.
 * @property {number} receiver The code of `this`.
 * @property {any} subject The receiver of a method, else the callee.
 * @property {any} key The computed name of a method.
 * @property {number} heldEnd Its objects stand in `held`, from `below.heldEnd` up to here.
 * @property {number} seen A bit for each outer variable that it has shown since it came on the stack.
 * @property {number} promised The async call that it has just made, whose promise comes next; or 0.
 */

/**
 * @param {ReturnType<typeof import("./log.js").createLog>} log
 * @param {ReturnType<typeof import("./inspect.js").createInspector>} inspector
 * @param {ReturnType<typeof import("./values.js").createValues>} values
 * @param {ReturnType<typeof import("./snapshots.js").createSnapshots>} snapshots
 * @param {number} mostSites
 */
function createFrames(log, inspector, values, snapshots, mostSites) {
  /** The flag of a generator's or async function's frame. Sites' flags are in functions.js. */
  const RESUMABLE = 64;
  const MOST_HELD = 64;
  /** The objects passed to running calls, which are shown again when those end. @type {Known[]} */
  const held = inspector.list();
  /** For each site, the definition that it called last. */
  const lastCallee = new Uint32Array(mostSites);

  /** @param {any} below @returns {Frame} */
  function allocate(below) {
    return {
      below: below,
      above: null,
      depth: below === null ? 0 : below.depth + 1,
      number: 0,
      site: -1,
      flags: 0,
      running: -1,
      believed: 0,
      refused: 0,
      firstSite: 0,
      receiver: 0,
      subject: undefined,
      key: undefined,
      heldEnd: 0,
      seen: 0,
      promised: 0,
    };
  }

  /** Tells the reader what the top frame calls, if it would assume otherwise.
   * @param {Frame} frame @param {number} definition */
  function believe(frame, definition) {
    if (frame.believed === definition) return;
    log.end = log.put(log.begin(CALLEE), definition);
    lastCallee[frame.site] = frame.believed = definition;
  }

  /** The top frame is one that no traced body has claimed. @param {Frame} frame */
  function settle(frame) {
    if (frame.refused >= 0) believe(frame, 0);
  }

  /** Closes every frame above this one.
   * @param {Frame} frame @param {boolean} [threw] @param {any} [error] */
  function unwind(frame, threw, error) {
    if (frame === muted) return;
    if (stack.top.depth < frame.depth) {
      log.abandon();
      stack.top = frame;
    }
    if (stack.top === frame) return;
    snapshots.forget();
    const thrown = threw ? encodeThrown(error) : 0;
    while (stack.top !== frame) {
      const top = stack.top;
      if (top.running === 0) settle(top);
      if (threw) log.end = log.putValue(log.put(log.begin(THROW), 0), thrown);
      else log.end = log.begin(top.flags & RESUMABLE ? PAUSE : CLOSE);
      stack.top = top.below;
    }
  }

  /** Makes this frame the top one. False if what it does now is not recorded. @param {Frame} frame */
  function reach(frame) {
    if (stack.top !== frame) {
      if (frame === muted) return false;
      unwind(frame);
    }
    return stack.paused === false;
  }

  /** @param {any} value @param {number} slot @param {Frame | null} holder @returns {number} */
  function encode(value, slot, holder) {
    if (typeof value === "number") {
      return (value & 0x1fffffff) === value && value !== 0 ? value << 1 : values.primitive(value);
    }
    if (value === undefined) return UNDEFINED;
    return value === false ? FALSE : value === true ? TRUE : encodeThing(value, slot, holder);
  }

  /** Apart, so that `encode` is small enough to be inlined.
   * @param {any} value @param {number} slot @param {Frame | null} holder @returns {number} */
  function encodeThing(value, slot, holder) {
    if (typeof value === "string") return values.stringAt(value, slot);
    if (value === null || (typeof value !== "object" && typeof value !== "function")) {
      return values.primitive(value);
    }
    if (stack.showsObjects === false) return values.identityAt(value, slot);
    const known = values.meetAt(value, slot);
    snapshots.observe(known);
    if (holder !== null) held[holder.heldEnd++] = known;
    return known.code;
  }

  /** An error is shown at every level of detail. @param {any} error @returns {number} */
  function encodeThrown(error) {
    if (!stack.showsObjects && typeof error === "object" && error !== null) {
      snapshots.forget();
      snapshots.observe(values.meet(error));
    }
    return encode(error, 0, null);
  }

  /** Shows the object again when the top frame ends. @param {Known} known */
  function hold(known) {
    const frame = stack.top;
    if (frame === ground) return;
    const first = frame.below.heldEnd;
    for (let i = first; i < frame.heldEnd; i++) if (held[i] === known) return;
    if (frame.heldEnd - first < MOST_HELD) held[frame.heldEnd++] = known;
  }

  const ground = allocate(null);
  /** The frame of every call that starts while the recording is paused. It is never on the stack. */
  const muted = allocate(null);
  muted.seen = -1;
  const stack = {
    RESUMABLE: RESUMABLE,
    ground: ground,
    muted: muted,
    top: ground,
    paused: false,
    calls: 0,
    showsObjects: false,
    /** Whether some traced module does not report its assignments. */
    missesWrites: false,
    held: held,
    hold: hold,
    lastCallee: lastCallee,
    believe: believe,
    settle: settle,
    unwind: unwind,
    reach: reach,
    encode: encode,
    encodeThrown: encodeThrown,

    /** The frame that the next call will have, not yet pushed. @returns {Frame} */
    next: function () {
      const top = stack.top;
      const frame = top.above !== null ? top.above : (top.above = allocate(top));
      if (stack.showsObjects === true) {
        frame.heldEnd = top.heldEnd;
        frame.seen = 0;
        if (stack.missesWrites) snapshots.forget();
      }
      return frame;
    },

    /** Lets go of what the calls that have ended were given. */
    release: function () {
      for (let frame = stack.top.above; frame !== null; frame = frame.above) {
        frame.subject = frame.key = undefined;
      }
      held.length = stack.top.heldEnd;
    },

    /** Shows the call's objects as it leaves them. @param {Frame} frame */
    review: function (frame) {
      if (stack.missesWrites) snapshots.forget();
      for (let i = frame.below.heldEnd; i < frame.heldEnd; i++) snapshots.observe(held[i]);
    },
  };
  return stack;
}

module.exports = { createFrames };
