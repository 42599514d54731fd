// Finds which function or class a text from `toString` is, and what was written for it. Each
// traced body holds a marker string, which shows in the text.

const { MARKER } = require("hopstage:constants");

/**
 * @typedef {object} Written A function or a class.
 * @property {string} source Its module's, with one byte in each character.
 * @property {number} begin
 * @property {number} end
 * @property {Written | null} outer The function or class that it is in.
 * @property {number} definition 0 for a class.
 * @property {string} marker
 */

/** @param {ReturnType<typeof import("./inspect.js").createInspector>} inspector */
function createTexts(inspector) {
  const indexOf = inspector.uncurry(String.prototype.indexOf);
  const slice = inspector.uncurry(String.prototype.slice);
  /** @type {Record<string, Written>} */
  const byMarker = Object.create(null);
  /** @type {Written[]} */
  const classes = inspector.list();

  /** @param {string} text */
  function isClass(text) {
    return slice(text, 0, 6) === "class " || slice(text, 0, 6) === "class{";
  }

  /** @param {string} text @returns {Written | null} */
  function firstMarked(text) {
    const start = indexOf(text, MARKER);
    return (start >= 0 && byMarker[slice(text, start, indexOf(text, ";", start) + 1)]) || null;
  }

  /** The first marker may be that of a function among its parameters. @param {string} text */
  function functionOf(text) {
    let found = firstMarked(text);
    for (let outer = found && found.outer; outer !== null; outer = outer.outer) {
      if (outer.definition === 0) continue;
      if (indexOf(text, outer.marker) < 0) break;
      found = outer;
    }
    return found;
  }

  /** A class has no marker. Of those that it could be, it is the one that starts most like it.
   * @param {string} text */
  function classOf(text) {
    /** @type {Written | null} */
    let best = null;
    let longest = 0;
    /** @param {Written} candidate */
    function consider(candidate) {
      let length = 0;
      while (length < text.length && text[length] === candidate.source[candidate.begin + length]) length++;
      if (length <= longest) return;
      best = candidate;
      longest = length;
    }
    const first = firstMarked(text);
    for (let outer = first; outer !== null; outer = outer.outer) {
      if (outer.definition === 0) consider(outer);
    }
    if (first === null && indexOf(text, "hopstage$trace") >= 0) {
      for (let i = 0; i < classes.length; i++) consider(classes[i]);
    }
    return best;
  }

  return {
    /**
     * @param {string} id @param {string} source
     * @param {number[][]} spans `[begin, end, outer]` for each function, then for each class
     * @param {number} base the number of its first definition @param {number} count of them
     */
    add: function (id, source, spans, base, count) {
      /** @type {Written[]} */
      const all = inspector.list();
      for (let i = 0; i < spans.length; i++) {
        const marker = MARKER + id + ":" + i + ";";
        const definition = i < count ? base + i : 0;
        all[i] = { source: source, begin: spans[i][0], end: spans[i][1], outer: null, definition: definition, marker: marker };
        if (i < count) byMarker[marker] = all[i];
        else classes[classes.length] = all[i];
      }
      for (let i = 1; i < spans.length; i++) all[i].outer = all[spans[i][2]];
    },

    /** @param {string} text @returns {number} 0 for a class, or if it has no marker */
    definitionOf: function (text) {
      const found = isClass(text) ? null : functionOf(text);
      return found === null ? 0 : found.definition;
    },

    /** @param {string} text @returns {number} the first function within a class; else 0 */
    methodOf: function (text) {
      const found = isClass(text) ? firstMarked(text) : null;
      return found === null ? 0 : found.definition;
    },

    /** Gives `toString` a traced function's text as it was written. @param {string} text */
    original: function (text) {
      const found = isClass(text) ? classOf(text) : functionOf(text);
      if (found === null || found.source === "") return text;
      const bytes = slice(found.source, found.begin, found.end);
      try {
        return decodeURIComponent(escape(bytes));
      } catch (_notUtf8) {
        return bytes;
      }
    },
  };
}

module.exports = { createTexts };
