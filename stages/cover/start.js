// Starts coverage in one realm.

const { fileCoverage } = require("./counts.js");
const { withoutCounters } = require("./function_text.js");
const { startSaving } = require("./saving.js");

/** @typedef {(covered: import("./counts.js").CoveredModule) => Float64Array} AddModule */

/** Keeps Istanbul's `__coverage__`, for a host with no files. @param {any} holder @returns {AddModule} */
function startShowing(holder) {
  var known = Object.create(null);
  return function (covered) {
    var key = covered.path + covered.maps + covered.counts;
    var counters = (known[key] = known[key] || new Float64Array(covered.size));
    Object.defineProperty((holder.__coverage__ = holder.__coverage__ || {}), covered.path, {
      enumerable: true,
      configurable: true,
      get: function () {
        var values = covered.read ? covered.read() : counters;
        return JSON.parse(fileCoverage(covered.path, covered.maps, covered.counts, values));
      },
    });
    return counters;
  };
}

/**
 * @param {import("../instrument/shared_runtime.js").Shared} shared
 * @param {unknown} fs @param {unknown} env
 * @returns {AddModule}
 */
function startCoverage(shared, fs, env) {
  // A function's text may be run elsewhere, where there are no counters.
  shared.filterFunctionText(withoutCounters);
  return fs ? startSaving(shared, fs, env) : startShowing(shared.global);
}

module.exports = { startCoverage };
