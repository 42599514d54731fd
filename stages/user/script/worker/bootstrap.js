// Runs as `node --eval`. The worker's modules are inside the hopstage binary, so they arrive on
// standard input, with the script's path and the names of the classes.
"use strict";
{
  const setup = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
  /** @type {Record<string, { exports: any }>} */
  const modules = {};
  /** @param {string} path */
  const load = (path) => {
    if (!path.startsWith("./")) return require(path);
    const name = path.slice(2);
    if (!modules[name]) {
      modules[name] = { exports: {} };
      const options = { filename: `hopstage:${name}` };
      const parameters = ["require", "module"];
      const run = require("node:vm").compileFunction(setup.sources[name], parameters, options);
      run(load, modules[name]);
    }
    return modules[name].exports;
  };
  load("./main.js").serve(setup, (/** @type {string} */ url) => import(url));
}
