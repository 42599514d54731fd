// The program being tried: its text, where it came from, and what is wrong with it.

import { placeLabel, problemBox } from "../shared/api.js";
import { CodeView } from "../shared/code_view.js";
import { button, byId, fill } from "../shared/dom.js";
import { size } from "../shared/format.js";
import { MOST_SHOWN } from "./result_view.js";
import { SourceText } from "../shared/source_text.js";

/** @typedef {import("./trial.js").Input} Input */

// A request is mostly one line, which a browser lays out slowly.
const MOST_OF_A_REQUEST = 100_000;

/**
 * @param {Input} input
 * @param {number} shown bytes
 */
function noteOn({ body, source, release }, shown) {
  if (!body) return "The server did not keep this request.";
  const whole = (source?.bytes ?? body).length;
  const cut =
    shown < whole ? ` Only its first ${size(shown)} show, so it cannot be edited here.` : "";
  if (release === undefined) return cut && `A file of ${size(whole)}.${cut}`;
  if (!release) return cut && `A request of ${size(whole)}.${cut}`;
  return source
    ? `A request from hopc ${release}. Editing its source makes a draft of it.${cut}`
    : `A request from hopc ${release} with no source: only the bridge sends that.${cut}`;
}

export class SourcePane {
  /** @type {Input | undefined} */
  #input;
  #shown = new SourceText("");

  /** @param {ConstructorParameters<typeof CodeView>[1]} listeners */
  constructor(listeners) {
    this.editor = new CodeView(byId("source"), listeners);
  }

  /** @param {Input} input */
  show(input) {
    const { name, body = new Uint8Array(), source } = (this.#input = input);
    const bytes = source?.bytes ?? body;
    const most = source ? 8 * MOST_SHOWN : MOST_OF_A_REQUEST;
    const isWhole = bytes.length <= most;
    this.#shown = source && isWhole ? source : new SourceText(bytes.subarray(0, most));
    if (this.#shown.text !== this.editor.colours.text) this.editor.show(this.#shown.text);
    this.editor.area.readOnly = !isWhole;
    Object.assign(byId("file-name"), { textContent: name, title: name });
    byId("source-note").textContent = noteOn(input, this.#shown.bytes.length);
  }

  /** @param {import("../shared/api.js").Place} place */
  showPlace({ offset = 0 }) {
    if (!this.#input?.source || this.#shown.text !== this.editor.colours.text) return;
    const from = this.#shown.indexOf(offset);
    this.editor.mark("selection", [
      { kind: "token", from, to: this.editor.colours.tokenAt(from).to },
    ]);
    this.editor.reveal(from);
  }

  /**
   * @param {import("../shared/api.js").Problem | undefined} problem
   * @param {boolean} [scrolls]
   */
  showProblem(problem, scrolls = false) {
    const { editor } = this;
    const showsRequest = !this.#input?.source || this.#input.release === undefined;
    // A place can also be in another module, or in a stage's own script.
    const isHere = this.#input?.source && problem?.file === (this.#input.file ?? this.#input.name);
    const inSource = isHere && problem?.line ? problem.offset : undefined;
    const offset = inSource ?? (showsRequest ? problem?.request_offset : undefined);
    if (!problem || offset === undefined || offset > this.#shown.bytes.length) {
      const byte = problem?.request_offset;
      const place = byte === undefined ? placeLabel(problem ?? {}) : `byte ${byte}`;
      fill(byId("problem"), [problem && problemBox(problem, place && `${place} `)]);
      editor.mark("problem", []);
      return;
    }
    const from = this.#shown.indexOf(offset);
    const jump = () => {
      editor.area.setSelectionRange(from, from);
      editor.area.focus();
      editor.reveal(from);
    };
    fill(byId("problem"), [problemBox(problem, button(editor.label(from), jump, "link"))]);
    editor.mark("problem", [{ kind: "problem", from, to: editor.colours.tokenAt(from).to }]);
    if (scrolls) editor.reveal(from);
  }
}
