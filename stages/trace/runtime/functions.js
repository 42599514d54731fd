// What the stage knew of each function and call site, and which of those functions a function
// object is.

const { MARKER } = require("hopstage:constants");

/**
 * @typedef {{name: string, form: string, on?: string, global?: boolean, isMethod: boolean,
 *   hasReceiver: boolean, forwards: boolean, holder: unknown, effect: number}} Site
 *   The last two are for effects.js.
 * @typedef {{name: string, key: string, kind: string, arity: number, this?: boolean, trusted?: boolean,
 *   generator?: boolean, async?: boolean, sites?: Site[]}} Definition
 */

/**
 * @param {ReturnType<typeof import("./inspect.js").createInspector>} inspector
 * @param {ReturnType<typeof import("./texts.js").createTexts>} texts
 * @param {ReturnType<typeof import("./likeness.js").createLikeness> | null} likeness null on Node,
 *   where every traced function's text has its marker
 */
function createFunctions(inspector, texts, likeness) {
  // Lists, as a regular expression would change the program's `RegExp.$1`.
  // Methods of strings, arrays and regular expressions that call nothing back.
  const MINOR = " concat exec includes indexOf lastIndexOf pop push shift slice substring test ";
  const BLOCKING = " kill abort wait execSync execFileSync spawnSync readSync ";
  const PRINTING = " log info warn error ";
  const TIMERS = " setTimeout setInterval setImmediate ";
  const REACTING = " then catch finally ";
  const MOST_SITES = 1 << 20;
  const indexOf = inspector.uncurry(String.prototype.indexOf);
  /** Numbered from 1: 0 stands for code that was not traced. @type {Definition[]} */
  const definitions = inspector.list();
  definitions[0] = { name: "", key: "", kind: "function", arity: 0, trusted: true };
  /** @type {string[]} */
  const markers = inspector.list();
  /** For each definition, its module's name. @type {string[]} */
  const files = inspector.list();
  /** @type {Site[]} */
  const sites = inspector.list();
  // Of a fixed size, as the engine reads a constant typed array fastest. Unused pages cost nothing.
  const firstSite = new Uint32Array(MOST_SITES);
  const siteFlags = new Uint32Array(MOST_SITES);
  /** @type {Record<string, number>} */
  const generatorsByKey = Object.create(null);
  let anyGenerators = false;
  /** What some site calls. */
  const named = { timer: false, reaction: false };
  const identified = inspector.weakTable();
  const tracedClasses = inspector.weakTable();

  /** @param {string} list @param {string} name */
  function isIn(list, name) {
    return indexOf(list, " " + name + " ") >= 0;
  }

  /** What calls.js must do at the site. @param {Site} site */
  function flagsOf(site) {
    const computed = site.form === "computed";
    const hasReceiver = computed || site.form === "method" || site.form === "super-method";
    const constructs = site.form === "new" || site.form === "super";
    const mayNotReturn = isIn(BLOCKING, site.name);
    const prints = site.on === "console" && isIn(PRINTING, site.name);
    const forwards = site.form === "method" && (site.name === "call" || site.name === "apply");
    const makesProxy = site.form === "new" && site.name === "Proxy";
    const makesPromise = site.form === "new" && site.name === "Promise";
    return (
      (hasReceiver ? 1 : 0) |
      (computed ? 2 : 0) |
      (constructs ? 4 : 0) |
      (mayNotReturn ? 8 : 0) |
      (prints ? 16 : 0) |
      (makesProxy ? 32 : 0) |
      (forwards ? 128 : 0) |
      (site.form === "method" && (forwards || isIn(MINOR, site.name)) ? 256 : 0) |
      (makesPromise ? 512 : 0)
    );
  }

  /** @param {Function} callee @returns {number} its definition; 0 for a class, or if untraced */
  function identify(callee) {
    let definition = identified.get(callee);
    if (definition === undefined) {
      definition = texts.definitionOf(inspector.functionText(callee));
      identified.set(callee, definition);
    }
    return definition;
  }

  return {
    MOST_SITES: MOST_SITES,
    definitions: definitions,
    firstSite: firstSite,
    sites: sites,
    siteFlags: siteFlags,
    identify: identify,
    named: named,

    /** @param {string} id @param {Definition[]} added @param {string} source
     * @param {number[][]} spans */
    add: function (id, added, source, spans) {
      texts.add(id, source, spans, definitions.length, added.length);
      for (let i = 0; i < added.length; i++) {
        const number = definitions.length;
        const own = added[i].sites || [];
        markers[number] = MARKER + id + ":" + i + ";";
        files[number] = added[0].name;
        firstSite[number] = sites.length;
        definitions[number] = added[i];
        if (added[i].generator && !added[i].trusted) {
          generatorsByKey[added[i].key] = number;
          anyGenerators = true;
        }
        for (let j = 0; j < own.length; j++) {
          siteFlags[sites.length] = flagsOf(own[j]);
          // All of one shape, which the engine reads faster than the table's.
          sites[sites.length] = {
            name: own[j].name,
            form: own[j].form,
            global: own[j].global === true,
            isMethod: own[j].form === "method",
            hasReceiver: (siteFlags[sites.length] & 1) !== 0,
            forwards: (siteFlags[sites.length] & 128) !== 0,
            holder: null,
            effect: 0,
          };
          if (isIn(TIMERS, own[j].name)) named.timer = true;
          if (isIn(REACTING, own[j].name)) named.reaction = true;
        }
      }
    },

    /** @param {Function} callee */
    isTraced: function (callee) {
      return !definitions[identify(callee)].trusted;
    },

    /** Known only by a method that it has. @param {any} callee */
    isTracedClass: function (callee) {
      if (typeof callee !== "function") return false;
      let traced = tracedClasses.get(callee);
      if (traced === undefined) {
        traced = !definitions[texts.methodOf(inspector.functionText(callee))].trusted;
        tracedClasses.set(callee, traced);
      }
      return traced;
    },

    hasGenerators: function () {
      return anyGenerators;
    },

    /** @param {Site} site @param {unknown} callee @returns {number} 0 if not a traced generator */
    generatorOf: function (site, callee) {
      if (typeof callee !== "function") return 0;
      let number = identify(callee);
      if (number === 0 && likeness !== null) {
        number = generatorsByKey[inspector.peekText(callee, "name")] || generatorsByKey[site.name] || 0;
        if (number !== 0 && !likeness.isLike(callee, site, definitions[number], files[number])) return 0;
      }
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
      if (identify(callee) !== 0) return identify(callee) === number;
      const isConstructor = definition.kind === "constructor";
      if (isConstructor && indexOf(inspector.functionText(callee), markers[number]) >= 0) return true;
      return likeness !== null && likeness.isLike(callee, site, definition, files[number]);
    },
  };
}

module.exports = { createFunctions };
