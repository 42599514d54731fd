// Puts the pipeline into Node's two module loaders.
"use strict";

const fs = require("node:fs");
/** @type {any} */
const Module = require("node:module");
const { fileURLToPath } = require("node:url");
const { compiled, mayHold } = require("./project.cjs");

/** @param {string} path @param {string} source @param {unknown} format */
function compiledAs(path, source, format) {
  if (!mayHold(path)) return source;
  const hasTypes = typeof format === "string" && format.endsWith("typescript");
  return compiled(path, hasTypes ? Module.stripTypeScriptTypes(source) : source);
}

// Transpilers wrap this method, so it sees what they made.
function hookRequire() {
  const compile = Module.prototype._compile;
  /** @param {string} source @param {string} path @param {unknown[]} rest */
  Module.prototype._compile = function (source, path, ...rest) {
    return compile.call(this, compiledAs(path, source, rest[0]), path, ...rest);
  };
}

/** @param {string} url @param {object} context @param {Function} next */
function load(url, context, next) {
  const loaded = next(url, context);
  if (!url.startsWith("file:") || !loaded.format?.startsWith("module")) return loaded;
  const path = fileURLToPath(url);
  if (!mayHold(path)) return loaded;
  const source = typeof loaded.source === "string" ? loaded.source : new TextDecoder().decode(loaded.source);
  return { ...loaded, source: compiledAs(path, source, loaded.format) };
}

/** @param {Function} callee */
function isCalledByLoader(callee) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  /** @type {any} */
  const holder = {};
  Reflect.set(Error, "stackTraceLimit", 1);
  Reflect.set(Error, "prepareStackTrace", undefined);
  Error.captureStackTrace(holder, callee);
  const { stack } = holder;
  Reflect.set(Error, "stackTraceLimit", stackTraceLimit);
  Reflect.set(Error, "prepareStackTrace", prepareStackTrace);
  return /^.*\n.*node:internal\/modules\/esm\/load:/.test(stack);
}

// Before `registerHooks`, Node's hooks run on a second thread. That costs a round trip for each
// import, and misses what a required ES module imports. So the loader's own reads are answered.
function hookLoaderReads() {
  const readNow = fs.readFileSync;
  /** @param {any} owner @param {string} name @param {(code: string) => unknown} deliver */
  function hook(owner, name, deliver) {
    const read = owner[name];
    /** @this {unknown} @param {unknown} file */
    function hooked(file) {
      if (file instanceof URL && arguments.length === 1 && /(\.[cm]?js|\/[^./]+)$/.test(file.pathname)) {
        const path = file.protocol === "file:" ? fileURLToPath(file) : "";
        if (mayHold(path) && isCalledByLoader(hooked)) return deliver(compiled(path, readNow(path, "utf8")));
      }
      return read.apply(this, arguments);
    }
    owner[name] = Object.defineProperties(hooked, { name: { value: name }, length: { value: read.length } });
  }
  hook(fs.promises, "readFile", (code) => Promise.resolve(code));
  hook(fs, "readFileSync", (code) => code);
}

function hookLoaders() {
  hookRequire();
  if (Module.registerHooks) Module.registerHooks({ load });
  else hookLoaderReads();
}

module.exports = { hookLoaders };
