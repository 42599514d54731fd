// The Match view: what a pattern finds in the program, and what a fix would make of it.

import { button, byId, fill, make } from "../shared/dom.js";
import { batched } from "./batched.js";
import { countsOf, drawDiff, hunksByStage } from "./diff.js";
import { pipelineOf } from "./pipeline_text.js";

/**
 * @typedef {{pattern: string, fix: string, removes: boolean, unsafe: boolean}} Rule
 * @typedef {{offset: number, line?: number, column?: number}} Point
 * @typedef {{message: string, begin?: Point, end?: Point, fixed?: true, not_fixed?: string}} Match
 */

// Each mark costs the editor a search for its line.
const MOST_MARKED = 1000;
const HINT =
  "A pattern is JavaScript in which $A stands for any one thing, and $$$REST for any number of them.";

/** @param {Match} match */
function placeOf({ begin, end }) {
  return { offset: begin?.offset, end: end?.offset };
}

export class MatchView {
  #pattern = byId("pattern", HTMLTextAreaElement);
  #fix = byId("fix", HTMLTextAreaElement);
  #removes = byId("removes", HTMLInputElement);
  #unsafe = byId("unsafe", HTMLInputElement);
  /** @type {Match[]} */
  #matches = [];
  #isOpen = false;
  #source;

  /**
   * @param {import("./source_pane.js").SourcePane} source
   * @param {(rule: Rule) => void} onChange
   */
  constructor(source, onChange) {
    this.#source = source;
    byId("rule").addEventListener("input", () => {
      this.#fix.disabled = this.#removes.checked;
      onChange({
        pattern: this.#pattern.value,
        fix: this.#fix.value,
        removes: this.#removes.checked,
        unsafe: this.#unsafe.checked,
      });
    });
  }

  /** @param {Rule | undefined} rule */
  set rule(rule) {
    this.#pattern.value = rule?.pattern ?? "";
    this.#fix.value = rule?.fix ?? "";
    this.#fix.disabled = this.#removes.checked = rule?.removes ?? false;
    this.#unsafe.checked = rule?.unsafe ?? false;
  }

  /** @param {boolean} isOpen the source has its marks only while it is */
  set isOpen(isOpen) {
    this.#isOpen = isOpen;
    this.#mark();
  }

  outdate() {
    this.#matches = [];
    this.#mark();
  }

  /**
   * @param {import("./trial.js").Trial} trial
   * @param {boolean} _isEdit
   * @param {AbortSignal} signal
   */
  async show(trial, _isEdit, signal) {
    if (!this.#pattern.value.trim()) return void fill(byId("matches"), [make("p", "empty", HINT)]);
    const options = this.#options();
    const pipeline = pipelineOf([{ name: "match", options }]);
    /** @param {string} emit */
    const ask = (emit) => trial.aside(trial.input, pipeline, signal, emit);
    const [found, changes] = await Promise.all([
      ask("findings"),
      options.has("fix") && ask("changes"),
    ]);
    signal.throwIfAborted();
    const matches = (this.#matches = /** @type {Match[]} */ (JSON.parse(found).findings));
    const hunks = changes === false ? undefined : (hunksByStage(changes).get("match") ?? []);
    const count = `${matches.length.toLocaleString("en")} match${matches.length === 1 ? "" : "es"}`;
    fill(byId("matches"), [
      make(
        "section",
        "card",
        make("header", "", make("b", "", count)),
        matches[0] && batched("messages", matches, 10, (match) => this.#drawMatch(match)),
      ),
      hunks &&
        matches[0] &&
        make(
          "section",
          "card",
          make("header", "", make("b", "", "With the fix"), ...countsOf(hunks)),
          drawDiff(hunks),
        ),
    ]);
    this.#mark();
  }

  #options() {
    const options = new Map([["pattern", this.#pattern.value]]);
    // To the stage, an empty fix is a removal; here it is one that has yet to be typed.
    if (this.#removes.checked) options.set("fix", "");
    else if (this.#fix.value.trim()) options.set("fix", this.#fix.value);
    if (this.#unsafe.checked) options.set("unsafe", "true");
    return options;
  }

  #mark() {
    const matches = this.#isOpen ? this.#matches.slice(0, MOST_MARKED) : [];
    this.#source.mark("matches", "site", matches.filter(({ begin }) => begin?.line).map(placeOf));
  }

  /** @param {Match} match */
  #drawMatch(match) {
    const { begin, message, fixed, not_fixed: reason } = match;
    const jump = () => this.#source.showPlace(placeOf(match));
    return make(
      "p",
      "",
      begin?.line
        ? button(`${begin.line}:${begin.column}`, jump, "link")
        : begin && make("span", "quiet", `@${begin.offset}`),
      make("span", "", message),
      fixed ? make("span", "badge good", "fixed") : reason && make("span", "badge bad", reason),
    );
  }
}
