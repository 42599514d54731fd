// A worker's life: load the script once, then run it for each job. hopstage ends a worker whose
// job fails.
"use strict";
const { writeSync } = require("node:fs");
const { Socket } = require("node:net");
const { Writable } = require("node:stream");
const { Classes } = require("./classes.js");
const { acceptResult, contextFor, modulesWith } = require("./context.js");
const { awaitDebugger, breakIn } = require("./debugger.js");
const { failureOf } = require("./failure.js");
const { Graph } = require("./graph.js");
const { Changes, Heap } = require("./heap.js");
const leftovers = require("./leftovers.js");
const { Loader } = require("./loader.js");
const { checkOwnProperties } = require("./slips.js");
const { sendPlain } = require("./values.js");

/**
 * @typedef {object} Setup
 * @property {string} script
 * @property {Record<string, string>} sources
 * @property {string[]} classNames of every release and tree
 * @property {number} [debuggerPort]
 */

const DOORBELL = 3;
const LINGER_MILLISECONDS = 500;

/**
 * The request that has begun, or the loading of the script.
 * @type {Pick<Graph, "print" | "abandon"> | undefined}
 */
let serving;
/** Set once an earlier request's work has gone wrong here. */
let isSpoilt = false;

// Printed text goes down the channel at once: it keeps its order among the other messages, and is
// there for the error if the script then hangs.
function captureOutput() {
  for (const name of ["stdout", "stderr"]) {
    const stream = new Writable({
      write(bytes, _encoding, done) {
        // What an earlier request left running must not print into this one's reply.
        if (leftovers.mayPrint()) serving?.print(bytes);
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

/** What one request left behind must not fail another. @param {unknown} thrown */
function failOwner(thrown) {
  if (serving && leftovers.isLeftOver()) isSpoilt = true;
  else fail(thrown);
}

function containLeftovers() {
  const { exit } = process;
  const enqueue = queueMicrotask;
  process.exit = (status) => {
    if (serving && leftovers.isLeftOver()) throw new Error("the request has ended");
    return exit(status);
  };
  // Node forgets who queued one before it reports what that threw, but not for a promise.
  globalThis.queueMicrotask = (task) =>
    typeof task === "function" ? void Promise.resolve().then(() => void task()) : enqueue(task);
}

function checkExitCode() {
  if (!Number(process.exitCode)) return;
  throw new Error(`the stage set process.exitCode to ${process.exitCode}`);
}

/** @param {Setup} setup @param {(url: string) => Promise<any>} importModule */
function serve(setup, importModule) {
  process.title = `hopstage ${setup.script}`;
  process.argv[1] = setup.script;
  process.execArgv = []; // or the script's own children would run our bootstrap
  Error.stackTraceLimit = 20;
  captureOutput();
  containLeftovers();
  process.on("uncaughtException", failOwner);
  process.on("unhandledRejection", failOwner);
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
  const builtIn = modulesWith(classes.constructors);
  const loader = new Loader(setup.script, builtIn, setup.sources["hooks.mjs"]);
  if (setup.debuggerPort !== undefined) awaitDebugger(setup.debuggerPort);
  const { stage, tree } = await leftovers.whileLoading(() => loader.load(importModule));
  await leftovers.nextTurn();
  checkExitCode();
  if (setup.debuggerPort !== undefined) breakIn(stage);
  classes.comparisons.findIn(loader.script);
  const loaded = () =>
    loader.newFiles().map((file) => {
      classes.comparisons.findIn(file);
      return ["loaded", file];
    });
  sendPlain(heap, [...loaded(), ["tree", tree], ["done"]]);
  serving = undefined;
  const doorbell = new Socket({ fd: DOORBELL, readable: true, writable: false });

  async function runJob() {
    const graph = (serving = new Graph(heap, classes));
    // Until hopstage has this, it may give the job to another worker.
    writeSync(DOORBELL, "!");
    process.exitCode = undefined;
    doorbell.unref();
    Graph.current = graph;
    const context = contextFor(graph);
    const result = await stage(context);
    acceptResult(graph, result ?? context.ast);
    const leftover = await leftovers.findLeftover();
    checkExitCode();
    graph.send(Changes.ALL);
    checkOwnProperties(graph);
    for (const command of loaded()) graph.tell(...command);
    if (leftover || isSpoilt) graph.tell("leftover", leftover ?? "a callback");
    graph.tell("done");
    graph.send(Changes.NONE);
    serving = Graph.current = undefined;
    doorbell.ref();
  }
  doorbell.on("data", () => leftovers.inNewRequest(runJob).catch(fail));
  doorbell.on("close", () => {
    // Node would wait for the debugger to leave.
    if (setup.debuggerPort !== undefined) require("node:inspector").close();
    setTimeout(() => process.exit(), LINGER_MILLISECONDS).unref();
  });
}

module.exports = { serve };
