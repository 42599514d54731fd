// Source text in CodeMirror, with the server's colours and with marks. The editor is given no
// grammar: all that it shows about the text, it has been told.

import "./codemirror.js";
import { Colours } from "./colours.js";
import { make } from "./dom.js";

/**
 * @typedef {{kind: string, from: number, to?: number}} Mark with no `to`, on the token at `from`
 * @typedef {import("../../../tests/node_modules/@types/codemirror").LineHandle} Line
 * @typedef {import("../../../tests/node_modules/@types/codemirror").TextMarker<unknown>} Marker
 */

// The editor draws a line whole, in time that grows with the square of its marks.
const MOST_COLOURED_COLUMNS = 1000;

export class CodeView {
  /** Of the text as it was last shown or coloured, which an edit leaves behind. */
  colours = new Colours("");
  /** @type {string | undefined} absent from an edit until someone asks */
  #text;
  /** @type {Map<Line, number>} the lines yet to come into sight, and their starts in `colours` */
  #unpainted = new Map();
  /** @type {WeakSet<Marker>} */
  #paint = new WeakSet();
  /** @type {Map<string, {marks: Mark[], markers: Marker[]}>} by who made them */
  #marks = new Map();
  #editor;

  /**
   * @param {HTMLElement} host holds a <textarea>, which gives the first text and the label
   * @param {{onEdit?: () => void, onCaret?: (index: number) => void}} [listeners]
   */
  constructor(host, { onEdit, onCaret } = {}) {
    const area = /** @type {HTMLTextAreaElement} */ (host.querySelector("textarea"));
    const editor = (this.#editor = window.CodeMirror((frame) => area.replaceWith(frame), {
      value: area.value,
      readOnly: area.readOnly,
      screenReaderLabel: area.ariaLabel ?? "",
      lineNumbers: true,
      dragDrop: false,
      // Tab moves on, so that the keyboard is never trapped here.
      extraKeys: { Tab: false, "Shift-Tab": false },
    }));
    editor.getWrapperElement().classList.add("hopstage");
    new ResizeObserver(() => editor.refresh()).observe(host);
    editor.on("viewportChange", () => this.#paintInSight());
    editor.on("change", (_, { origin }) => {
      if (origin === "setValue") return;
      this.#text = undefined;
      this.#clearMarks();
      onEdit?.();
    });
    editor.on("cursorActivity", () => {
      if (editor.hasFocus()) onCaret?.(this.#caret);
    });
    // A click may leave the caret where it was.
    host.addEventListener("click", () => onCaret?.(this.#caret));
  }

  get #caret() {
    return this.#editor.indexFromPos(this.#editor.getCursor("from"));
  }

  get text() {
    return (this.#text ??= this.#editor.getValue());
  }

  /**
   * Cheap even while a large text is being typed in.
   * @param {string | undefined} text
   */
  shows(text) {
    return text !== undefined && text === this.#text;
  }

  /** @param {boolean} readOnly */
  set readOnly(readOnly) {
    this.#editor.setOption("readOnly", readOnly);
  }

  /**
   * @param {string} text
   * @param {boolean} [inPlace] it is a new version of the text that is showing
   */
  show(text, inPlace = false) {
    if (inPlace && text === this.text) return;
    const editor = this.#editor;
    const { left, top } = editor.getScrollInfo();
    this.#clearMarks();
    this.#unpainted.clear();
    this.colours = new Colours((this.#text = text));
    editor.operation(() => {
      if (!inPlace) return editor.swapDoc(new window.CodeMirror.Doc(text));
      editor.setValue(text);
      editor.scrollTo(left, top);
      if (editor.isReadOnly()) editor.clearHistory();
    });
  }

  /** @param {Colours | undefined} colours ignored if the text has changed since */
  colour(colours) {
    if (!colours || colours === this.colours || !this.shows(colours.text)) return;
    this.colours = colours;
    this.#unpainted.clear();
    let start = 0;
    this.#editor.eachLine((line) => {
      this.#unpainted.set(line, start);
      start += line.text.length + 1;
    });
    this.#paintInSight();
    for (const [owner, { marks }] of this.#marks) this.mark(owner, marks);
  }

  /**
   * @param {string} owner whose earlier marks go
   * @param {Mark[]} marks
   */
  mark(owner, marks) {
    this.#editor.operation(() => {
      for (const marker of this.#marks.get(owner)?.markers ?? []) marker.clear();
      this.#marks.set(owner, { marks, markers: marks.map((mark) => this.#draw(mark)) });
    });
  }

  /**
   * Scrolls there, unless it is in sight.
   * @param {number} index
   */
  reveal(index) {
    const editor = this.#editor;
    const place = editor.posFromIndex(index);
    const { top, clientHeight } = editor.getScrollInfo();
    const below = editor.heightAtLine(place.line, "local") - top;
    const isInSight = below >= 0 && below + editor.defaultTextHeight() <= clientHeight;
    editor.scrollIntoView(place, isInSight ? 0 : clientHeight / 3);
  }

  /** @param {number} index where the caret goes */
  focus(index) {
    this.#editor.focus();
    this.#editor.setCursor(this.#editor.posFromIndex(index));
    this.reveal(index);
  }

  /**
   * As `line:column`, from 1.
   * @param {number} index
   */
  label(index) {
    const { line, ch } = this.#editor.posFromIndex(index);
    return `${line + 1}:${ch + 1}`;
  }

  #clearMarks() {
    for (const owner of this.#marks.keys()) this.mark(owner, []);
  }

  /** @param {Mark} mark */
  #draw({ kind, from, to }) {
    const editor = this.#editor;
    const className = `mark-${kind}`;
    const colours = this.shows(this.colours.text) ? this.colours : new Colours(this.text);
    const span = to === undefined ? colours.tokenAt(from) : { from, to };
    const start = editor.posFromIndex(span.from);
    // The end of a line has no character to sit on.
    if (span.to - span.from <= 1 && start.ch === editor.getLine(start.line).length) {
      return editor.setBookmark(start, { widget: make("span", className, " ") });
    }
    return editor.markText(start, editor.posFromIndex(span.to), { className });
  }

  /** Colours move with an edit, so they stay about right until the server has seen it. */
  #paintInSight() {
    const editor = this.#editor;
    const { from, to } = editor.getViewport();
    editor.operation(() => {
      for (let line = from; line < Math.min(to, editor.lineCount()); line++) {
        const handle = editor.getLineHandle(line);
        const start = this.#unpainted.get(handle);
        if (start === undefined) continue;
        this.#unpainted.delete(handle);
        if (this.colours.text.startsWith(handle.text, start)) this.#paintLine(line, start);
      }
    });
  }

  /**
   * @param {number} line
   * @param {number} start
   */
  #paintLine(line, start) {
    const editor = this.#editor;
    const { length } = editor.getLine(line);
    for (const marker of editor.findMarks({ line, ch: 0 }, { line, ch: length })) {
      if (this.#paint.has(marker)) marker.clear();
    }
    /** @param {number} index */
    const place = (index) => ({ line, ch: Math.max(0, Math.min(length, index - start)) });
    const coloured = { from: start, to: start + Math.min(length, MOST_COLOURED_COLUMNS) };
    for (const { from, to, atoms } of this.colours.within(coloured)) {
      // Punctuation is half of all tokens, and has the colour of plain text.
      if (atoms[0] === "symbol") continue;
      this.#paint.add(editor.markText(place(from), place(to), { className: atoms.join(" ") }));
    }
  }
}
