// Node's hooks for ES modules: they supply `hopc`, give the script as a module whatever its name
// ends in, and report each file that is loaded.

/** @type {{ script: string, source: string, builtIn: Record<string, string>, port: MessagePort }} */
let setup;

/** @param {typeof setup} data */
export function initialize(data) {
  setup = data;
}

/** @param {string} specifier @param {object} context @param {Function} next */
export function resolve(specifier, context, next) {
  if (!Object.hasOwn(setup.builtIn, specifier)) return next(specifier, context);
  return { url: `hopstage:${specifier}`, shortCircuit: true };
}

/** @param {string} url @param {object} context @param {Function} next */
export function load(url, context, next) {
  if (url.startsWith("hopstage:")) {
    const source = setup.builtIn[url.slice("hopstage:".length)];
    return { format: "module", source, shortCircuit: true };
  }
  if (url.startsWith("file:")) setup.port.postMessage(url);
  if (url !== setup.script) return next(url, context);
  return { format: "module", source: setup.source, shortCircuit: true };
}
