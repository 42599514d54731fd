// Fills a module's counts into the JSON that the stage wrote.

/**
 * @typedef {object} CoveredModule The texts are laid out in coverage_table.hpp.
 * @property {string} path
 * @property {number} size How many counters it needs.
 * @property {string} maps
 * @property {string} counts
 * @property {boolean} lines False when `maps` has holes, as the stage saw no source.
 * @property {false | (() => ArrayLike<number>)} [read] Gives the counts, if they are the module's variables.
 */

// Taken now, as the program may replace it.
var quoted = JSON.stringify;

/** @param {string} text with holes `#KEY#` @param {any} values by key */
function fillHoles(text, values) {
  var pieces = text.split("#");
  var filled = "";
  for (var i = 0; i < pieces.length; i++) filled += i % 2 ? values[+pieces[i]] : pieces[i];
  return filled;
}

/**
 * Only strings go through JSON.stringify: Hop's crashes on a large object, and any object may
 * have inherited a `toJSON`.
 * @param {string} path @param {string} maps @param {string} counts @param {ArrayLike<number>} values
 */
function fileCoverage(path, maps, counts, values) {
  return '{"path":' + quoted(path) + maps + fillHoles(counts, values);
}

module.exports = { fileCoverage, fillHoles, quoted };
