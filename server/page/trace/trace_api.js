// Requests about the trace that the page loaded. Once the file holds another run, the server refuses
// them, as the same numbers would stand for other calls.

import { request, requestJson } from "../shared/api.js";

/**
 * @typedef {import("./call_tree.js").Call} Call
 * @typedef {{call: Call, position?: import("./call_tree.js").Position}} Frame
 *
 * @typedef {object} Summary
 * @property {string} file
 * @property {string} edition tells this run's file from another's
 * @property {boolean} isGone whether the file has been removed since
 * @property {number} calls
 * @property {number} page how many children come at a time
 * @property {string[]} notices
 * @property {{file: string}[]} modules
 * @property {{reason: string, error?: string, frames: Frame[]}} stack
 * @property {{reason: string, unfinished?: Call[], loop?: Frame & {turns: number},
 *   cycle?: {turns: number, frames: Frame[]}}} nonterm
 */

let edition = "";

/** @returns {Promise<Summary>} */
export async function loadSummary() {
  const summary = await requestJson("summary");
  edition = summary.edition;
  return summary;
}

/**
 * @param {string} route
 * @param {Record<string, string | number>} parameters
 * @param {RequestInit} [options]
 */
export function ask(route, parameters, options) {
  const pairs = Object.entries({ ...parameters, edition });
  const query = pairs.map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&");
  return request(`${route}?${query}`, options);
}

/** @param {Parameters<typeof ask>} asked */
export async function askJson(...asked) {
  return (await ask(...asked)).json();
}
