// Puts the pipeline into Node's two module loaders.
"use strict";

const fs = require("node:fs");
/** @type {any} */
const Module = require("node:module");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { compiled, mayHold } = require("./project.cjs");

/** @param {string} path */
const isJavaScript = (path) => /(\.[cm]?js|\/[^./]+)$/.test(path);

/** @param {string} path @param {string} source @param {string} format Node's name for it */
function compiledAs(path, source, format = "commonjs") {
  if (!mayHold(path)) return source;
  const type = isJavaScript(path) ? undefined : /^(commonjs|module)/.exec(format)?.[0];
  return compiled(path, /typescript$/.test(format) ? Module.stripTypeScriptTypes(source) : source, type);
}

// Transpilers wrap this method, so it sees what they made.
function hookRequire() {
  const compile = Module.prototype._compile;
  /** @param {string} source @param {string} path @param {any[]} rest */
  Module.prototype._compile = function (source, path, ...rest) {
    return compile.call(this, compiledAs(path, source, rest[0]), path, ...rest);
  };
}

/** @param {string} url @param {any} loaded what a `load` hook gives */
function withCompiledSource(url, loaded) {
  if (!url.startsWith("file:") || !/^(module|commonjs)/.test(loaded.format) || loaded.source == null) return loaded;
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
      if (file instanceof URL && arguments.length === 1 && isJavaScript(file.pathname)) {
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

// A loader such as tsx makes modules from files that are not JavaScript, so ours goes after it.
function followRegisteredLoader() {
  const { register } = Module;
  let isFollowed = false;
  Module.register = (/** @type {unknown[]} */ ...args) => {
    register(...args);
    if (!isFollowed) register("./after_loader.mjs", pathToFileURL(__filename));
    isFollowed = true;
  };
}

// The hook that was registered last sees what all the others made.
function hookImportLast() {
  const { registerHooks } = Module;
  /** @param {string} url @param {object} context @param {Function} next */
  const load = (url, context, next) => {
    const loaded = next(url, context);
    // CommonJS has yet to pass the transpilers that wrap `_compile`.
    return loaded.format?.startsWith("module") ? withCompiledSource(url, loaded) : loaded;
  };
  let ours = registerHooks({ load });
  Module.registerHooks = (/** @type {object} */ hooks) => {
    const theirs = registerHooks(hooks);
    ours.deregister();
    ours = registerHooks({ load });
    return theirs;
  };
}

function hookLoaders() {
  hookRequire();
  if (Module.registerHooks) {
    hookImportLast();
  } else {
    hookLoaderReads();
    followRegisteredLoader();
  }
}

module.exports = { hookLoaders, isJavaScript, withCompiledSource };
