// Observe's search: the distinct calls that match a query, or the functions that were called.

import { problemBox, problemOf } from "../shared/api.js";
import { drawEquation } from "./call_tree.js";
import { button, byId, fill, make } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { askJson } from "./trace_api.js";

/**
 * @typedef {object} Observation
 * @property {{name: string, query: string, calls: number, trusted: boolean}[]} [functions]
 * @property {(import("./call_tree.js").Call & {count?: number, resembles?: number})[]} [calls]
 * @property {boolean} [more]
 */

const PAUSE_MILLISECONDS = 300;

export class ObservePanel {
  #query = byId("query", HTMLInputElement);
  #found = byId("found");
  #listing = byId("list-functions");
  #outermost = byId("outermost");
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
    this.#outermost.addEventListener("click", () => {
      this.#outermost.ariaPressed = String(this.#outermost.ariaPressed !== "true");
      this.#search(this.#listing.ariaPressed === "true");
    });
    this.#listing.addEventListener("click", () => {
      this.#query.value = "";
      this.#search(this.#listing.ariaPressed !== "true");
    });
  }

  async #search(listsFunctions = false) {
    const turn = ++this.#turn;
    const query = this.#query.value.trim();
    this.#listing.ariaPressed = String(listsFunctions);
    const outermost = Number(this.#outermost.ariaPressed === "true");
    const rows =
      query || listsFunctions
        ? await askJson("observe", { query, outermost }).then(
            (observation) => this.#draw(observation),
            (error) => [problemBox(problemOf(error))],
          )
        : [];
    if (turn === this.#turn) fill(this.#found, rows).hidden = rows.length === 0;
  }

  /** @param {Observation} observation */
  #draw({ functions, calls = [], more }) {
    const rows =
      functions?.map(({ name, query, calls: count, trusted }) => {
        const search = () => {
          this.#query.value = query;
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
        const likeness =
          call.resembles !== undefined && make("span", "quiet", "not recorded whole");
        return fill(
          button("", () => this.#showCall(call.id)),
          [drawEquation(call), times, likeness],
        );
      });
    if (rows.length === 0) return [make("p", "quiet", "No call matches.")];
    return [
      ...rows,
      more && make("p", "quiet", "There are more: a narrower query will find them."),
    ];
  }
}
