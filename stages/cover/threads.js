// A worker that is terminated runs no exit handler. So its counters are in shared memory, and the
// main thread saves them.

const { SAVING_KEY } = require("hopstage:constants");

/** @typedef {import("./counts.js").CoveredModule} CoveredModule */

/**
 * @param {any} threads
 * @param {(covered: CoveredModule, counters: Float64Array) => void} adopt
 * @returns {() => void} takes what has not been delivered yet
 */
function collectFromWorkers(threads, adopt) {
  var channel = new threads.BroadcastChannel(SAVING_KEY);
  channel.onmessage = function (/** @type {any} */ event) {
    adopt(event.data.covered, event.data.counters);
  };
  channel.unref();
  threads.setEnvironmentData(SAVING_KEY, true);
  return function () {
    for (var next; (next = threads.receiveMessageOnPort(channel)); ) {
      adopt(next.message.covered, next.message.counters);
    }
  };
}

/** @param {any} threads @param {CoveredModule} covered */
function countersForMainThread(threads, covered) {
  var counters = new Float64Array(new SharedArrayBuffer(8 * covered.size));
  var channel = new threads.BroadcastChannel(SAVING_KEY);
  channel.postMessage({ covered: covered, counters: counters });
  channel.close();
  return counters;
}

module.exports = { collectFromWorkers, countersForMainThread };
