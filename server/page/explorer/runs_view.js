// The Runs view: the compiles that hopc and other clients sent recently.

import { requestJson } from "../shared/api.js";
import { button, byId, fill, make, update } from "../shared/dom.js";
import { duration, size } from "../shared/format.js";

/** @typedef {import("./trial.js").Run} Run */

const REFRESH_MILLISECONDS = 3000;

export class RunsView {
  #host = byId("runs");
  /** @type {Map<string, HTMLElement>} by id */
  #rows = new Map();
  #isAllowed;
  #open;

  /**
   * @param {boolean} isAllowed
   * @param {(id: string) => void} open
   */
  constructor(isAllowed, open) {
    this.#isAllowed = isAllowed;
    this.#open = open;
    byId("runs-refused").hidden = isAllowed;
    const refresh = async () => {
      // A server that is restarting is asked again at the next turn.
      if (!document.hidden && this.#host.closest("[hidden]") === null)
        await this.show().catch(() => {});
      setTimeout(refresh, REFRESH_MILLISECONDS);
    };
    setTimeout(refresh, REFRESH_MILLISECONDS);
  }

  async show() {
    if (!this.#isAllowed) return;
    /** @type {{runs: Run[]}} */
    const { runs } = await requestJson("runs");
    const rows = new Map(runs.map((run) => [run.id, this.#rows.get(run.id) ?? this.#drawRun(run)]));
    update(byId("runs-body"), [...rows.values()]);
    this.#rows = rows;
    byId("runs-table").hidden = runs.length === 0;
    byId("runs-none").hidden = runs.length > 0;
  }

  /** @param {Run} run */
  #drawRun(run) {
    const time = new Date(run.time);
    const outcome = run.error
      ? make("span", "badge bad", run.error.code)
      : make("span", "badge good", "ok");
    return fill(make("tr"), [
      make("td", { className: "quiet", title: time.toLocaleString() }, time.toLocaleTimeString()),
      make(
        "td",
        "name",
        button(run.file || "(no name)", () => this.#open(run.id), "link"),
      ),
      make("td", "name", make("code", "", run.pipeline)),
      make("td", "", outcome),
      make("td", "quiet extra", run.dialect),
      make("td", "quiet extra figure", size(run.request_bytes)),
      make("td", "quiet extra figure", duration(run.milliseconds)),
    ]);
  }
}
