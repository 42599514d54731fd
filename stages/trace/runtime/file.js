// The trace file on disk: its name, its header, and chunks with a length and a checksum.
// docs/trace-format.md specifies the bytes.

/**
 * @param {any} fs
 * @param {string} wanted the path to write, unless a running process is still writing it
 * @param {number | undefined} thread above 0 in a worker
 */
function openTraceFile(fs, wanted, thread) {
  const SIGNATURE = "\x89HAT\r\n\x1a\n";
  const VERSION = 1;
  const END_RECORD = 47;
  // Kept now, as the program may replace them with mocks.
  const writeSync = fs.writeSync;
  const complain = console.error;
  let descriptor = -1;

  /** @param {number} size @returns {any} */
  function allocate(size) {
    return Buffer.alloc ? Buffer.alloc(size) : new Buffer(size);
  }

  /** @param {any} bytes @param {number} at @param {number} word */
  function putWord(bytes, at, word) {
    for (let i = 0; i < 4; i++) bytes[at + i] = (word >>> (8 * i)) & 255;
  }

  /** A forked child inherits the file's name, and must not empty its parent's trace. */
  function isBeingWritten() {
    try {
      const other = fs.openSync(wanted, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
      const ends = allocate(17);
      try {
        fs.readSync(other, ends, 0, 16, 0);
        fs.readSync(other, ends, 16, 1, fs.fstatSync(other).size - 1);
      } finally {
        fs.closeSync(other);
      }
      if (ends.toString("latin1", 0, 8) !== SIGNATURE || ends[16] === END_RECORD) return false;
      const writer = ends.readUInt32LE(12);
      return writer === process.pid ? Boolean(thread) : process.kill(writer, 0);
    } catch (_noFileOrNoWriter) {
      return false;
    }
  }

  /** @param {any} error */
  function giveUp(error) {
    // Out of stack: the program meets the same error, and the next record tries again.
    if (error.name === "RangeError" && !error.code) throw error;
    descriptor = -1;
    complain("hopstage trace: cannot write " + wanted + ": " + error.message);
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

  if (isBeingWritten()) {
    wanted = wanted.replace(/(\.hat)?$/, "." + process.pid + (thread ? "-" + thread : "") + ".hat");
  }
  try {
    descriptor = fs.openSync(wanted, "w", 384); // 0600: a trace holds the program's data.
  } catch (error) {
    giveUp(error);
  }
  const header = allocate(16);
  for (let i = 0; i < 8; i++) header[i] = SIGNATURE.charCodeAt(i);
  putWord(header, 8, VERSION);
  putWord(header, 12, process.pid || 0);
  send(header, 16);

  return {
    allocate: allocate,
    /**
     * Writes `bytes[12..end)` as one chunk, whose header goes in the first twelve.
     * @param {any} bytes @param {number} end
     */
    writeChunk: function (bytes, end) {
      putWord(bytes, 0, end - 12);
      putWord(bytes, 4, ~(end - 12));
      putWord(bytes, 8, adler32(bytes, 12, end));
      send(bytes, end);
    },
  };
}

module.exports = { openTraceFile };
