// The page of `hopstage trace view`: ties the call tree, the source, observe and detect together.

import { placeLabel, problemBox, problemOf, requestJson } from "../shared/api.js";
import { CallTree } from "./call_tree.js";
import { DetectPanel } from "./detect_panel.js";
import { button, byId, fill, make } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { ObservePanel } from "./observe_panel.js";
import { TraceSource } from "./trace_source.js";

/**
 * @typedef {import("./call_tree.js").Call} Call
 * @typedef {{file: string, calls: number, page: number, notices: string[], modules: {file: string}[]}} Summary
 */

class TracePage {
  #turn = 0;
  #source;
  #tree;
  #detect;

  /** @param {Summary} summary */
  constructor({ file, calls, page, notices, modules }) {
    document.title = `${file} · hopstage`;
    byId("trace-name").textContent = file;
    byId("trace-size").textContent =
      `${counted(calls, "call")} in ${counted(modules.length, "module")}`;
    fill(
      byId("notices"),
      notices.map((notice) => make("p", "note", notice)),
    );
    /** @param {number} id */
    const reveal = (id) => Promise.all([this.#tree.reveal(id), this.#describe(id)]);
    this.#source = new TraceSource(modules);
    this.#tree = new CallTree(page, (call) => this.#describe(call.id));
    this.#detect = new DetectPanel(reveal, (answers) => this.#tree.showAnswers(answers));
    new ObservePanel(reveal);
  }

  /** @param {Summary} summary */
  async start({ calls, modules }) {
    byId("detect").hidden = calls === 0;
    await Promise.all([
      this.#tree.showTop(),
      modules[0] && this.#source.show(undefined, { module: 0 }),
    ]);
    if (calls > 0) await this.#detect.start(0);
  }

  /**
   * Fetches the call again, with its values at greater length than a row has room for.
   * @param {number} id
   */
  async #describe(id) {
    const turn = ++this.#turn;
    /** @type {{call: Call}} */
    const { call } = await requestJson(`path?call=${id}`);
    if (turn !== this.#turn) return;
    /** @param {import("./call_tree.js").Position | undefined} position */
    const link = (position) =>
      position?.line
        ? button(
            placeLabel({ ...position, file: position.file?.split("/").pop() }),
            () => this.#source.show(call, position),
            "link",
          )
        : position && placeLabel(position);
    /** @type {(readonly [string, import("../shared/dom.js").Child])[]} */
    const fields = [
      ["called at", link(call.site)],
      ["defined at", link(call.definition)],
      ["ended at", link(call.returnedAt)],
      ...call.arguments.map(
        (value, index) => /** @type {const} */ ([`argument ${index + 1}`, value]),
      ),
      [call.state === "threw" ? "threw" : "result", call.result],
      ["this", call.this],
      ["printed", call.printed],
      ...Object.entries(call.changes ?? {}).map(
        ([name, value]) => /** @type {const} */ ([`${name} after`, value]),
      ),
    ];
    const rows = fields.map(
      ([name, value]) => value && make("div", "", make("dt", "", name), make("dd", "", value)),
    );
    const facts = make("span", "quiet", ` call ${call.id}${call.trusted ? ", trusted" : ""}`);
    const blame =
      !call.trusted && button("This is wrong: detect from here", () => this.#detect.start(id));
    fill(byId("call-details"), [
      make("header", "", make("h3", "", call.function || "<function>", facts), blame),
      make("dl", "fields", ...rows),
    ]);
    fill(byId("problem"), []);
    await this.#source.show(call);
  }
}

// Any click may need the server, and they all fail alike once it has been stopped.
addEventListener("unhandledrejection", (event) => {
  const problem = problemOf(event.reason);
  fill(byId("problem"), [problemBox(problem)]);
  if (problem.code !== "page-error") event.preventDefault();
});

requestJson("summary").then((summary) => new TracePage(summary).start(summary));
