// `--inspect`: waits for a debugger, and stops it at the first line of the stage's function.
"use strict";

const STAGE = "hopstage.stage";

/** Node prints the address. @param {number} port */
function awaitDebugger(port) {
  const inspector = require("node:inspector");
  inspector.open(port, "127.0.0.1");
  // Another stage of the pipeline may have the port.
  if (!inspector.url()) inspector.open(0, "127.0.0.1");
  inspector.waitForDebugger();
}

/** @param {Function} stage */
function breakIn(stage) {
  /** @type {any} */
  const session = new (require("node:inspector").Session)();
  session.connect();
  session.post("Debugger.enable");
  Object.assign(globalThis, { [Symbol.for(STAGE)]: stage });
  const expression = `globalThis[Symbol.for("${STAGE}")]`;
  session.post(
    "Runtime.evaluate",
    { expression },
    (/** @type {any} */ _, /** @type {any} */ found) =>
      session.post("Debugger.setBreakpointOnFunctionCall", { objectId: found.result.objectId }),
  );
}

module.exports = { awaitDebugger, breakIn };
