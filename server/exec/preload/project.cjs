// The project's modules, as hopstage gives them to this thread.
"use strict";

const { ask } = require("./channel.cjs");

/** @type {{folder: string, root: string}} `root` ends in a slash */
const { folder, root } = JSON.parse(/** @type {string} */ (process.env.HOPSTAGE_EXEC));
const wantsMaps = /--enable-source-maps/.test(`${process.execArgv} ${process.env.NODE_OPTIONS}`);

/** Spares most files a round trip; hopstage decides on the rest. @param {unknown} path */
function mayHold(path) {
  return typeof path === "string" && path.startsWith(root) && !path.includes("/node_modules/", root.length - 1);
}

/** @type {Map<string, string>} */
const given = new Map();

/**
 * @param {string} path @param {string} source
 * @param {string} verb the module's type, if the file's name and package may say otherwise
 */
function compiled(path, source, verb = wantsMaps ? "mapped" : "code") {
  // Node may show one module to two of our hooks.
  if (!mayHold(path) || given.get(path) === source) return source;
  const code = ask(folder, verb, path, source);
  if (code !== "") given.set(path, code);
  return code || source;
}

/** @param {string} verb @param {string} path */
const askAbout = (verb, path) => (mayHold(path) ? ask(folder, verb, path) : "");

module.exports = { askAbout, compiled, given, mayHold };
