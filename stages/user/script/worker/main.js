// A worker's life: load the script once, then run it for each job. hopstage ends a worker whose
// job fails.
"use strict";
const { AsyncLocalStorage } = require("node:async_hooks");
const { writeSync } = require("node:fs");
const { Socket } = require("node:net");
const { Writable } = require("node:stream");
const { defineClasses } = require("./classes.js");
const { acceptResult, contextFor, hopc } = require("./context.js");
const { failureOf } = require("./failure.js");
const { Changes, Graph } = require("./graph.js");
const { Heap } = require("./heap.js");
const { Loader } = require("./loader.js");

/**
 * @typedef {object} Setup
 * @property {string} script
 * @property {Record<string, string>} sources
 * @property {import("./cell.js").ClassSetup[]} classes
 * @property {string[]} classNames of every release
 */

const DOORBELL = 3;
const LINGER_MILLISECONDS = 500;

/** The request that has begun, even if the script is still loading. @type {Graph | undefined} */
let serving;
let jobCount = 0;
/** The job that started the running code. @type {AsyncLocalStorage<number>} */
const startedBy = new AsyncLocalStorage();

// Printed text goes down the channel at once: it keeps its order among the other messages, and is
// there for the error if the script then hangs.
function captureOutput() {
  for (const name of ["stdout", "stderr"]) {
    const stream = new Writable({
      write(bytes, _encoding, done) {
        // What an earlier request left running must not print into this one's reply.
        if ((startedBy.getStore() ?? jobCount) === jobCount) serving?.print(bytes);
        done();
      },
    });
    Object.assign(stream, { fd: name === "stdout" ? 1 : 2 });
    Object.defineProperty(process, name, { value: stream });
  }
}

/** @param {unknown} thrown */
function fail(thrown) {
  const failure = failureOf(thrown);
  if (serving) serving.abandon(failure);
  else writeSync(2, `${failure[2] || failure[1]}\n`);
  process.exit(1);
}

/** @param {Setup} setup @param {(url: string) => Promise<any>} importModule */
function serve(setup, importModule) {
  process.title = `hopstage ${setup.script}`;
  process.argv[1] = setup.script;
  process.execArgv = []; // or the script's own children would run our bootstrap
  Error.stackTraceLimit = 20;
  captureOutput();
  process.on("uncaughtException", fail);
  process.on("unhandledRejection", fail);
  process.on("beforeExit", () => {
    if (serving) fail(new Error("the stage's promise can never settle: nothing is under way"));
  });

  const table = { ...defineClasses(setup.classes), classNames: new Set(setup.classNames) };
  const heap = new Heap();
  const doorbell = new Socket({ fd: DOORBELL, readable: true, writable: false });
  /** @type {Loader | undefined} */
  let loader;
  /** @type {Function | undefined} */
  let stage;

  async function runJob() {
    const graph = (serving = new Graph(heap, table));
    doorbell.unref();
    const builtIn = { hopc, [hopc.ast]: table.constructors };
    loader ??= new Loader(setup.script, builtIn, setup.sources["hooks.mjs"]);
    stage ??= await loader.load(importModule);
    Graph.current = graph;
    const context = contextFor(graph);
    const result = await stage?.(context);
    acceptResult(graph, result ?? context.ast);
    // A promise that was rejected and forgotten is noticed before this.
    await new Promise(setImmediate);
    for (const file of loader.newFiles()) graph.tell("loaded", file);
    graph.tell("done");
    graph.send(Changes.ALL);
    serving = Graph.current = undefined;
    doorbell.ref();
  }
  doorbell.on("data", () => startedBy.run(++jobCount, runJob).catch(fail));
  doorbell.on("close", () => setTimeout(process.exit, LINGER_MILLISECONDS).unref());
}

module.exports = { serve };
