// What the stage knew of each function and call site, and which of those functions a function
// object is. Each traced body holds a marker string, which shows in the function's text.

/**
 * @typedef {{at: number, name: string, form: string, on?: string, global?: boolean}} Site
 * @typedef {{key: string, kind: string, arity: number, this?: boolean, trusted?: boolean,
 *   generator?: boolean, sites?: Site[]}} Definition
 */

/** @param {ReturnType<typeof import("./inspect.js").createInspector>} inspector */
function createFunctions(inspector) {
  const MARKER = "hopstage:trace:";
  // Methods of strings, arrays and regular expressions that call nothing back.
  const MINOR = /^(concat|exec|includes|indexOf|lastIndexOf|pop|push|shift|slice|substring|test)$/;
  const MOST_SITES = 1 << 20;
  const indexOf = inspector.uncurry(String.prototype.indexOf);
  const slice = inspector.uncurry(String.prototype.slice);
  /** Numbered from 1: 0 stands for code that was not traced. @type {Definition[]} */
  const definitions = [{ key: "", kind: "function", arity: 0, trusted: true }];
  const markers = [""];
  /** @type {{source: string, span: number[]}[]} */
  const written = [{ source: "", span: [] }];
  /** @type {Site[]} */
  const sites = [];
  // Of a fixed size, as the engine reads a constant typed array fastest. Unused pages cost nothing.
  const firstSite = new Uint32Array(MOST_SITES);
  const siteFlags = new Uint32Array(MOST_SITES);
  /** @type {Record<string, number>} */
  const generatorsByKey = Object.create(null);
  let anyGenerators = false;
  /** @type {Record<string, number>} */
  const byMarker = Object.create(null);
  const identified = inspector.weakTable();

  // Hop's runtime reads a function's text from the source file, which has no markers.
  const markersShow =
    indexOf(
      inspector.functionText(function () {
        return "hopstage:probe";
      }),
      "hopstage:probe"
    ) >= 0;

  /** What calls.js must do at the site. @param {Site} site */
  function flagsOf(site) {
    const computed = site.form === "computed";
    const hasReceiver = computed || site.form === "method" || site.form === "super-method";
    const constructs = site.form === "new" || site.form === "super";
    const mayNotReturn = /^(kill|abort|wait|(exec|execFile|spawn|read)Sync)$/.test(site.name);
    const prints = site.on === "console" && /^(log|info|warn|error)$/.test(site.name);
    const forwards = site.form === "method" && (site.name === "call" || site.name === "apply");
    const makesProxy = site.form === "new" && site.name === "Proxy";
    return (
      (hasReceiver ? 1 : 0) |
      (computed ? 2 : 0) |
      (constructs ? 4 : 0) |
      (mayNotReturn ? 8 : 0) |
      (prints ? 16 : 0) |
      (makesProxy ? 32 : 0) |
      (forwards ? 128 : 0) |
      (site.form === "method" && (forwards || MINOR.test(site.name)) ? 256 : 0)
    );
  }

  /** @param {string} text @returns {number} the definition whose marker comes first in it */
  function firstMarked(text) {
    const start = indexOf(text, MARKER);
    return (start >= 0 && byMarker[slice(text, start, indexOf(text, ";", start))]) || 0;
  }

  /** @param {Function} callee @returns {number} its definition; 0 for a class, or if untraced */
  function identify(callee) {
    let definition = identified.get(callee);
    if (definition === undefined) {
      const text = inspector.functionText(callee);
      definition = isClass(text) ? 0 : firstMarked(text);
      identified.set(callee, definition);
    }
    return definition;
  }

  /** @param {string} text */
  function isClass(text) {
    return slice(text, 0, 6) === "class ";
  }

  return {
    MOST_SITES: MOST_SITES,
    definitions: definitions,
    firstSite: firstSite,
    sites: sites,
    siteFlags: siteFlags,
    identify: identify,

    /** @param {string} id @returns {number | undefined} the number of its first definition */
    baseOf: function (id) {
      return byMarker[MARKER + id + ":0"];
    },

    /** @param {string} id @param {Definition[]} added @param {string} source
     * @param {number[][]} spans */
    add: function (id, added, source, spans) {
      for (let i = 0; i < added.length; i++) {
        const number = definitions.length;
        const own = added[i].sites || [];
        markers[number] = MARKER + id + ":" + i;
        byMarker[markers[number]] = number;
        firstSite[number] = sites.length;
        definitions[number] = added[i];
        written[number] = { source: source, span: spans[i] };
        if (added[i].generator && !added[i].trusted) {
          generatorsByKey[added[i].key] = number;
          anyGenerators = true;
        }
        for (let j = 0; j < own.length; j++) {
          siteFlags[sites.length] = flagsOf(own[j]);
          sites[sites.length] = own[j];
        }
      }
    },

    /** Gives `toString` a traced function's text as it was written. @param {string} text */
    originalText: function (text) {
      const first = written[firstMarked(text)];
      const from = isClass(text) ? 2 : 0;
      if (first.source === "" || first.span.length <= from) return text;
      const bytes = slice(first.source, first.span[from], first.span[from + 1]);
      try {
        return decodeURIComponent(escape(bytes));
      } catch (_notUtf8) {
        return bytes;
      }
    },

    hasGenerators: function () {
      return anyGenerators;
    },

    /** @param {Site} site @param {unknown} callee @returns {number} 0 if not a traced generator */
    generatorOf: function (site, callee) {
      if (typeof callee !== "function") return 0;
      if (!markersShow) {
        const isNative = indexOf(inspector.functionText(callee), "[native code]") >= 0;
        return (!isNative && generatorsByKey[site.name]) || 0;
      }
      const number = identify(callee);
      return definitions[number].generator && !definitions[number].trusted ? number : 0;
    },

    /**
     * Is the function that has just been entered the one that the site called, and not a
     * callback from it?
     * @param {number} number @param {Site} site @param {unknown} callee undefined if unknown
     */
    isCallee: function (number, site, callee) {
      const definition = definitions[number];
      if (site.form === "super") return definition.kind === "constructor";
      if (typeof callee !== "function") return site.name === definition.key;
      if (markersShow && identify(callee) !== 0) return identify(callee) === number;
      if (markersShow && definition.kind !== "constructor") return false;
      const text = inspector.functionText(callee);
      if (markersShow) return indexOf(text, markers[number] + ";") >= 0;
      if (indexOf(text, "[native code]") >= 0) return false;
      if (inspector.peek(callee, "length") !== definition.arity) return false;
      const name = inspector.peekText(callee, "name");
      return site.name === definition.key || name === definition.key || definition.key === "";
    },
  };
}

module.exports = { createFunctions };
