// Gathers records into chunks, and keeps to the size cap.
//
// Any call here can overflow the stack. So a record is built past `end`, and joins the log only
// when `end` moves; whoever moves it changes its own state next, with no call in between.

const { CHUNK_HEADER, END, FILE_HEADER, FIRST_THING, MODULE, STOP } = require("hopstage:constants");

/**
 * @param {ReturnType<typeof import("./file.js").openTraceFile>} file
 * @param {number} cap in bytes
 */
function createLog(file, cap) {
  const FULL = 65536;
  const LONGEST_RECORD = 16384;
  const LONGEST_TEXT = 1000;
  const MOST_THINGS = 0x7f00000;
  const bytes = file.allocate(FULL + LONGEST_RECORD);
  /** @type {(text: string, index: number) => number} */
  const unitAt = Function.prototype.call.bind(String.prototype.charCodeAt);
  let written = FILE_HEADER;

  /** @param {number} at @param {number} number below 2^31 */
  function put(at, number) {
    if (number > 0x1fffff) return putLong(at, number);
    // Without branches, which the processor could not predict.
    const second = (127 - number) >>> 31;
    const third = (16383 - number) >>> 31;
    bytes[at] = number | (second << 7);
    bytes[at + 1] = (number >> 7) | (third << 7);
    bytes[at + 2] = number >> 14;
    return (at + 1 + second + third) | 0;
  }

  /** @param {number} at @param {number} number */
  function putLong(at, number) {
    while (number > 127) {
      bytes[at++] = number | 128;
      number >>= 7;
    }
    bytes[at] = number;
    return at + 1;
  }

  /** @param {number} reason 0 for the size cap, 1 if the recorder lost its place */
  function stop(reason) {
    if (log.stopped) return;
    file.writeChunk(bytes, put(put(CHUNK_HEADER, STOP), reason));
    log.stopped = true;
  }

  /** @param {any} chunk @param {number} end */
  function emit(chunk, end) {
    // Room stays for the chunk that says that the cap was reached.
    if (written + end + CHUNK_HEADER + 2 > cap || log.things > MOST_THINGS) stop(0);
    if (log.stopped) return;
    file.writeChunk(chunk, end);
    written += end;
  }

  function flush() {
    log.closeChunk();
    if (log.end > CHUNK_HEADER) emit(bytes, log.end);
    log.end = CHUNK_HEADER;
  }

  /** @param {number} head @returns {number} */
  function beginRarely(head) {
    if (log.end > FULL) flush();
    return put(log.end, head);
  }

  const log = {
    LONGEST_TEXT: LONGEST_TEXT,
    bytes: bytes,
    end: CHUNK_HEADER,
    /** The number of the next string, double or object. The first eight are constants. */
    things: FIRST_THING,
    stopped: false,
    /** May add one record, without `begin`. @type {() => void} */
    closeChunk: function () {},
    put: put,
    flush: flush,

    /** Starts a record. @param {number} head */
    begin: function (head) {
      const at = log.end;
      if (at > FULL || head > 127) return beginRarely(head);
      bytes[at] = head;
      return (at + 1) | 0;
    },

    /** Names a recent thing by its age, which is shorter.
     * @param {number} at @param {number} code */
    putValue: function (at, code) {
      const age = (log.things - 1 - (code >> 2)) | 0;
      // All ones if it is a thing, its age is below 2048, and its number takes over a byte.
      const byAge = ((((code & 3) ^ 1) - 1) & (age - 2048) & (127 - code)) >> 31;
      return put(at, code ^ ((code ^ ((age << 3) | 3)) & byAge));
    },

    /** @param {number} at @param {string} text */
    putText: function (at, text) {
      const kept = text.length < LONGEST_TEXT ? text.length : LONGEST_TEXT;
      at = put(at, kept * 2 + (kept < text.length ? 1 : 0));
      if (kept < text.length) at = put(at, text.length);
      for (let i = 0; i < kept; i++) at = put(at, unitAt(text, i));
      return at;
    },

    /** @param {string} table @param {string} source both hold one byte in each character */
    module: function (table, source) {
      flush();
      const chunk = file.allocate(CHUNK_HEADER + 11 + table.length + source.length);
      const prefixEnd = put(put(put(CHUNK_HEADER, MODULE), table.length), source.length);
      let end = CHUNK_HEADER;
      for (; end < prefixEnd; end++) chunk[end] = bytes[end];
      for (let i = 0; i < table.length; i++) chunk[end++] = unitAt(table, i);
      for (let i = 0; i < source.length; i++) chunk[end++] = unitAt(source, i);
      emit(chunk, end);
    },

    /** In a chunk of its own, by which another process can tell that the file is complete. */
    finish: function () {
      flush();
      log.end = log.begin(END);
      flush();
    },

    abandon: function () {
      flush();
      stop(1);
    },
  };
  return log;
}

module.exports = { createLog };
