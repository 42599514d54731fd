// Hands a module its counters. All else runs once, so it comes as text, which hopc need not compile.

const { START_BODY } = require("hopstage:constants");

/**
 * @param {import("../instrument/shared_runtime.js").Shared} shared
 * @param {typeof import("fs") | undefined} fs
 * @param {import("./counts.js").CoveredModule} covered
 * @returns {Float64Array} doubles, which count exactly where 32 bits would wrap
 */
function coverRuntime(shared, fs, covered) {
  try {
    shared.stages.cover = shared.stages.cover || shared.compile(START_BODY)(shared, fs, fs && process.env);
  } catch (error) {
    // A page's policy may forbid code from text.
    console.error("hopstage: no coverage for " + covered.path + ": " + error);
    return new Float64Array(covered.size);
  }
  return shared.stages.cover(covered);
}

module.exports = { coverRuntime };
