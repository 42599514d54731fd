// A worker's life: load the script once, then run it for each job. hopstage ends a worker whose
// job fails.
"use strict";
const { AsyncLocalStorage } = require("node:async_hooks");
const { writeSync } = require("node:fs");
const { Socket } = require("node:net");
const { Writable } = require("node:stream");
const { Classes } = require("./classes.js");
const { acceptResult, contextFor, hopc } = require("./context.js");
const { failureOf } = require("./failure.js");
const { Changes, Graph } = require("./graph.js");
const { Heap } = require("./heap.js");
const { Loader } = require("./loader.js");
const { sendPlain } = require("./values.js");

/**
 * @typedef {object} Setup
 * @property {string} script
 * @property {Record<string, string>} sources
 * @property {string[]} classNames of every release and tree
 */

const DOORBELL = 3;
const LINGER_MILLISECONDS = 500;

/**
 * The request that has begun, or the loading of the script.
 * @type {Pick<Graph, "print" | "abandon"> | undefined}
 */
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
        if ((startedBy.getStore() ?? jobCount) >= jobCount) serving?.print(bytes);
        done();
      },
    });
    Object.assign(stream, { fd: name === "stdout" ? 1 : 2 });
    Object.defineProperty(process, name, { value: stream });
  }
}

// A promise that was rejected and forgotten is noticed before this settles.
const forgottenRejections = () => new Promise(setImmediate);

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

  start(setup, importModule).catch(fail);
}

/** @param {Setup} setup @param {(url: string) => Promise<any>} importModule */
async function start(setup, importModule) {
  const heap = new Heap();
  serving = {
    print: (bytes) => sendPlain(heap, [["print", bytes]]),
    abandon: (failure) => sendPlain(heap, [failure]),
  };
  const classes = new Classes(setup.classNames);
  const builtIn = { hopc, [hopc.ast]: classes.constructors };
  const loader = new Loader(setup.script, builtIn, setup.sources["hooks.mjs"]);
  // What the loading leaves running belongs to the first job.
  const { stage, tree } = await startedBy.run(1, () => loader.load(importModule));
  await forgottenRejections();
  const loaded = () => loader.newFiles().map((file) => ["loaded", file]);
  sendPlain(heap, [...loaded(), ["tree", tree], ["done"]]);
  serving = undefined;
  const doorbell = new Socket({ fd: DOORBELL, readable: true, writable: false });

  async function runJob() {
    const graph = (serving = new Graph(heap, classes));
    doorbell.unref();
    Graph.current = graph;
    const context = contextFor(graph);
    const result = await stage(context);
    acceptResult(graph, result ?? context.ast);
    await forgottenRejections();
    for (const command of loaded()) graph.tell(...command);
    graph.tell("done");
    graph.send(Changes.ALL);
    serving = Graph.current = undefined;
    doorbell.ref();
  }
  doorbell.on("data", () => startedBy.run(++jobCount, runJob).catch(fail));
  doorbell.on("close", () => setTimeout(process.exit, LINGER_MILLISECONDS).unref());
}

module.exports = { serve };
