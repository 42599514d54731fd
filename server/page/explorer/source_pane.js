// The program being tried: its text, where it came from, and what is wrong with it.

import { placeLabel, problemBox } from "../shared/api.js";
import { CodeView } from "../shared/code_view.js";
import { button, byId, fill } from "../shared/dom.js";
import { size } from "../shared/format.js";
import { SourceText } from "../shared/source_text.js";

/** @typedef {import("./trial.js").Input} Input */

const MOST_OF_A_SOURCE = 8_000_000;
// A request is mostly one line, which a browser lays out slowly.
const MOST_OF_A_REQUEST = 100_000;

/**
 * @param {Input} input
 * @param {number} shown bytes
 */
function noteOn({ body, source, release, problem }, shown) {
  if (!body) return problem ? "" : "The server did not keep this request.";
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
  /** @type {Input | undefined} absent from `clear` until the next program shows */
  #input;
  #shown = new SourceText("");

  /** @param {ConstructorParameters<typeof CodeView>[1]} listeners */
  constructor(listeners) {
    this.editor = new CodeView(byId("source"), listeners);
  }

  /** Between two programs, keys would go into neither. */
  clear() {
    this.#input = undefined;
    this.editor.show("");
    this.editor.readOnly = true;
    fill(byId("source-note"), []);
    fill(byId("problem"), []);
  }

  /**
   * @param {Input} input
   * @param {import("./trial.js").Run} [run] that it is from
   */
  show(input, run) {
    const { body = new Uint8Array(), source } = input;
    const bytes = source?.bytes ?? body;
    const most = source ? MOST_OF_A_SOURCE : MOST_OF_A_REQUEST;
    const isWhole = bytes.length <= most;
    this.#shown = source && isWhole ? source : new SourceText(bytes.subarray(0, most));
    this.editor.show(this.#shown.text, Boolean(this.#input));
    this.editor.readOnly = !isWhole || !input.body;
    this.#input = input;
    const rerun = run && input.body ? " Results, trees and diffs are from today’s stages." : "";
    byId("source-note").textContent = (noteOn(input, this.#shown.bytes.length) + rerun).trim();
  }

  /** @param {import("./trial.js").Trial} trial */
  async colour(trial) {
    const { editor } = this;
    const { source } = trial.input;
    const isColoured = editor.colours.isExact && editor.shows(editor.colours.text);
    if (source && editor.shows(source.text) && !isColoured)
      editor.colour(await trial.coloursOf(source));
  }

  /**
   * Marks nothing once the text is no longer what the server saw.
   * @param {string} owner whose earlier marks go
   * @param {string} kind
   * @param {{offset?: number, end?: number}[]} places in bytes
   */
  mark(owner, kind, places) {
    const shown = this.#shown;
    const isPlaced = this.#input?.source && this.editor.shows(shown.text);
    const marks = (isPlaced ? places : []).map(({ offset = 0, end }) => ({
      kind,
      from: shown.indexOf(offset),
      to: end === undefined ? undefined : shown.indexOf(end),
    }));
    this.editor.mark(owner, marks);
    return marks;
  }

  /** @param {{offset?: number, end?: number}} place */
  showPlace(place) {
    const [mark] = this.mark("selection", "token", [place]);
    if (mark) this.editor.reveal(mark.from);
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
    const jump = button(editor.label(from), () => editor.focus(from), "link");
    fill(byId("problem"), [problemBox(problem, jump)]);
    editor.mark("problem", [{ kind: "problem", from }]);
    if (scrolls) editor.reveal(from);
  }
}
