// The Try view: what the pipeline answers, in the form that the user picks.

import { CodeView } from "../shared/code_view.js";
import { byId, download, fill, make } from "../shared/dom.js";
import { size } from "../shared/format.js";
import { SourceText } from "../shared/source_text.js";
import { coloursOf } from "./trial.js";

// More than this makes a <textarea> slow.
export const MOST_SHOWN = 1_000_000;

/** @type {Record<string, string | undefined>} */
const EXTENSIONS = { "": "reply", outline: "txt", messages: "txt" };

export class ResultView {
  #code = new CodeView(byId("result"));
  #emit = byId("emit", HTMLSelectElement);

  /**
   * @param {string[]} forms what `emit` takes
   * @param {() => void} onChange
   */
  constructor(forms, onChange) {
    const options = forms.map((form) => make("option", { value: form }, form));
    fill(this.#emit, [...options, make("option", { value: "" }, "the plain reply")]);
    this.#emit.addEventListener("change", onChange);
  }

  /**
   * @param {import("./trial.js").Trial} trial
   * @param {boolean} isEdit
   */
  async show(trial, isEdit) {
    const emit = this.#emit.value;
    const bytes = await trial.bytes(emit);
    trial.signal.throwIfAborted();
    if (emit !== this.#emit.value) return;
    const shown = new SourceText(bytes.subarray(0, MOST_SHOWN));
    const isWhole = bytes.length <= MOST_SHOWN;
    this.#code.show(shown.text, isEdit);
    byId("result-size").textContent =
      (isWhole ? "" : `the first ${size(MOST_SHOWN)} of `) + size(bytes.length);
    byId("save-result").onclick = () => download(bytes, `result.${EXTENSIONS[emit] ?? emit}`);
    if (emit === "js" && isWhole)
      coloursOf(shown, trial.signal).then((colours) => this.#code.colour(colours));
  }
}
