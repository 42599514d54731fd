// The recorder that traced modules share, put together from the other files of this folder.

const { RECORDING, THROW, UNCAUGHT } = require("hopstage:constants");
const { createBuiltins } = require("./builtins.js");
const { createCalls } = require("./calls.js");
const { createCoroutines } = require("./coroutines.js");
const { createDisposal } = require("./disposal.js");
const { createFields } = require("./fields.js");
const { openTraceFile } = require("./file.js");
const { createFrames } = require("./frames.js");
const { createFunctions } = require("./functions.js");
const { createInspector } = require("./inspect.js");
const { createIterators } = require("./iterators.js");
const { createLikeness } = require("./likeness.js");
const { createLog } = require("./log.js");
const { createLoops } = require("./loops.js");
const { createOutput } = require("./output.js");
const { createPatterns } = require("./patterns.js");
const { createPromises } = require("./promises.js");
const { createProperties } = require("./properties.js");
const { createShapes } = require("./shapes.js");
const { createSnapshots } = require("./snapshots.js");
const { createTexts } = require("./texts.js");
const { createValues } = require("./values.js");
const { createVariables } = require("./variables.js");

/**
 * @typedef {object} TracedModule
 * @property {string} id Tells this module from any other.
 * @property {string} output The trace's name if the environment gives none.
 * @property {number} cap In bytes.
 * @property {boolean} objects Whether it reports its assignments.
 * @property {boolean} paused Whether the recording starts so.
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
  const properties = createProperties(inspector, functions, host, onNode);
  const values = createValues(log, inspector, functions, properties);
  const fields = createFields(inspector, values);
  const shapes = createShapes(inspector, values, fields, properties, host);
  const snapshots = createSnapshots(log, inspector, values, shapes, properties);
  const stack = createFrames(log, inspector, values, snapshots, functions.MOST_SITES);
  const builtins = createBuiltins(inspector, host);
  return {
    host: host,
    onNode: onNode,
    log: log,
    texts: texts,
    inspector: inspector,
    functions: functions,
    values: values,
    fields: fields,
    snapshots: snapshots,
    stack: stack,
    properties: properties,
    builtins: builtins,
    iterators: createIterators(inspector, functions, builtins, snapshots, onNode),
    promises: createPromises(log, inspector, values, stack, onNode ? shared.builtin : null),
    output: createOutput(log, stack, release),
  };
}

/** @param {any} host @param {(paused: boolean) => void} setPaused */
function offerControls(host, setPaused) {
  const controls = {
    pause: function () {
      setPaused(true);
    },
    resume: function () {
      setPaused(false);
    },
  };
  try {
    Object.defineProperty(host, "hopstageTrace", { value: controls, configurable: true, writable: true });
  } catch (_frozen) {
    // The program finds none, as when it is not traced.
  }
}

