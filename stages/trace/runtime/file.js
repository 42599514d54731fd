// The trace file on disk: its header, and chunks with a length and a checksum.
// docs/trace-format.md specifies the bytes.

const { CHUNK_HEADER, END, FILE_HEADER, SIGNATURE, VERSION } = require("hopstage:constants");
const { claimFile } = require("./claim.js");

/** @param {any} fs @param {string} wanted @param {boolean} onNode */
function openTraceFile(fs, wanted, onNode) {
  const END_CHUNK = CHUNK_HEADER + 1;
  // Kept now, as the program may replace them with mocks.
  const writeSync = fs.writeSync;
  const printError = console.error;
  let path = wanted;
  let descriptor = -1;

  /** @param {number} size @returns {any} */
  function allocate(size) {
    return Buffer.alloc ? Buffer.alloc(size) : new Buffer(size);
  }

  /** @param {any} bytes @param {number} at @param {number} word */
  function putWord(bytes, at, word) {
    for (let i = 0; i < 4; i++) bytes[at + i] = (word >>> (8 * i)) & 255;
  }

  /** @param {any} bytes @param {number} at */
  function wordAt(bytes, at) {
    return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
  }

  /** @param {string} text */
  function complain(text) {
    try {
      // A worker's console may never print, and a test runner's may be gone.
      if (onNode) writeSync(2, "hopstage trace: " + text + "\n");
      else printError("hopstage trace: " + text);
    } catch (_closed) {
      // The program has no standard error.
    }
  }

  /** @param {number} pid @param {any} status of the file that it wrote */
  function isStillRunning(pid, status) {
    // Another thread; or, as in a container, an earlier process with the same id.
    if (pid === process.pid) return !onNode || Date.now() - status.mtimeMs < process.uptime() * 1000;
    try {
      process.kill(pid, 0);
      return true;
    } catch (error) {
      return /** @type {any} */ (error).code === "EPERM";
    }
  }

  /** As claim.js describes it. @param {string} other @param {any} status */
  function endedWriter(other, status) {
    if (!status.isFile() || status.size < FILE_HEADER) return -2;
    const head = allocate(FILE_HEADER);
    const tail = allocate(END_CHUNK);
    const reader = fs.openSync(other, "r");
    try {
      fs.readSync(reader, head, 0, FILE_HEADER, 0);
      fs.readSync(reader, tail, 0, END_CHUNK, status.size - END_CHUNK);
    } finally {
      if (fs.closeSync) fs.closeSync(reader);
    }
    for (let i = 0; i < SIGNATURE.length; i++) if (head[i] !== SIGNATURE.charCodeAt(i)) return -2;
    const pid = wordAt(head, 12);
    const hasEnded =
      tail[CHUNK_HEADER] === END && wordAt(tail, 0) === 1 && wordAt(tail, 4) === ~1 &&
      wordAt(tail, 8) === adler32(tail, CHUNK_HEADER, END_CHUNK);
    if (pid <= 0) return 0;
    return hasEnded || !isStillRunning(pid, status) ? pid : -1;
  }

  /** @param {any} error */
  function giveUp(error) {
    // Out of stack: the program meets the same error, and the next record tries again.
    if (error.name === "RangeError" && !error.code) throw error;
    descriptor = -1;
    complain("cannot write " + path + ": " + error.message);
  }

  /** @param {any} bytes @param {number} size */
  function send(bytes, size) {
    try {
      for (let sent = 0; sent < size && descriptor >= 0; ) {
        sent += writeSync(descriptor, bytes, sent, size - sent, null);
      }
    } catch (error) {
      giveUp(error);
    }
  }

  /** @param {any} bytes @param {number} from @param {number} to */
  function adler32(bytes, from, to) {
    let low = 1;
    let high = 0;
    while (from < to) {
      // Over this many bytes the sums stay small integers.
      const stop = from + 2000 < to ? from + 2000 : to;
      for (; from + 4 <= stop; from += 4) {
        const a = (low + bytes[from]) | 0;
        const b = (a + bytes[from + 1]) | 0;
        const c = (b + bytes[from + 2]) | 0;
        low = (c + bytes[from + 3]) | 0;
        high = (high + a + b + c + low) | 0;
      }
      for (; from < stop; from++) {
        low += bytes[from];
        high += low;
      }
      low %= 65521;
      high %= 65521;
    }
    return (high << 16) | low;
  }

  try {
    const claimed = claimFile(fs, wanted, endedWriter, complain);
    path = claimed.path;
    descriptor = claimed.descriptor;
  } catch (error) {
    giveUp(error);
  }
  const header = allocate(FILE_HEADER);
  for (let i = 0; i < 8; i++) header[i] = SIGNATURE.charCodeAt(i);
  putWord(header, 8, VERSION);
  putWord(header, 12, process.pid || 0);
  send(header, FILE_HEADER);

  return {
    allocate: allocate,
    /**
     * Writes `bytes[12..end)` as one chunk, whose header goes in the first twelve.
     * @param {any} bytes @param {number} end
     */
    writeChunk: function (bytes, end) {
      putWord(bytes, 0, end - CHUNK_HEADER);
      putWord(bytes, 4, ~(end - CHUNK_HEADER));
      putWord(bytes, 8, adler32(bytes, CHUNK_HEADER, end));
      send(bytes, end);
    },
  };
}

module.exports = { openTraceFile };
