// Tells whose work the running code is, and whether a request has left any under way.
"use strict";
const { AsyncLocalStorage, createHook } = require("node:async_hooks");

const LOADING = 0;
// A handle that was closed takes a turn of the event loop to go, and may close another.
const MOST_TURNS = 3;

/** The request that started the running code. @type {AsyncLocalStorage<number>} */
const startedBy = new AsyncLocalStorage();
let latest = LOADING;
/** The timers, sockets, processes and such of the latest request, by type. @type {Map<any, string>} */
const started = new Map();

/** A promise that was rejected and forgotten is noticed before this settles. */
const nextTurn = () => new Promise(setImmediate);

/** What the script starts now belongs to no request. @template T @param {() => T} load */
function whileLoading(load) {
  createHook({
    init(_id, type, _trigger, /** @type {any} */ resource) {
      if (type === "PROMISE" || typeof resource.hasRef !== "function") return;
      if (startedBy.getStore()) started.set(resource, type);
    },
  }).enable();
  return startedBy.run(LOADING, load);
}

/** @template T @param {() => T} serve */
const inNewRequest = (serve) => startedBy.run(++latest, serve);

/** True in code that an earlier request started. */
const isLeftOver = () => (startedBy.getStore() || latest) < latest;

/** What the loading left running speaks to the first request only. */
const mayPrint = () => Math.max(startedBy.getStore() ?? latest, 1) >= latest;

/** Even if it would not keep Node running. @param {any} resource */
function isLive(resource) {
  if ("_destroyed" in resource) return !resource._destroyed;
  if (resource.hasRef()) return true;
  resource.ref();
  const live = resource.hasRef();
  resource.unref();
  return live;
}

function workUnderWay() {
  for (const [resource, type] of started) {
    if (isLive(resource)) return type;
  }
  /** @type {string[]} */
  const active = /** @type {any} */ (process).getActiveResourcesInfo();
  return active.find((type) => type.includes("Req"));
}

/** Node's name for something that the latest request has left under way, if there is any. */
async function findLeftover() {
  let found;
  for (let turn = 0; turn < MOST_TURNS; turn++) {
    await nextTurn();
    if (!(found = workUnderWay())) break;
  }
  started.clear();
  return found;
}

module.exports = { findLeftover, inNewRequest, isLeftOver, mayPrint, nextTurn, whileLoading };
