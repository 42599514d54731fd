// A fresh realm with test262's host functions, and as much of Node as cover and trace use.
// Their files are written to nowhere.
import util from "node:util";
import vm from "node:vm";

const nothing = () => {};
const fs = {
  constants: {},
  openSync(_path, mode) {
    if (typeof mode !== "string" || !mode.startsWith("w")) throw new Error("no such file");
    return 3;
  },
  writeSync: (_descriptor, _bytes, _offset, length) => length,
  closeSync: nothing,
  mkdirSync: nothing,
  renameSync: nothing,
  writeFileSync: nothing,
};
const threads = {
  threadId: 0,
  isMainThread: true,
  BroadcastChannel: class {
    unref() {}
  },
  setEnvironmentData: nothing,
  receiveMessageOnPort: nothing,
};
const builtins = { fs, util, worker_threads: threads };
const builtin = (name) => builtins[name.replace(/^node:/, "")];
export const nodeModule = { createRequire: () => builtin };

const globalOf = new vm.Script("globalThis");

/** Gives { context, global, printed, complaints, exit }. */
export function createRealm() {
  const context = vm.createContext(vm.constants?.DONT_CONTEXTIFY);
  const global = globalOf.runInContext(context);
  const printed = [];
  const complaints = [];
  const process = {
    release: { name: "node" },
    versions: {},
    env: {},
    pid: 1,
    cwd: () => "/",
    on: nothing,
    emit: nothing,
    getBuiltinModule: builtin,
  };
  const given = {
    $262: {
      global,
      createRealm: () => createRealm().global.$262,
      evalScript: (source) => vm.runInContext(source, context),
      detachArrayBuffer: (buffer) => structuredClone(buffer, { transfer: [buffer] }),
    },
    print: (text) => void printed.push(String(text)),
    console: { log: nothing, error: (text) => void complaints.push(String(text)) },
    global,
    process,
    require: builtin,
    Buffer,
  };
  for (const [name, value] of Object.entries(given)) {
    Object.defineProperty(global, name, { value, writable: true, configurable: true });
  }
  return { context, global, printed, complaints, exit: () => process.emit("exit") };
}
