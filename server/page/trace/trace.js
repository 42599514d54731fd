// The page of `hopstage trace view`: ties the call tree, the source, observe and detect together.

import { problemBox, problemOf } from "../shared/api.js";
import { showDetails } from "./call_details.js";
import { CallTree } from "./call_tree.js";
import { DetectPanel } from "./detect_panel.js";
import { byId, fill, make } from "../shared/dom.js";
import { showEnding } from "./ending.js";
import { counted } from "../shared/format.js";
import { ObservePanel } from "./observe_panel.js";
import { askJson, loadSummary } from "./trace_api.js";
import { TraceSource } from "./trace_source.js";

/** @typedef {import("./trace_api.js").Summary} Summary */

const EDITION_KEY = `edition ${location.pathname}`;

/** @param {Summary} summary */
function showHeading({ file, calls, notices, modules, edition, isGone }) {
  document.title = `${file} · hopstage`;
  byId("trace-name").textContent = file;
  byId("trace-size").textContent =
    `${counted(calls, "call")} in ${counted(modules.length, "module")}`;
  const isNew = (sessionStorage.getItem(EDITION_KEY) ?? edition) !== edition;
  sessionStorage.setItem(EDITION_KEY, edition);
  const all = [
    isNew && "The program has run again, and this is the new trace.",
    isGone && "The file is gone. This is the trace that it last held.",
    ...notices,
  ];
  fill(
    byId("notices"),
    all.map((notice) => notice && make("p", "note", notice)),
  );
}

class TracePage {
  #turn = 0;
  #source;
  #tree;
  #detect;

  /** @param {number} id */
  #reveal = (id) => Promise.all([this.#tree.reveal(id), this.#describe(id)]);

  /** @param {Summary} summary */
  constructor({ page, modules, edition, stack }) {
    this.#source = new TraceSource(modules);
    this.#tree = new CallTree(page, stack.reason === "error", (call) => this.#describe(call.id));
    this.#detect = new DetectPanel(edition, this.#reveal, (answers) =>
      this.#tree.showAnswers(answers),
    );
    new ObservePanel(this.#reveal);
  }

  /** @param {Summary} summary */
  async start(summary) {
    showHeading(summary);
    const culprit = showEnding(summary, this.#reveal);
    byId("detect").hidden = summary.calls === 0;
    await Promise.all([
      this.#tree.showTop(),
      summary.modules[0] && this.#source.show(undefined, { module: 0 }),
    ]);
    if (summary.calls > 0) await this.#detect.resume(culprit);
  }

  /** @param {number} id */
  async #describe(id) {
    const turn = ++this.#turn;
    const shown = await askJson("call", { call: id });
    if (turn !== this.#turn) return;
    showDetails(
      shown,
      (position) => this.#source.show(shown.call, position),
      () => this.#detect.start(id),
    );
    fill(byId("problem"), []);
    await this.#source.show(shown.call);
  }
}

// Any click may need the server, and they all fail alike once it has been stopped.
addEventListener("unhandledrejection", (event) => {
  const problem = problemOf(event.reason);
  fill(byId("problem"), [problemBox(problem)]);
  if (problem.code !== "page-error") event.preventDefault();
});

loadSummary().then((summary) => new TracePage(summary).start(summary));
