// Loads a script in any of its forms: an ES module, CommonJS, or Hop's `service`.
"use strict";
const { readFileSync, realpathSync } = require("node:fs");
const Module = /** @type {any} */ (require("node:module"));
const { dirname, parse } = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");
const vm = require("node:vm");
const { describe } = require("./values.js");

const SERVICE = /\bservice(?=\s+([\p{ID_Start}$_][\p{ID_Continue}$]*)\s*\()/gu;
const MODULE_SYNTAX = /import statement|token 'export'|import\.meta|top level bodies of modules/;
const HOP_IMPORT = /^(\s*import\b[\s\w$*{},]*\bfrom\s+)hop\.hopc\b/gm;
const BUILT_IN = "hopstage.modules";

/** @param {string} source */
function compileModule(source) {
  // Its warning would be taken for the script's own output.
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    new vm.SourceTextModule(source);
  } finally {
    process.emitWarning = emitWarning;
  }
}

/** @param {string} source @returns {Error | undefined} */
function syntaxErrorIn(source, isModule = false) {
  try {
    (isModule ? compileModule : vm.compileFunction)(source);
  } catch (error) {
    return /** @type {Error} */ (error);
  }
}

/**
 * Turns each `service NAME(` into `function NAME(`. Those in strings and comments stay: they are
 * the ones that Node can compile as they are.
 * @param {string} source @param {boolean} isNamedModule
 */
function withoutServices(source, isNamedModule) {
  /** @param {RegExpMatchArray[]} services */
  const rewritten = (services) => {
    const starts = new Set(services.map((match) => match.index));
    return source.replace(SERVICE, (word, _name, at) => (starts.has(at) ? "function" : word));
  };
  const candidates = [...source.matchAll(SERVICE)];
  const error = syntaxErrorIn(rewritten(candidates));
  const needsModule = error !== undefined && (isNamedModule || MODULE_SYNTAX.test(error.message));
  const services = candidates.filter((match) =>
    syntaxErrorIn(rewritten(candidates.filter((other) => other !== match)), needsModule),
  );
  return {
    source: rewritten(services),
    services: services.map((match) => match[1]),
    isModule: needsModule || (isNamedModule && services.length === 0),
  };
}

/** hopstage judges the name. @param {{ tree?: unknown }} exported */
function treeIn({ tree = "written" }) {
  return typeof tree === "string" ? tree : describe(tree);
}

class Loader {
  /** @type {import("node:worker_threads").MessagePort | undefined} */
  #port;
  /** @type {Set<string>} */
  #reported = new Set();

  /**
   * @param {string} script
   * @param {Record<string, any>} builtIn the modules that we supply
   * @param {string} hooks the text of hooks.mjs
   */
  constructor(script, builtIn, hooks) {
    this.name = parse(script).name;
    this.script = realpathSync(script);
    this.builtIn = builtIn;
    this.hooks = hooks;
    const ordinary = Module.prototype.require;
    Module.prototype.require = function (/** @type {string} */ name) {
      return Object.hasOwn(builtIn, name) ? builtIn[name] : ordinary.call(this, name);
    };
    // Hop's forms work in an ES module too.
    Object.assign(globalThis, {
      hop: { hopc: "hopc" },
      require: Module.createRequire(this.script),
      [Symbol.for(BUILT_IN)]: builtIn,
    });
  }

  /** Gives the stage's function, and the tree that it asks for. @param {(url: string) => Promise<any>} importModule */
  async load(importModule) {
    const text = new TextDecoder().decode(readFileSync(this.script));
    const { source, services, isModule } = withoutServices(
      text.replace(HOP_IMPORT, '$1"hopc"'),
      this.script.endsWith(".mjs"),
    );
    const ending = this.#endingFor(source, services, isModule);
    // The hooks take a thread, so they are only for scripts that need them.
    if (isModule || /\bimport\s*\(/.test(source)) this.#registerHooks(source + ending);
    const exported = isModule
      ? await importModule(pathToFileURL(this.script).href)
      : this.#runCommonJs(source, ending);
    const stage = exported.default;
    if (typeof stage === "function") return { stage, tree: treeIn(exported) };
    throw new TypeError(
      "the script has no stage: write `export default function ({ ast }) {...}`, " +
        "`module.exports = function ...` or `service NAME({ ast }) {...}`",
    );
  }

  /** The code that gives out the stage, if that is a service. @param {string} source @param {string[]} services @param {boolean} isModule */
  #endingFor(source, services, isModule) {
    if (services.length === 0 || syntaxErrorIn(source, isModule)) return "";
    const service =
      services.length === 1 ? services[0] : services.find((name) => name === this.name);
    if (!service) {
      throw new TypeError(`the script has several services, and none is named ${this.name}`);
    }
    if (!isModule) return `\n;return ${service};`;
    // It may have a default export already.
    const ending = `\n;export default ${service};`;
    return syntaxErrorIn(source + ending, true) ? "" : ending;
  }

  /** @param {string} source @param {string} ending */
  #runCommonJs(source, ending) {
    const loaded = new Module(this.script);
    loaded.filename = this.script;
    loaded.paths = Module._nodeModulePaths(dirname(this.script));
    const first = loaded.exports;
    const returned = loaded._compile(source + ending, this.script);
    const { exports } = loaded;
    // `exports.tree` counts even if `module.exports` is then replaced.
    return {
      tree: first.tree,
      ...exports,
      default: ending ? returned : (exports?.default ?? exports),
    };
  }

  /** @param {string} source of the script */
  #registerHooks(source) {
    if (!Module.register) throw new Error(`ES modules need Node 18.19, not ${process.version}`);
    const { port1, port2 } = new (require("node:worker_threads").MessageChannel)();
    /** @type {Record<string, string>} */
    const builtIn = {};
    for (const [name, exported] of Object.entries(this.builtIn)) {
      const names = Object.keys(exported).filter(
        (key) => /^(J2S|Ts)\w+$/.test(key) || name.endsWith("hopc"),
      );
      builtIn[name] =
        `const all = globalThis[Symbol.for("${BUILT_IN}")]["${name}"];\n` +
        `export default all;\nexport const { ${names.join(", ")} } = all;`;
    }
    const data = { script: pathToFileURL(this.script).href, source, builtIn, port: port2 };
    const url = `data:text/javascript,${encodeURIComponent(this.hooks)}`;
    Module.register(url, { data, transferList: [port2] });
    this.#port = port1;
  }

  /** The user's own files that have been loaded since the last call. */
  newFiles() {
    const files = Object.keys(Module._cache);
    while (this.#port) {
      const received = require("node:worker_threads").receiveMessageOnPort(this.#port);
      if (!received) break;
      files.push(fileURLToPath(received.message));
    }
    const isNew = (/** @type {string} */ file) =>
      file !== this.script && !file.includes("/node_modules/") && !this.#reported.has(file);
    const found = files.filter(isNew);
    for (const file of found) this.#reported.add(file);
    return found;
  }
}

module.exports = { Loader };
