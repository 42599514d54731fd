// Runs a program in Node with every difference that Hop was measured to have, so that `cover` and
// `trace` can be tested without Hop.
//
//   node hop_runtime.cjs [--release 3.3|3.7] [--bridged] [--emitter] FILE
//
// `--bridged` is for a program that stands for a tree from a stage: what the stage added is in no
// file, so no function's text shows it. `--emitter` adds the listener methods that Hop's source
// shows `process` to have.
"use strict";
const fs = require("node:fs");
const path = require("node:path");
const { format, parseArgs, types } = require("node:util");
const vm = require("node:vm");
const { imitateBuiltins } = require("./hop_imitation/builtins.cjs");
const { compile } = require("./hop_imitation/compile.cjs");

const { values: { release = "3.7", bridged, emitter }, positionals: [main] } = parseArgs({
  options: { release: { type: "string" }, bridged: { type: "boolean" }, emitter: { type: "boolean" } },
  allowPositionals: true,
});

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
if (release === "3.7") {
  HopBuffer.alloc = (size) => new HopBuffer(size).fill(0);
  HopBuffer.from = (data) => Object.assign(new HopBuffer(Buffer.from(data).length), Buffer.from(data));
}
for (const name of ["set", "subarray", "copyWithin"]) HopBuffer.prototype[name] = undefined;

const hopFs = {
  ...Object.fromEntries(
    ["openSync", "readSync", "readFileSync", "writeFileSync", "renameSync", "lstatSync", "fchmodSync", "realpathSync"]
      .map((name) => [name, fs[name]]),
  ),
  mkdirSync: (folder, options) => fs.mkdirSync(folder, release === "3.3" ? undefined : options),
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
  versions: { hop: `${release}.0` },
  stdout: { write: (text) => process.stdout.write(text) },
  hrtime: process.hrtime,
  kill: (pid, signal) => void process.kill(pid, signal),
  cwd: () => process.cwd(),
  exit: (code = 0) => exitThrough([...handlers], code),
  on(event, handler) {
    if (event === "exit") handlers.push((lastHandler = handler));
    return this;
  },
};
if (emitter) {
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
  console: { log: (...values) => void hopProcess.stdout.write(`${format(...values)}\n`), error: console.error },
  process: hopProcess,
  setTimeout,
  clearTimeout,
});

const texts = [];
function textOf(nodeText) {
  const index = /\/\*hop:(\d+)\*\/[})]+$/.exec(nodeText)?.[1];
  if (index !== undefined && !bridged) return texts[index];
  return release === "3.7" ? "[Function]" : index === undefined ? nodeText : "function () {}";
}
vm.runInContext(`(${imitateBuiltins})`, context)(release, textOf, types.isNativeError);

const loaded = new Map();
function load(file) {
  if (!loaded.has(file)) {
    const module = { exports: {} };
    loaded.set(file, module);
    module.require = (name) => {
      if (name === "fs") return hopFs;
      if (name === "path") return path;
      if (/^[./]/.test(name)) return load(path.resolve(path.dirname(file), name));
      throw new Error(`Cannot find module '${name}'`);
    };
    const run = vm.compileFunction(
      compile(fs.readFileSync(file, "utf8"), path.basename(file), release, texts),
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
// At a normal exit, 3.7 calls only the last handler.
process.on("beforeExit", () => exitThrough(release === "3.3" ? [...handlers] : lastHandler ? [lastHandler] : [], 0));
load(path.resolve(main));
