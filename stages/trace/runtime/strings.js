// Gives strings their codes, and defines each again only if it has not been seen lately.
//
// To read any character of a string that `+` has made, the engine copies all of it. That would make
// a buffer's cost the square of its length, so one that grows is not read each time.

const { LONGER, STRING } = require("hopstage:constants");

/**
 * @param {ReturnType<typeof import("./log.js").createLog>} log
 * @param {ReturnType<typeof import("./inspect.js").createInspector>} inspector
 * @param {(end: number) => number} define gives the code of the thing whose record ends there
 */
function createStrings(log, inspector, define) {
  const SLOTS = 4096;
  const RECENT = 8192;
  const LONGEST_RECENT = 1 << 17; // The cache keeps its strings alive.
  const BUFFERS = 8;
  const COSTLY = 1 << 14;
  const STEADY_GROWTH = 8;
  const unitAt = inspector.uncurry(String.prototype.charCodeAt);
  const empty = define(log.putText(log.begin(STRING), ""));

  /** @type {string[]} */
  const recent = [];
  const recentCodes = new Uint32Array(RECENT);
  // A place in the program tends to see the same string again, so each has a slot.
  /** @type {string[]} */
  const slotTexts = [];
  const slotCodes = new Uint32Array(SLOTS);
  const slotGrowths = new Uint32Array(SLOTS);
  const slotReadLengths = new Uint32Array(SLOTS);
  // Long strings that can be found with no look at their characters.
  /** @type {string[]} */
  const buffers = [];
  const bufferCodes = new Uint32Array(BUFFERS);
  /** For each, the STRING that has the same start. */
  const bufferStarts = new Uint32Array(BUFFERS);
  let nextBuffer = 0;

  /** @param {string} text @returns {number} its place, or -1 */
  function findBuffer(text) {
    for (let i = 0; i < BUFFERS; i++) if (buffers[i] === text) return i;
    return -1;
  }

  /** @param {string} text @param {number} code of a STRING @returns {number} its place */
  function addBuffer(text, code) {
    const place = (nextBuffer = (nextBuffer + 1) % BUFFERS);
    buffers[place] = text;
    bufferCodes[place] = bufferStarts[place] = code;
    return place;
  }

  /** A Map would hash the whole text, in a call out of JavaScript. @param {string} text */
  function code(text) {
    const length = text.length;
    if (length > log.LONGEST_TEXT) {
      let place = findBuffer(text);
      if (place < 0 && length > LONGEST_RECENT) place = addBuffer(text, define(log.putText(log.begin(STRING), text)));
      if (place >= 0) return bufferCodes[place] | 0;
    }
    let hash = length;
    for (let i = 0; i < length; i = i === 7 && length > 16 ? length - 8 : i + 1) {
      hash = (hash * 31 + unitAt(text, i)) & 0xffffff;
    }
    const slot = (hash ^ (hash >> 13)) & (RECENT - 1);
    if (recent[slot] !== text) {
      recentCodes[slot] = define(log.putText(log.begin(STRING), text));
      recent[slot] = text;
    }
    return recentCodes[slot] | 0;
  }

  /** One that keeps growing, and not by `+=`, is read only each time that it has doubled.
   * @param {string} text @param {number} slot */
  function costlyCode(text, slot) {
    const before = slotTexts[slot];
    slotGrowths[slot] = before.length > COSTLY && text.length > before.length ? slotGrowths[slot] + 1 : 0;
    if (slotGrowths[slot] < STEADY_GROWTH || text.length >= 2 * slotReadLengths[slot] || findBuffer(text) >= 0) {
      slotReadLengths[slot] = text.length;
      return code(text);
    }
    const unread = define(log.put(log.put(log.begin(STRING), 1), text.length));
    addBuffer(text, unread);
    return unread;
  }

  function release() {
    for (let i = 0; i < BUFFERS; i++) buffers[i] = "";
  }

  release();
  for (let i = 0; i < RECENT; i++) recent[i] = "";
  recentCodes[0] = empty;
  for (let i = 0; i < SLOTS; i++) {
    slotTexts[i] = "";
    slotCodes[i] = empty;
  }

  return {
    code: code,
    release: release,

    /** @param {string} text @param {number} slot any number that stands for the place */
    codeAt: function (text, slot) {
      slot &= SLOTS - 1;
      if (slotTexts[slot] !== text) {
        slotCodes[slot] = text.length > COSTLY ? costlyCode(text, slot) : code(text);
        slotTexts[slot] = text;
      }
      return slotCodes[slot] | 0;
    },

    /** @param {unknown} before @param {any} after the result of `before += something` */
    appended: function (before, after) {
      if (typeof before !== "string" || before.length <= log.LONGEST_TEXT || after.length === before.length) return after;
      let place = findBuffer(before);
      if (place < 0) place = addBuffer(before, code(before));
      bufferCodes[place] = define(log.put(log.putValue(log.begin(LONGER), bufferStarts[place] | 0), after.length));
      buffers[place] = after;
      return after;
    },
  };
}

module.exports = { createStrings };
