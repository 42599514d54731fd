// Gives stack traces their original positions. A map is made only once a stack needs it.
"use strict";

const { SourceMap } = require("node:module");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { askAbout, given } = require("./project.cjs");

/** @type {Map<string, {code: string | undefined, map: SourceMap | undefined}>} */
const maps = new Map();

/** @param {string} path */
function mapOf(path) {
  let known = maps.get(path);
  if (!known || known.code !== given.get(path)) {
    const json = askAbout("map", path);
    known = { code: given.get(path), map: json ? new SourceMap(JSON.parse(json)) : undefined };
    maps.set(path, known);
  }
  return known.map;
}

/** @param {NodeJS.CallSite} site @returns {{name: string, line: number, column: number} | undefined} */
function originOf(site) {
  const name = site.getFileName();
  const line = site.getLineNumber();
  if (!name || !line) return undefined;
  const isUrl = name.startsWith("file:///");
  const path = isUrl ? fileURLToPath(name) : name;
  /** @type {any} */
  const entry = mapOf(path)?.findEntry(line - 1, (site.getColumnNumber() ?? 1) - 1);
  if (!entry?.originalSource) return undefined;
  const url = new URL(entry.originalSource, pathToFileURL(path));
  return {
    name: isUrl || url.protocol !== "file:" ? url.href : fileURLToPath(url),
    line: entry.originalLine + 1,
    column: entry.originalColumn + 1,
  };
}

// After a file's name, it keeps another mapper from moving the position a second time.
const MAPPED = "\u{10FFFD}";

/** @param {any} site @returns {NodeJS.CallSite} */
function mappedSite(site) {
  const origin = originOf(site);
  if (!origin) return site;
  const place = `${site.getFileName()}:${site.getLineNumber()}:${site.getColumnNumber()}`;
  /** @type {any} */
  const changed = {
    getFileName: () => origin.name + MAPPED,
    getScriptNameOrSourceURL: () => origin.name + MAPPED,
    getLineNumber: () => origin.line,
    getColumnNumber: () => origin.column,
    toString: () => String(site).replace(place, () => `${origin.name}:${origin.line}:${origin.column}`),
  };
  return new Proxy(site, {
    get: (_site, key) => changed[key] ?? (typeof site[key] === "function" ? site[key].bind(site) : site[key]),
  });
}

/** As Node before 20.12 does, with no function for us to call. @param {any} error @param {unknown[]} sites */
function plainStack(error, sites) {
  const isNodes = Object.getOwnPropertySymbols(error).some((key) => key.description === "kIsNodeError");
  const first = isNodes ? `${error.name} [${error.code}]: ${error.message}` : Error.prototype.toString.call(error);
  return [first, ...sites].join("\n    at ");
}

const mappers = new WeakSet();

/** @param {ErrorConstructor} realmError */
function mapStacks(realmError) {
  // For a realm that has none, Node uses the main one's.
  const format = realmError.prepareStackTrace ?? Error.prepareStackTrace ?? plainStack;
  if (mappers.has(format)) return;
  /** @param {Error} error @param {NodeJS.CallSite[]} sites */
  const mapper = (error, sites) => {
    const stack = format(error, sites.map(mappedSite));
    return typeof stack === "string" ? stack.replaceAll(MAPPED, "") : stack;
  };
  mappers.add(mapper);
  Reflect.defineProperty(realmError, "prepareStackTrace", { configurable: true, writable: true, value: mapper });
}

module.exports = { mapStacks };
