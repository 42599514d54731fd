// Records what the program prints, and chooses the moments at which the log goes to disk, so
// that a process that is killed leaves a trace of where it was.

const { OUTPUT } = require("hopstage:constants");

/**
 * @param {ReturnType<typeof import("./log.js").createLog>} log
 * @param {{paused: boolean}} recording
 * @param {() => void} release lets go of the program's objects
 */
function createOutput(log, recording, release) {
  const UNKNOWN_STREAM = 0;
  const IDLE_MILLISECONDS = 97;
  const later = typeof setTimeout === "function" ? setTimeout : undefined;
  let outputs = 0;
  let outputsBefore = 0;
  let seesConsole = false;
  let waiting = false;
  let releasesAtOnce = false;

  /** @param {number} stream @param {string} text */
  function record(stream, text) {
    if (recording.paused) return;
    log.end = log.putText(log.put(log.begin(OUTPUT), stream), text);
    outputs++;
    log.flush();
  }

  /** @param {any} stream @param {number} number */
  function watch(stream, number) {
    if (!stream || typeof stream.write !== "function") return;
    const original = stream.write;
    Object.defineProperty(stream, "write", {
      configurable: true,
      writable: true,
      value: function write(/** @type {any} */ data) {
        if (typeof data === "string") record(number, data);
        else if (Buffer.isBuffer(data)) record(number, data.toString("utf8", 0, 4096));
        return original.apply(this, arguments);
      },
    });
  }

  function wake() {
    waiting = false;
    release();
    log.flush();
  }

  watch(process.stdout, 1);
  watch(process.stderr, 2);

  return {
    /** A call is about to print, or else to block or to end the process.
     * @param {boolean} mayNotReturn */
    before: function (mayNotReturn) {
      outputsBefore = outputs;
      if (mayNotReturn || !seesConsole) log.flush();
    },

    /** If the console does not go through the streams, the call's arguments are the text. */
    after: function () {
      if (outputs !== outputsBefore) seesConsole = true;
      else if (!seesConsole) record(UNKNOWN_STREAM, "");
    },

    /** The program can tell when an object is collected. */
    releaseAtOnce: function () {
      releasesAtOnce = true;
    },

    /** No traced code is running, and the process may now wait until it is killed. */
    idle: function () {
      if (releasesAtOnce) release();
      if (waiting || later === undefined) return;
      waiting = true;
      const timer = later(wake, IDLE_MILLISECONDS);
      if (timer && timer.unref) timer.unref();
    },
  };
}

module.exports = { createOutput };
