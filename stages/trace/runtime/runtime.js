// The recorder that traced modules share, put together from the other files of this folder.
// The stage joins them into one function, leaving out their `require` and `exports` lines.

const { createCalls } = require("./calls.js");
const { createCoroutines } = require("./coroutines.js");
const { createEffects } = require("./effects.js");
const { openTraceFile } = require("./file.js");
const { createFrames } = require("./frames.js");
const { createFunctions } = require("./functions.js");
const { createInspector } = require("./inspect.js");
const { createLog } = require("./log.js");
const { createOutput } = require("./output.js");
const { createShapes } = require("./shapes.js");
const { createSnapshots } = require("./snapshots.js");
const { createValues } = require("./values.js");

/**
 * @typedef {object} TracedModule
 * @property {string} id Tells this module from any other.
 * @property {string} output The trace's name if the environment gives none.
 * @property {number} cap In bytes.
 * @property {boolean} objects Whether it reports its assignments.
 * @property {string} table As docs/trace-format.md describes it.
 * @property {string} spans JSON: for each function, its extent and then its class's.
 * @property {string} source One byte in each character.
 * @typedef {ReturnType<typeof createParts>} Parts
 * @typedef {import("./frames.js").Frame} Frame
 */

/** @param {string} name of one of Node's modules @returns {any} empty on Hop's runtime */
function nodeModule(name) {
  const host = /** @type {any} */ (process);
  if (!host.release || host.release.name !== "node") return {};
  if (host.getBuiltinModule) return host.getBuiltinModule(name);
  if (typeof require === "function") return require(name);
  return name === "util" ? { types: host.binding("util") } : {};
}

/** @param {any} shared @param {any} fs @param {TracedModule} first */
function createParts(shared, fs, first) {
  const path = process.env.HOPSTAGE_TRACE || first.output;
  const log = createLog(openTraceFile(fs, path, nodeModule("worker_threads").threadId), first.cap);
  const inspector = createInspector(shared.nativeToString, nodeModule("util").types || {});
  const functions = createFunctions(inspector);
  const values = createValues(log, inspector, functions);
  const snapshots = createSnapshots(log, inspector, values, createShapes(inspector, values));
  const stack = createFrames(log, values, snapshots, functions.MOST_SITES);
  return {
    log: log,
    inspector: inspector,
    functions: functions,
    values: values,
    snapshots: snapshots,
    stack: stack,
    effects: createEffects(inspector, functions, values, snapshots, stack.held),
    output: createOutput(log),
  };
}

/** @param {any} shared @param {any} fs @param {TracedModule} first */
function createRecorder(shared, fs, first) {
  const THROW = 15;
  const UNCAUGHT = 43;
  const END = 47;
  const parts = createParts(shared, fs, first);
  const log = parts.log;
  const stack = parts.stack;
  const snapshots = parts.snapshots;
  const values = parts.values;
  const parse = JSON.parse;
  const calls = createCalls(parts, function (result, frame) {
    return coroutines.isNewGenerator(result, frame);
  });
  /** @type {ReturnType<typeof createCoroutines>} */
  const coroutines = createCoroutines(parts, calls);
  let turns = 0;

  /** @param {any} error @param {string} origin */
  function uncaught(error, origin) {
    snapshots.forget();
    const thrown = stack.encodeThrown(error);
    // A module's top level has no `catch` of ours, so its frame is still open.
    while (stack.top !== stack.ground && origin !== "unhandledRejection") {
      const top = stack.top;
      if (top.running === 0) stack.settle(top);
      log.end = log.putValue(log.put(log.begin(THROW), calls.raisedAt(top, error)), thrown);
      stack.top = top.below;
    }
    log.end = log.putValue(log.begin(UNCAUGHT), thrown);
    log.flush();
  }

  const recorder = /** @type {any} */ (calls);
  recorder.at = coroutines.at;
  recorder.adopt = coroutines.adopt;
  recorder.start = coroutines.start;
  recorder.yields = coroutines.yields;
  recorder.delegates = coroutines.delegates;
  recorder.pauses = coroutines.pauses;
  recorder.resumes = coroutines.resumes;
  recorder.unknown = values.unknown;

  /** @param {any} object @param {any} key */
  recorder.member = function (object, key) {
    return { object: object, key: key };
  };

  /** @param {any} object @param {number} position @param {Frame} frame */
  recorder.made = function (object, position, frame) {
    if (stack.top !== frame) stack.unwind(frame);
    values.literal(object, position);
    return object;
  };

  /** @param {any} object @param {any} key @param {any} result of assigning `object[key]` */
  recorder.wrote = function (object, key, result) {
    snapshots.wrote(object, key);
    return result;
  };

  /** @param {{object: any, key: any}} member @param {any} result of assigning it */
  recorder.wroteMember = function (member, result) {
    snapshots.wrote(member.object, member.key);
    return result;
  };

  /** @param {any} result of an expression whose effects were not followed */
  recorder.opaque = function (result) {
    snapshots.forget();
    return result;
  };

  // A loop that never ends and makes no call must not keep its last chunk from the disk.
  recorder.turn = function () {
    if ((++turns & 0xfffff) !== 0) return;
    turns = 0;
    log.flush();
  };

  /** @param {TracedModule} traced @returns {number} the number of its first definition */
  recorder.add = function (traced) {
    if (parts.functions.baseOf(traced.id) === undefined) {
      const added = parse(traced.table).functions;
      log.module(traced.table, added[0].trusted ? "" : traced.source);
      parts.functions.add(traced.id, added, traced.source, parse(traced.spans));
      const size = parts.functions.sites.length + parts.functions.definitions.length;
      if (size > parts.functions.MOST_SITES) log.abandon();
    }
    if (traced.objects) stack.showsObjects = true;
    else stack.missesWrites = true;
    return /** @type {number} */ (parts.functions.baseOf(traced.id));
  };

  shared.filterFunctionText(parts.functions.originalText);
  process.on("uncaughtExceptionMonitor", uncaught);
  shared.atExit(function () {
    log.end = log.begin(END);
    log.flush();
  });
  return recorder;
}

/** @param {any} shared @param {any} fs @param {TracedModule} traced */
function traceRuntime(shared, fs, traced) {
  // The name changes with the reports, as modules of two releases can meet in one process.
  if (!shared.stages.trace1) shared.stages.trace1 = createRecorder(shared, fs, traced);
  const recorder = shared.stages.trace1;
  return Object.create(recorder, { base: { value: recorder.add(traced) } });
}

module.exports = { traceRuntime };
