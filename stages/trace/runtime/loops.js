// Counts the turns of loops. Each chunk ends with those that turned during it, so the trace of a
// process that was killed tells which one did not end.

const { TURNS } = require("hopstage:constants");

/**
 * @param {ReturnType<typeof import("./log.js").createLog>} log
 * @param {{paused: boolean}} recording
 * @param {number} mostLoops
 */
function createLoops(log, recording, mostLoops) {
  // The record must fit the slack at the end of the buffer.
  const MOST_LISTED = 1000;
  const counts = new Uint32Array(mostLoops);
  const turned = new Uint32Array(mostLoops);
  let turnedCount = 0;
  let known = 0;

  /** @param {number} loop */
  function turnRarely(loop) {
    // A loop that never ends and makes no call must not keep its last chunk from the disk.
    if (counts[loop] !== 0) log.flush();
    turned[turnedCount++] = loop;
  }

  log.closeChunk = function () {
    const listed = turnedCount < MOST_LISTED ? turnedCount : MOST_LISTED;
    if (listed > 0 && !recording.paused) {
      let at = log.put(log.put(log.end, TURNS), listed);
      for (let i = 0; i < listed; i++) at = log.put(log.put(at, turned[i]), counts[turned[i]]);
      log.end = at;
    }
    while (turnedCount > 0) counts[turned[--turnedCount]] = 0;
  };

  return {
    /** @param {unknown[]} added @returns {number} the number of the first */
    add: function (added) {
      return (known += added.length) - added.length;
    },

    count: function () {
      return known;
    },

    /** @this {{firstLoop: number}} @param {number} loop */
    turn: function (loop) {
      loop = (loop + this.firstLoop) | 0;
      if ((counts[loop] & 0xfffff) === 0 && loop < mostLoops) turnRarely(loop);
      counts[loop]++;
    },
  };
}

module.exports = { createLoops };
