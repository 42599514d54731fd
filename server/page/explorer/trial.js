// One program put through one pipeline. Each output is asked for when a view first needs it.

import { Failure, bytesIn, isPassing, problemOf, request, requestJson } from "../shared/api.js";
import { Colours } from "../shared/colours.js";
import { bytesOf } from "./graph.js";
import { stepsOf } from "./pipeline_text.js";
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
 * @property {import("../shared/api.js").Problem} [problem] why nothing can be done with it
 */

/**
 * @param {Pick<Input, "name" | "body" | "problem">} input
 * @param {string} pipeline
 * @param {{emit: string, tree?: string}} output either may be empty, for the server's default
 * @param {AbortSignal} [signal]
 */
async function post({ name, body, problem }, pipeline, output, signal) {
  if (problem) throw new Failure(problem);
  if (!body) {
    const detail = "The server did not keep this request, so it cannot be run again.";
    throw new Failure({ code: "request-not-kept", detail });
  }
  const chosen = Object.entries(output).filter(([, value]) => value);
  const query = [["file", name], ...chosen]
    .map(([key, value]) => `${key}=${encodeURIComponent(value)}`)
    .join("&");
  const options = { method: "POST", body: new Blob([body]), signal };
  const response = await request(`hop/${pipeline}?${query}`, options);
  return { bytes: await bytesIn(response), id: response.headers.get("Hopstage-Run") };
}

/** @param {{bytes: Uint8Array}} reply */
function jsonIn({ bytes }) {
  return JSON.parse(new TextDecoder().decode(bytes));
}

/**
 * Has the server take the source out of a request, which is any body that opens as a JSON object.
 * @param {import("./programs.js").Program} program
 * @param {AbortSignal} signal
 * @returns {Promise<Input>}
 */
export async function inspect({ name, body, problem }, signal) {
  if (!body) return { name, body, source: undefined, problem };
  const opening = new TextDecoder().decode(body.subarray(0, 1000));
  if (!/^\s*\{\s*"[^"]*"\s*:/.test(opening)) return { name, body, source: new SourceText(body) };
  try {
    const form = jsonIn(await post({ name, body }, "identity", { emit: "json" }, signal));
    const source = form.source === undefined ? undefined : new SourceText(bytesOf(form.source));
    return { name, body, source, file: form.file, release: form.release };
  } catch (error) {
    // The compile that follows reports what is wrong with the request itself.
    const passing = [problemOf(error)].find(isPassing);
    return { name, body, source: undefined, release: "", problem: passing };
  }
}

export class Trial {
  /** Whether a request failed for a reason that may pass. */
  wasCutOff = false;
  /** @type {Map<string, ReturnType<typeof post>>} */
  #replies = new Map();
  /** @type {Promise<Run> | undefined} */
  #run;

  /**
   * @param {Input} input
   * @param {string} pipeline
   * @param {import("./server_watch.js").Server} server
   * @param {AbortSignal} signal closes its connections, which also stops the server's work
   * @param {Run} [recorded] what happened when this was first sent
   */
  constructor(input, pipeline, server, signal, recorded) {
    this.input = input;
    this.pipeline = pipeline;
    this.server = server;
    this.signal = signal;
    this.recorded = recorded;
  }

  /** Why the pipeline fails when it answers as it would answer hopc or curl, if it does. */
  async problem() {
    return this.recorded ? this.recorded.error : this.#reply("").then(() => undefined, problemOf);
  }

  /** @returns {Promise<Run>} */
  async run() {
    if (this.recorded) return this.recorded;
    const { id } = await this.#reply("");
    return (this.#run ??= this.watched(requestJson(`runs/${id}`, { signal: this.signal })));
  }

  /** Only a run says what a user's stage reports, so this is undefined if there is none. */
  async reportNames() {
    const names = stepsOf(this.pipeline).map(({ name }) => name);
    const stages = this.server.stages.filter(({ name }) => names.includes(name));
    if (!stages.some((stage) => stage.open_ended))
      return [...new Set(stages.flatMap(({ reports }) => reports))];
    return this.run().then(
      ({ reports }) => {
        // Of the reports with one name, the earlier are numbered, and `emit` gives only the last.
        const all = reports.map(({ name }) => name);
        return all.filter((name) => !all.includes(/^(.*)\.\d+$/.exec(name)?.[1] ?? ""));
      },
      () => undefined,
    );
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

  /**
   * Undefined for text that does not parse.
   * @param {SourceText} source the program, or what became of it
   */
  async coloursOf(source) {
    const input = { name: this.input.file ?? this.input.name, body: source.bytes };
    return this.watched(post(input, "highlight", { emit: "tokens" }, this.signal)).then(
      (reply) => Colours.of(source, jsonIn(reply).tokens),
      () => undefined,
    );
  }

  /**
   * Counts a request as one of this trial's, for `wasCutOff`.
   * @template Answer
   * @param {Promise<Answer>} answer
   */
  watched(answer) {
    answer.catch((error) => (this.wasCutOff ||= isPassing(problemOf(error))));
    return answer;
  }

  /**
   * Puts something else through some pipeline.
   * @param {Pick<Input, "name" | "body">} input
   * @param {string} pipeline
   * @param {AbortSignal} signal
   */
  async aside(input, pipeline, signal, emit = "") {
    const { bytes } = await this.watched(post(input, pipeline, { emit }, signal));
    return new TextDecoder().decode(bytes);
  }

  /** @param {string} emit */
  #reply(emit, tree = "") {
    const key = `${emit} ${tree}`;
    const reply =
      this.#replies.get(key) ??
      this.watched(post(this.input, this.pipeline, { emit, tree }, this.signal));
    this.#replies.set(key, reply);
    return reply;
  }
}
