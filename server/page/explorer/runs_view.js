// The Runs view: the compiles that hopc and other clients sent recently.

import { problemBox, problemOf, requestJson } from "../shared/api.js";
import { byId, fill, make, update } from "../shared/dom.js";
import { duration, size } from "../shared/format.js";
import { linkTo } from "./address.js";

/** @typedef {import("./trial.js").Run} Run */

export class RunsView {
  /** @type {Map<string, HTMLElement>} by id */
  #rows = new Map();
  /** @type {Promise<void> | undefined} */
  #refreshing;
  #open;

  /** @param {(program: string) => void} open */
  constructor(open) {
    this.#open = open;
  }

  /** @param {import("./server_watch.js").Server} server */
  async refresh({ lists_runs: isAllowed }) {
    byId("runs-refused").hidden = isAllowed;
    if (!isAllowed) byId("runs-table").hidden = byId("runs-none").hidden = true;
    else await (this.#refreshing ??= this.#fetch().finally(() => (this.#refreshing = undefined)));
  }

  async #fetch() {
    /** @type {{runs?: Run[], error?: unknown}} */
    const { runs, error } = await requestJson("runs").catch((error) => ({ error }));
    byId("runs-panel").dataset.state = runs ? "current" : "stale";
    fill(byId("runs-notice"), [!runs && problemBox(problemOf(error))]);
    if (!runs) return;
    const rows = new Map(runs.map((run) => [run.id, this.#rows.get(run.id) ?? this.#drawRun(run)]));
    update(byId("runs-body"), [...rows.values()]);
    this.#rows = rows;
    byId("runs-table").hidden = runs.length === 0;
    byId("runs-none").hidden = runs.length > 0;
  }

  /** @param {Run} run */
  #drawRun(run) {
    const time = new Date(run.time);
    const program = `run/${run.id}`;
    const outcome = run.error
      ? make("span", "badge bad", run.error.code)
      : make("span", "badge good", "ok");
    /** @param {MouseEvent} event */
    const onclick = (event) => {
      // With a key held, the link opens elsewhere.
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.#open(program);
    };
    const link = make("a", { href: linkTo({ view: "effect", program }) }, run.file || "(no name)");
    return fill(make("tr", { onclick }), [
      make("td", { className: "quiet", title: time.toLocaleString() }, time.toLocaleTimeString()),
      make("td", "name", link),
      make("td", "name", make("code", "", run.pipeline)),
      make("td", "", outcome),
      make("td", "quiet extra", run.dialect),
      make("td", "quiet extra figure", size(run.request_bytes)),
      make("td", "quiet extra figure", duration(run.milliseconds)),
    ]);
  }
}
