// One program put through one pipeline. Each output is asked for when a view first needs it.

import { Failure, request, requestJson } from "../shared/api.js";
import { Colours } from "../shared/colours.js";
import { bytesOf } from "./graph.js";
import { SourceText } from "../shared/source_text.js";

/**
 * @typedef {import("../shared/api.js").Place & {stage: string, text: string}} Message
 * @typedef {{name: string, stage: string, content_type: string}} Report
 *
 * @typedef {object} Run as `GET /runs/ID` gives it
 * @property {string} id
 * @property {string} time
 * @property {string} pipeline
 * @property {string} file
 * @property {string | null} dialect
 * @property {number} milliseconds
 * @property {number} request_bytes
 * @property {{name: string, milliseconds: number}[]} timings
 * @property {Message[]} messages
 * @property {Report[]} reports
 * @property {import("../shared/api.js").Problem} [error]
 *
 * @typedef {object} Input
 * @property {string} name
 * @property {string} [file] the name of the program inside a request
 * @property {Uint8Array<ArrayBuffer> | undefined} body absent for a run whose request was not kept
 * @property {SourceText | undefined} source the program's text, if it is known
 * @property {string} [release] of hopc, if the body is a request
 */

/**
 * @param {Pick<Input, "name" | "body">} input
 * @param {string} pipeline
 * @param {{emit: string, tree?: string}} output either may be empty, for the server's default
 * @param {AbortSignal} [signal]
 */
async function post({ name, body }, pipeline, output, signal) {
  if (!body) {
    const detail = "The server did not keep this request, so it cannot be run again.";
    throw new Failure({ code: "request-not-kept", detail });
  }
  const chosen = Object.entries(output).filter(([, value]) => value);
  const query = [["file", name], ...chosen]
    .map(([key, value]) => `${key}=${encodeURIComponent(value)}`)
    .join("&");
  return request(`hop/${pipeline}?${query}`, { method: "POST", body: new Blob([body]), signal });
}

/**
 * Has the server say whether a body is a request, and take the source out of it.
 * @param {string} name
 * @param {Uint8Array<ArrayBuffer>} body
 * @returns {Promise<Input>}
 */
export async function inspect(name, body) {
  const opening = new TextDecoder().decode(body.subarray(0, 1000));
  if (/^\s*\{\s*"[^"]*"\s*:/.test(opening)) {
    const form = await post({ name, body }, "identity", { emit: "json" }).then(
      (response) => response.json(),
      () => ({}), // The compile that follows reports what is wrong.
    );
    const source = form.source === undefined ? undefined : new SourceText(bytesOf(form.source));
    return { name, body, source, file: form.file, release: form.release ?? "" };
  }
  return { name, body, source: new SourceText(body) };
}

/**
 * Undefined for text that does not parse.
 * @param {SourceText} source
 * @param {AbortSignal} [signal]
 */
export async function coloursOf(source, signal) {
  try {
    const input = { name: "", body: source.bytes };
    const response = await post(input, "highlight", { emit: "tokens" }, signal);
    return Colours.of(source, (await response.json()).tokens);
  } catch {
    return undefined;
  }
}

export class Trial {
  #controller = new AbortController();
  /** @type {Map<string, Promise<{bytes: Uint8Array<ArrayBuffer>, id: string | null}>>} */
  #replies = new Map();
  /** @type {Promise<Run> | undefined} */
  #run;

  /**
   * @param {Input} input
   * @param {string} pipeline
   * @param {Run} [recorded] what happened when this was first sent
   */
  constructor(input, pipeline, recorded) {
    this.input = input;
    this.pipeline = pipeline;
    this.recorded = recorded;
    this.signal = this.#controller.signal;
  }

  /** Closing its connections also stops the server's work. */
  abandon() {
    this.#controller.abort();
  }

  /** Rejects if the pipeline fails when it answers as it would answer hopc or curl. */
  async succeeds() {
    if (this.recorded?.error) throw new Failure(this.recorded.error);
    if (!this.recorded) await this.#reply("");
  }

  /** @returns {Promise<Run>} */
  async run() {
    await this.succeeds();
    if (this.recorded) return this.recorded;
    const { id } = await this.#reply("");
    return (this.#run ??= requestJson(`runs/${id}`, { signal: this.signal }));
  }

  /**
   * @param {string} emit empty for the reply that needs no `emit`
   * @param {string} [tree]
   */
  async bytes(emit, tree) {
    const isDefault = emit === "js" && this.input.release === undefined;
    return (await this.#reply(isDefault ? "" : emit, tree)).bytes;
  }

  /**
   * @param {string} emit
   * @param {string} [tree]
   */
  async text(emit, tree) {
    return new TextDecoder().decode(await this.bytes(emit, tree));
  }

  /** @param {string} emit */
  #reply(emit, tree = "") {
    const key = `${emit} ${tree}`;
    let reply = this.#replies.get(key);
    const output = { emit, tree };
    reply ??= post(this.input, this.pipeline, output, this.signal).then(async (response) => ({
      bytes: new Uint8Array(await response.arrayBuffer()),
      id: response.headers.get("Hopstage-Run"),
    }));
    this.#replies.set(key, reply);
    return reply;
  }
}
