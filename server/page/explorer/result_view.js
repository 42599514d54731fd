// The Try view: what the pipeline answers, in the form that the user picks.

import { CodeView } from "../shared/code_view.js";
import { byId, download, fill, make } from "../shared/dom.js";
import { size } from "../shared/format.js";
import { SourceText } from "../shared/source_text.js";

// The result is laid out anew after each pause in the typing.
const MOST_SHOWN = 1_000_000;
// A short result would flicker as it lost its colours and got them back.
const MOST_AWAITING_COLOURS = 20_000;

/** @type {Record<string, string | undefined>} */
const EXTENSIONS = { "": "reply", outline: "txt", messages: "txt" };

export class ResultView {
  #code = new CodeView(byId("result"));
  #emit = byId("emit", HTMLSelectElement);
  #button = byId("save-result", HTMLButtonElement);
  /** @type {(() => void) | undefined} absent while the result is not current */
  #save;
  #shownForm = "";

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#emit.addEventListener("change", onChange);
    this.#button.addEventListener("click", () => (this.#save ? this.#save() : this.#wait(true)));
  }

  outdate() {
    this.#save = undefined;
    this.#button.disabled = false;
  }

  /**
   * @param {import("./trial.js").Trial} trial
   * @param {boolean} isEdit
   * @param {AbortSignal} signal
   */
  async show(trial, isEdit, signal) {
    const reports = await trial.reportNames();
    signal.throwIfAborted();
    if (reports || this.#emit.length === 0) this.#offer(trial.server.emit, reports ?? []);
    const emit = this.#emit.value;
    const bytes = await trial.bytes(emit).catch((error) => {
      if (!signal.aborted) {
        this.#wait(false);
        this.#button.disabled = true;
      }
      throw error;
    });
    const shown = new SourceText(bytes.subarray(0, MOST_SHOWN));
    const isWhole = bytes.length <= MOST_SHOWN;
    const isCode = ["js", "formatted"].includes(emit) && isWhole;
    const colours = isCode ? trial.coloursOf(shown) : undefined;
    if (bytes.length <= MOST_AWAITING_COLOURS) await colours;
    signal.throwIfAborted();
    this.#code.show(shown.text, isEdit && emit === this.#shownForm);
    this.#shownForm = emit;
    byId("result-size").textContent =
      (isWhole ? "" : `the first ${size(MOST_SHOWN)} of `) + size(bytes.length);
    this.#save = () => download(bytes, `result.${EXTENSIONS[emit] ?? emit}`);
    if (this.#button.ariaBusy === "true") this.#save();
    this.#wait(false);
    colours?.then((found) => this.#code.colour(found));
  }

  /** @param {boolean} isWaiting whether Save has been pressed for a result that is yet to come */
  #wait(isWaiting) {
    this.#button.ariaBusy = String(isWaiting);
    this.#button.textContent = isWaiting ? "Saving…" : "Save";
  }

  /**
   * @param {string[]} forms
   * @param {string[]} reports
   */
  #offer(forms, reports) {
    const named = reports.filter((name) => !forms.includes(name));
    const values = [...forms, "", ...named];
    if (String([...this.#emit.options].map(({ value }) => value)) === String(values)) return;
    const chosen = this.#emit.selectedOptions[0]?.value;
    /** @param {string} value */
    const option = (value) =>
      make("option", { value, selected: value === chosen }, value || "the plain reply");
    fill(this.#emit, [
      ...[...forms, ""].map(option),
      named.length > 0 && make("optgroup", { label: "Reports" }, ...named.map(option)),
    ]);
  }
}
