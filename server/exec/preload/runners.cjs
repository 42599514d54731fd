// Jest and Vitest load modules themselves, and run them through `vm`.
"use strict";

/** @type {any} */
const vm = require("node:vm");
const { askAbout, compiled, mayHold } = require("./project.cjs");
const { mapStacks } = require("./stacks.cjs");

// Jest before 30 wraps a module in text.
const JEST_WRAPPER = /^(\(\{"Object\.<anonymous>":function\([^)]*\)\{)(.*)(\n\}\}\);)$/s;

/** Jest has put its own formatter in place of ours by now. @param {object} [context] */
function mapStacksIn(context) {
  mapStacks(Error);
  if (context) mapStacks(vm.runInContext("Error", context));
}

/** @param {string} name @param {ProxyHandler<any>} handler */
function intercept(name, handler) {
  if (vm[name]) vm[name] = new Proxy(vm[name], handler);
}

// Both may end a worker process by a signal, which would leave its counts unsaved.
function exitWhenDismissed() {
  if (process.send && /\/node_modules\/(vitest|tinypool|jest-worker)\//.test(process.argv[1])) {
    process.once("SIGTERM", process.exit.bind(process, 143));
  }
}

function hookRunners() {
  exitWhenDismissed();
  intercept("compileFunction", {
    apply(compile, self, args) {
      const [source, parameters, options] = args;
      if (mayHold(options?.filename) && parameters?.includes("require")) {
        args[0] = compiled(options.filename, source, "commonjs");
        mapStacksIn(options.parsingContext);
      }
      return Reflect.apply(compile, self, args);
    },
  });
  intercept("Script", {
    construct(Script, args, target) {
      const parts = mayHold(args[1]?.filename) && JEST_WRAPPER.exec(args[0]);
      if (!parts) return Reflect.construct(Script, args, target);
      args[0] = parts[1] + compiled(args[1].filename, parts[2], "commonjs") + parts[3];
      const script = Reflect.construct(Script, args, target);
      script.runInContext = (/** @type {any[]} */ ...given) => {
        mapStacksIn(given[0]);
        return Script.prototype.runInContext.apply(script, given);
      };
      return script;
    },
  });
  intercept("SourceTextModule", {
    construct(SourceTextModule, args, target) {
      if (mayHold(args[1]?.identifier)) {
        args[0] = compiled(args[1].identifier, args[0], "module");
        mapStacksIn(args[1].context);
      }
      return Reflect.construct(SourceTextModule, args, target);
    },
  });
  // By now Vitest has rewritten the module's imports and exports, so it is no longer the user's.
  for (const name of ["runInThisContext", "runInContext"]) {
    intercept(name, {
      apply(run, self, args) {
        const path = args.at(-1)?.filename;
        const refusal = mayHold(path) && String(args[0]).includes("__vite_ssr_") && askAbout("vitest", path);
        if (refusal) throw new Error(refusal);
        return Reflect.apply(run, self, args);
      },
    });
  }
}

module.exports = { hookRunners };
