// Observe's search: the distinct calls that match a query, or the functions that were called.

import { problemBox, problemOf, requestJson } from "../shared/api.js";
import { drawEquation } from "./call_tree.js";
import { button, byId, fill, make } from "../shared/dom.js";
import { counted } from "../shared/format.js";

/**
 * @typedef {object} Observation
 * @property {{name: string, calls: number, trusted: boolean}[]} [functions]
 * @property {(import("./call_tree.js").Call & {count?: number})[]} [calls]
 * @property {boolean} [more]
 */

const PAUSE_MILLISECONDS = 300;

export class ObservePanel {
  #query = byId("query", HTMLInputElement);
  #found = byId("found");
  #listing = byId("list-functions");
  #turn = 0;
  #showCall;

  /** @param {(id: number) => unknown} showCall */
  constructor(showCall) {
    this.#showCall = showCall;
    this.#query.addEventListener("input", () => {
      const turn = ++this.#turn;
      setTimeout(() => turn === this.#turn && this.#search(), PAUSE_MILLISECONDS);
    });
    this.#query.addEventListener("keydown", ({ key }) => key === "Enter" && this.#search());
    this.#listing.addEventListener("click", () => {
      this.#query.value = "";
      this.#search(this.#listing.ariaPressed !== "true");
    });
  }

  async #search(listsFunctions = false) {
    const turn = ++this.#turn;
    const query = this.#query.value.trim();
    this.#listing.ariaPressed = String(listsFunctions);
    const rows =
      query || listsFunctions
        ? await requestJson(`observe?query=${encodeURIComponent(query)}`).then(
            (observation) => this.#draw(observation),
            (error) => [problemBox(problemOf(error))],
          )
        : [];
    if (turn === this.#turn) fill(this.#found, rows).hidden = rows.length === 0;
  }

  /** @param {Observation} observation */
  #draw({ functions, calls = [], more }) {
    const rows =
      functions?.map(({ name, calls: count, trusted }) => {
        const search = () => {
          this.#query.value = name;
          this.#query.focus();
          this.#search();
        };
        const label = make(
          "code",
          `hopstage ${trusted ? "trusted" : "callee"}`,
          name || "<function>",
        );
        return fill(button("", search), [label, make("span", "quiet", counted(count, "call"))]);
      }) ??
      calls.map((call) => {
        const times =
          (call.count ?? 1) > 1 && make("span", "quiet", counted(call.count ?? 1, "time"));
        return fill(
          button("", () => this.#showCall(call.id)),
          [drawEquation(call), times],
        );
      });
    if (rows.length === 0) return [make("p", "quiet", "No call matches.")];
    return [
      ...rows,
      more && make("p", "quiet", "There are more: a narrower query will find them."),
    ];
  }
}
