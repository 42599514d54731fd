// Runs the text on standard input as if it were the file in the first argument, so that its
// imports, `__filename` and `require.main` are those of the real file, which is never touched.
// A second argument gives the format of a file that Node does not know by its name.
"use strict";
{
  const { readFileSync, realpathSync } = require("node:fs");
  const Module = /** @type {any} */ (require("node:module"));
  const source = readFileSync(0, "utf8");
  const file = (process.argv[1] = realpathSync(process.argv[1]));
  const [format] = process.argv.splice(2);

  const compile = Module.prototype._compile;
  Module.prototype._compile = function (/** @type {any[]} */ ...[text, name, ...rest]) {
    return compile.call(this, name === file ? source : text, name, ...rest);
  };
  const hooks = `
    let target;
    export function initialize(data) { target = data; }
    export async function load(url, context, next) {
      if (url === target.url && target.format) {
        return { format: target.format, source: target.source, shortCircuit: true };
      }
      const loaded = await next(url, context);
      return url === target.url && loaded.format === "module"
        ? { ...loaded, source: target.source }
        : loaded;
    }`;
  const data = { url: require("node:url").pathToFileURL(file).href, source, format };
  Module.register(`data:text/javascript,${encodeURIComponent(hooks)}`, { data });

  // `--eval` made these, and a file that Node runs does not have them as globals.
  process.execArgv = [];
  for (const name of ["require", "module", "exports", "__filename", "__dirname"]) {
    Reflect.deleteProperty(globalThis, name);
  }
  if (format === "module") import(data.url);
  else if (format) Module._load(file, null, true);
  else Module.runMain(file);
}
