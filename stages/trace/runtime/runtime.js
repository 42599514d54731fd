// The recorder that traced modules share, put together from the other files of this folder.

const { THROW, UNCAUGHT } = require("hopstage:constants");
const { createCalls } = require("./calls.js");
const { createCoroutines } = require("./coroutines.js");
const { createEffects } = require("./effects.js");
const { openTraceFile } = require("./file.js");
const { createFrames } = require("./frames.js");
const { createFunctions } = require("./functions.js");
const { createInspector } = require("./inspect.js");
const { createLikeness } = require("./likeness.js");
const { createLog } = require("./log.js");
const { createOutput } = require("./output.js");
const { createShapes } = require("./shapes.js");
const { createSnapshots } = require("./snapshots.js");
const { createTexts } = require("./texts.js");
const { createValues } = require("./values.js");

/**
 * @typedef {object} TracedModule
 * @property {string} id Tells this module from any other.
 * @property {string} output The trace's name if the environment gives none.
 * @property {number} cap In bytes.
 * @property {boolean} objects Whether it reports its assignments.
 * @property {number[][]} spans As texts.js describes it.
 * @property {boolean} weak Whether it can tell when an object is collected.
 * @typedef {ReturnType<typeof createParts>} Parts
 * @typedef {import("./frames.js").Frame} Frame
 */

/** @param {any} shared @param {any} fs @param {TracedModule} first @param {() => void} release */
function createParts(shared, fs, first, release) {
  const host = shared.global;
  const onNode = Boolean(process.release) && !process.versions.hop;
  const path = process.env.HOPSTAGE_TRACE || first.output;
  const log = createLog(openTraceFile(fs, path, onNode), first.cap);
  const util = onNode && shared.builtin("util");
  const inspector = createInspector(shared.nativeToString, util ? util.types : {});
  const texts = createTexts(inspector);
  const functions = createFunctions(inspector, texts, onNode ? null : createLikeness(inspector, host));
  const values = createValues(log, inspector, functions);
  const snapshots = createSnapshots(log, inspector, values, createShapes(inspector, values, host));
  const stack = createFrames(log, inspector, values, snapshots, functions.MOST_SITES);
  return {
    host: host,
    onNode: onNode,
    log: log,
    texts: texts,
    inspector: inspector,
    functions: functions,
    values: values,
    snapshots: snapshots,
    stack: stack,
    effects: createEffects(inspector, functions, values, snapshots, stack.held, host),
    output: createOutput(log, release),
  };
}

/** @param {any} shared @param {any} fs @param {TracedModule} first */
function createRecorder(shared, fs, first) {
  /** @type {Parts} */
  const parts = createParts(shared, fs, first, function () {
    values.release();
    stack.release();
    calls.release();
  });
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
  recorder.returns = coroutines.returns;
  recorder.threw = coroutines.threw;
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

  /** @param {string[]} description @returns {number} the number of its first definition */
  recorder.add = function (description) {
    /** @type {TracedModule} */
    const traced = parse(description[0]);
    const table = description[1];
    const source = description[2];
    if (parts.functions.baseOf(traced.id) === undefined) {
      const added = parse(table).functions;
      log.module(table, added[0].trusted ? "" : source);
      parts.functions.add(traced.id, added, source, traced.spans);
      const size = parts.functions.sites.length + parts.functions.definitions.length;
      if (size > parts.functions.MOST_SITES) log.abandon();
    }
    if (traced.weak) parts.output.releaseAtOnce();
    if (traced.objects) stack.showsObjects = true;
    else stack.missesWrites = true;
    return /** @type {number} */ (parts.functions.baseOf(traced.id));
  };

  shared.filterFunctionText(parts.texts.original);
  process.on("uncaughtExceptionMonitor", uncaught);
  shared.atExit(log.finish);
  return recorder;
}

/**
 * @param {any} shared @param {any} fs
 * @param {string[]} description a TracedModule as JSON; the table, as docs/trace-format.md
 *   describes it; and the source, with one byte in each character
 */
function traceRuntime(shared, fs, description) {
  if (!fs || typeof process !== "object" || typeof Buffer !== "function") {
    throw new Error(
      "hopstage trace: a traced program writes a file, but this host lacks `fs`, `process` or " +
        "`Buffer`. Run it on Node or Hop, outside any new `vm` context."
    );
  }
  // The name changes with the reports, as modules of two releases can meet in one process.
  if (!shared.stages.trace2) {
    shared.stages.trace2 = createRecorder(shared, fs, JSON.parse(description[0]));
  }
  const recorder = shared.stages.trace2;
  return Object.create(recorder, { base: { value: recorder.add(description) } });
}

module.exports = { traceRuntime };
