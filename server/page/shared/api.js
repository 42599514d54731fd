// Requests to the server that served the page, and the failures that they end in.

import { make } from "./dom.js";

/**
 * @typedef {object} Place `line` is there only if the server has that file's text.
 * @property {string} [file]
 * @property {number} [offset] in bytes
 * @property {number} [line]
 * @property {number} [column]
 *
 * @typedef {Place & {code: string, detail: string, hint?: string, stage?: string,
 *   request_offset?: number}} Problem
 */

const PASSING = [
  "unreachable",
  "http-error",
  "unauthorized",
  "shutting-down",
  "too-many-connections",
  "too-many-bytes",
  "queue-full",
  "queue-timeout",
  "stage-changed",
];

export class Failure extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super(problem.detail);
    this.problem = problem;
  }
}

/**
 * Relative to the page, so that a proxy's prefix is kept. Credentials typed into the address
 * are left out: `fetch` refuses them, and the browser has remembered them.
 * @param {string} path
 */
export function address(path) {
  return new URL(path, location.origin + location.pathname).href;
}

/**
 * @param {Error} error
 * @returns {never}
 */
function cutOff(error) {
  if (error.name === "AbortError") throw error;
  throw new Failure({ code: "unreachable", detail: "The server does not answer." });
}

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
export async function request(path, options = {}) {
  const headers = { Accept: "application/json" };
  const response = await fetch(address(path), { headers, ...options }).catch(cutOff);
  if (response.ok) return response;
  const isOurs = response.headers.get("Content-Type")?.startsWith("application/problem+json");
  const detail = `The server answered ${response.status} ${response.statusText}.`;
  throw new Failure(isOurs ? await response.json() : { code: "http-error", detail });
}

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
export async function requestJson(path, options) {
  return JSON.parse(await (await request(path, options)).text().catch(cutOff));
}

/** @param {Response} response */
export async function bytesIn(response) {
  return new Uint8Array(await response.arrayBuffer().catch(cutOff));
}

/**
 * @param {unknown} error
 * @returns {Problem}
 */
export function problemOf(error) {
  return error instanceof Failure ? error.problem : { code: "page-error", detail: String(error) };
}

/**
 * Whether the problem is with the server or the way to it, so that asking again may help.
 * @param {Problem} problem
 */
export function isPassing({ code }) {
  return PASSING.includes(code);
}

/** @param {Place} place */
export function placeLabel({ file, offset, line, column }) {
  if (line) return `${file}:${line}:${column}`;
  return offset === undefined ? "" : `${file}@${offset}`;
}

/**
 * @param {Problem} problem
 * @param {import("./dom.js").Child} [place] shown before the code
 */
export function problemBox(problem, place) {
  const origin = problem.stage ? `${problem.code} in ${problem.stage}` : problem.code;
  return make(
    "div",
    "problem",
    make("p", "problem-origin", place, origin),
    make("p", "problem-detail", problem.detail),
    problem.hint && make("pre", "problem-hint", problem.hint),
  );
}
