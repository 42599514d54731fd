// Runs a script in Node cut down to what Hop's runtime was measured to have, so that the
// runtimes of `cover` and `trace` can be tested without Hop.
//
//   node hop_runtime.cjs [--emitter] FILE
//
// As on Hop, a normal exit calls only the last exit handler, while process.exit and an uncaught
// error call all. `--emitter` adds the listener methods that Hop's source shows `process` to have.
"use strict";
const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

const withEmitter = process.argv[2] === "--emitter";
const main = path.resolve(process.argv[withEmitter ? 3 : 2]);

// `new Buffer(n)` with indexing and writeDoubleLE; no Buffer.alloc and no Buffer.from.
class HopBuffer extends Uint8Array {
  constructor(size) {
    if (typeof size !== "number") throw new TypeError("only new Buffer(size) is known to work");
    super(size);
    this.fill(0xa5); // Node 0.10 does not clear a new buffer.
  }
  writeDoubleLE(value, offset) {
    new DataView(this.buffer).setFloat64(offset, value, true);
  }
}
HopBuffer.from = HopBuffer.of = undefined;
for (const name of ["set", "subarray", "copyWithin"]) HopBuffer.prototype[name] = undefined;

const hopFs = {
  openSync: (file, flags) => fs.openSync(file, flags),
  renameSync: (from, to) => fs.renameSync(from, to),
  writeFileSync: (file, data) => fs.writeFileSync(file, data),
  writeSync(fd, buffer, offset, length, position) {
    if (!(buffer instanceof HopBuffer)) throw new TypeError("writeSync takes a Buffer only");
    if (position !== null) throw new TypeError("writeSync is only known to work with null");
    return fs.writeSync(fd, buffer, offset, length, null);
  },
};

let handlers = [];
let lastHandler;
let exiting = false;

function exitThrough(called, code) {
  if (!exiting) {
    exiting = true;
    for (const handler of called) handler.call(hopProcess, code);
  }
  process.exit(code);
}

const hopProcess = {
  env: process.env,
  pid: process.pid,
  cwd: () => process.cwd(),
  exit: (code = 0) => exitThrough([...handlers], code),
  on(event, handler) {
    if (event === "exit") handlers.push((lastHandler = handler));
    return this;
  },
};
if (withEmitter) {
  hopProcess.addListener = hopProcess.on;
  hopProcess.listeners = (event) => (event === "exit" ? [...handlers] : []);
  hopProcess.removeListener = function (event, handler) {
    if (event !== "exit") return this;
    handlers = handlers.filter((other) => other !== handler);
    lastHandler = undefined;
    return this;
  };
}

const context = vm.createContext({
  Buffer: HopBuffer,
  console: { log: console.log, error: console.error },
  process: hopProcess,
  setTimeout,
  clearTimeout,
});
vm.runInContext(
  `this.global = this;
   delete Math.imul;
   for (const name of ["Reflect", "WeakRef", "FinalizationRegistry", "SharedArrayBuffer",
                       "Atomics", "WebAssembly", "Intl"]) delete this[name];`,
  context,
);

const loaded = new Map();
function load(file) {
  if (!loaded.has(file)) {
    const module = { exports: {} };
    loaded.set(file, module);
    module.require = (name) => {
      if (name === "fs") return hopFs;
      if (name === "path") return path;
      if (name.startsWith(".")) return load(path.resolve(path.dirname(file), name));
      throw new Error(`Cannot find module '${name}'`);
    };
    const run = vm.compileFunction(
      fs.readFileSync(file, "utf8"),
      ["exports", "require", "module", "__filename", "__dirname"],
      { parsingContext: context, filename: file },
    );
    run.call(module.exports, module.exports, module.require, module, file, path.dirname(file));
  }
  return loaded.get(file).exports;
}

process.on("uncaughtException", (error) => {
  console.error(error);
  exitThrough([...handlers], 1);
});
process.on("beforeExit", () => exitThrough(lastHandler ? [lastHandler] : [], 0));
load(main);
