// Lines and columns for a module whose source the stage did not see.

const { fillHoles } = require("./counts.js");

/** @param {string} maps with holes for byte offsets @param {ArrayLike<number>} bytes of the source */
function withPlaces(maps, bytes) {
  var values = new Float64Array(2 * bytes.length + 2);
  for (var at = 0, line = 1, start = 0; at <= bytes.length; at++) {
    values[2 * at] = line;
    values[2 * at + 1] = at - start;
    if (bytes[at] === 10 || (bytes[at] === 13 && bytes[at + 1] !== 10)) {
      line++;
      start = at + 1;
    }
  }
  var filled = fillHoles(maps, values);
  if (filled.indexOf(":undefined") >= 0) throw new Error("the file is shorter than it was");
  return filled;
}

module.exports = { withPlaces };
