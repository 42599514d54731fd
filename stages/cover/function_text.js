// Takes the counters out of a function's text. A regular expression would clear `RegExp.$1`.

const { PREFIX, SHARED_KEY } = require("hopstage:constants");

/** @param {string} text */
function withoutCounters(text) {
  var kept = "";
  var at = 0;

  /** @param {string} letters */
  function skipAll(letters) {
    while (at < text.length && letters.indexOf(text[at]) >= 0) at++;
  }
  /** @param {string} word */
  function take(word) {
    var found = text.slice(at, at + word.length) === word;
    if (found) at += word.length;
    return found;
  }
  /** @param {string} opening @param {string} closing */
  function takeNumber(opening, closing) {
    if (!take(opening)) return false;
    skipAll("0123456789");
    return take(closing);
  }

  for (var start; (start = text.indexOf(PREFIX, at)) >= 0; ) {
    kept += text.slice(at, start);
    at = start + PREFIX.length;
    skipAll("0123456789");
    take("_start()");
    if (kept.slice(-SHARED_KEY.length - 1) === SHARED_KEY + ".") {
      // The two halves of with_shield.hpp.
      var isInner = take(")");
      kept = kept.slice(0, kept.lastIndexOf(isInner ? "with" : ","));
      if (!isInner) at = text.indexOf("}", at) + 1 || text.length;
    } else if (takeNumber("[", "]++") || takeNumber("_hit(", ")") || takeNumber("_", "++")) {
      if (!take(";")) take(",");
      skipAll(" \t\r\n");
    } else {
      kept += text.slice(start, at);
    }
  }
  return kept + text.slice(at);
}

module.exports = { withoutCounters };