/** Gives the function that adds a module. @param {any} shared @param {any} fs @param {TracedModule} first */
function createRecorder(shared, fs, first) {
  /** @type {Parts} */
  const parts = createParts(shared, fs, first, function () {
    values.release();
    stack.release();
    calls.release();
    snapshots.release();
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
  const variables = createVariables(parts);
  const loops = createLoops(log, stack, parts.functions.MOST_SITES);
  const patterns = createPatterns(parts.inspector);
  const disposal = createDisposal(parts.inspector, coroutines);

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
  recorder.awaits = coroutines.awaits;
  recorder.resumes = coroutines.resumes;
  recorder.returns = coroutines.returns;
  recorder.threw = coroutines.threw;
  recorder.wrote = snapshots.wrote;
  recorder.stepped = snapshots.stepped;
  recorder.textIn = snapshots.textIn;
  recorder.appended = values.appended;
  recorder.disposes = disposal.disposes;
  recorder.beforeDisposal = disposal.beforeDisposal;
  recorder.iterates = parts.iterators.iterates;
  recorder.drains = parts.iterators.drains;
  recorder.read = variables.read;
  recorder.writes = variables.writes;
  recorder.assigns = variables.assigns;
  recorder.running = variables.running;
  recorder.turn = loops.turn;
  recorder.elements = patterns.elements;
  recorder.properties = patterns.properties;
  recorder.unknown = values.unknown;

  /** @param {any} object @param {any} key */
  recorder.member = function (object, key) {
    return { object: object, key: key };
  };

  /** @param {any} object @param {number} position @param {Frame} frame */
  recorder.made = function (object, position, frame) {
    if (stack.reach(frame)) values.literal(object, position);
    return object;
  };

  /** @param {any} object @param {any} key @param {any} result of deleting `object[key]` */
  recorder.deleted = function (object, key, result) {
    snapshots.changed(object, key, true);
    return result;
  };

  /** @param {{object: any, key: any}} member @param {any} result of assigning it */
  recorder.wroteMember = function (member, result) {
    snapshots.changed(member.object, member.key);
    return result;
  };

  /** @param {any} object @param {number} field @param {any} value that its private field has now */
  recorder.field = function (object, field, value) {
    const shown = parts.fields.store(object, this.firstField + field, value);
    const known = values.find(object);
    if (known !== undefined && snapshots.isFresh(known)) {
      snapshots.setMember(known, parts.fields.keyOf(this.firstField + field), shown, 0);
    }
    return value;
  };

  /** @param {any} object @param {number} field @param {any} before @param {any} after `++` or `--` */
  recorder.steppedField = function (object, field, before, after) {
    this.field(object, field, after);
    return before;
  };

  /** @param {{object: any, key: any}} member @param {any} result */
  recorder.deletedMember = function (member, result) {
    return this.deleted(member.object, member.key, result);
  };

  /** @param {any} result of an expression whose effects were not followed
   * @param {any} [callee] or a global's name, if all that it does is to call that with literals */
  recorder.opaque = function (result, callee) {
    if (typeof callee === "string") callee = parts.inspector.peek(parts.host, callee);
    if (!calls.changesNothing(callee)) snapshots.forget();
    return result;
  };

  /** For a report that must come after an expression. @param {any} result */
  recorder.first = function (result) {
    return result;
  };

  /** @param {boolean} paused */
  function setPaused(paused) {
    if (stack.paused === paused) return;
    snapshots.forget();
    log.flush();
    log.end = log.put(log.begin(RECORDING), paused ? 0 : 1);
    stack.paused = paused;
    log.flush();
  }

  /** For each module's id, what its reports are made through. @type {Record<string, object>} */
  const modules = Object.create(null);

  /** @param {string[]} description @returns {object} */
  function add(description) {
    /** @type {TracedModule} */
    const traced = parse(description[0]);
    if (traced.weak) parts.output.releaseAtOnce();
    if (traced.objects) stack.showsObjects = true;
    else stack.missesWrites = true;
    if (modules[traced.id] !== undefined) return modules[traced.id];
    const table = parse(description[1]);
    const functions = parts.functions;
    const base = functions.definitions.length;
    log.module(description[1], table.functions[0].trusted ? "" : description[2]);
    functions.add(traced.id, table.functions, description[2], traced.spans);
    const firsts = variables.add(table.variables || [], table.assignments || []);
    const firstLoop = loops.add(table.loops || []);
    if (functions.sites.length + functions.definitions.length + loops.count() > functions.MOST_SITES) log.abandon();
    parts.promises.watch(functions.named);
    // A module numbers these from 0, and the trace through all modules.
    return (modules[traced.id] = Object.create(recorder, {
      base: { value: base },
      firstVariable: { value: firsts.variable },
      firstAssignment: { value: firsts.assignment },
      firstField: { value: parts.fields.add(table.fields || []) },
      firstLoop: { value: firstLoop },
    }));
  }

  offerControls(parts.host, setPaused);
  if (first.paused) setPaused(true);
  shared.filterFunctionText(parts.texts.original);
  process.on("uncaughtExceptionMonitor", uncaught);
  shared.atExit(log.finish);
  return add;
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
  if (!shared.stages.trace4) {
    shared.stages.trace4 = createRecorder(shared, fs, JSON.parse(description[0]));
  }
  return shared.stages.trace4(description);
}

module.exports = { traceRuntime };
