// Source text with colours, line numbers and marks. A transparent <textarea> does the editing,
// selecting and scrolling; only the lines in sight are drawn, behind it.

import { Colours } from "./colours.js";
import { fill, make } from "./dom.js";
import { lastUpTo } from "./source_text.js";

/** @typedef {import("./colours.js").Span & {kind: string, note?: string}} Mark */

// The same as in code_view.css.
const LINE_HEIGHT = 20;
const PADDING = 10;
// A minified file is one line, of which only the start gets colours.
const COLOURED_COLUMNS = 1000;

export class CodeView {
  colours = new Colours("");
  /** @type {Map<string, Mark[]>} by who made them */
  #marks = new Map();
  #starts = [0];
  #lines = make("div", "code-lines hopstage");
  #gutter = make("div", "code-gutter");
  #host;

  /**
   * @param {HTMLElement} host holds a <textarea>
   * @param {{onEdit?: (text: string) => void, onCaret?: (index: number) => void}} [listeners]
   */
  constructor(host, { onEdit, onCaret } = {}) {
    this.#host = host;
    const area = /** @type {HTMLTextAreaElement} */ (host.querySelector("textarea"));
    this.area = Object.assign(area, { wrap: "off", spellcheck: false, autocapitalize: "off" });
    this.#lines.ariaHidden = this.#gutter.ariaHidden = "true";
    host.append(this.#lines, this.#gutter);

    area.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(host);
    area.addEventListener("input", () => {
      this.#take(this.colours.after(area.value));
      onEdit?.(this.colours.text);
    });
    area.addEventListener("click", () => onCaret?.(area.selectionStart));
    area.addEventListener("keyup", ({ key }) => {
      if (/^(Arrow|Page|Home|End)/.test(key)) onCaret?.(area.selectionStart);
    });
  }

  /**
   * @param {string} text
   * @param {boolean} [inPlace] it is a new version of the text that is showing
   */
  show(text, inPlace = false) {
    const { area } = this;
    const [left, top] = inPlace ? [area.scrollLeft, area.scrollTop] : [0, 0];
    area.value = text;
    area.setSelectionRange(0, 0);
    area.scrollTo(left, top);
    this.#take(inPlace ? this.colours.after(text) : new Colours(text));
  }

  /** @param {Colours | undefined} colours ignored if the text has changed since */
  colour(colours) {
    if (colours?.text !== this.colours.text) return;
    this.colours = colours;
    this.#draw();
  }

  /**
   * @param {string} owner whose earlier marks go
   * @param {Mark[]} marks
   */
  mark(owner, marks) {
    this.#marks.set(owner, marks);
    this.#draw();
  }

  /**
   * Scrolls there, unless it is in sight.
   * @param {number} index
   */
  reveal(index) {
    const { area } = this;
    const line = lastUpTo(this.#starts, index);
    const top = PADDING + line * LINE_HEIGHT;
    if (top < area.scrollTop || top + LINE_HEIGHT > area.scrollTop + area.clientHeight) {
      area.scrollTop = top - area.clientHeight / 3;
    }
    const probe = make("span", "", this.colours.text.slice(this.#starts[line], index));
    this.#lines.append(probe);
    const left = probe.offsetWidth;
    const room = area.clientWidth - 40;
    if (left < area.scrollLeft || left > area.scrollLeft + room) {
      area.scrollLeft = left < room ? 0 : left - room / 2;
    }
    this.#draw();
  }

  /**
   * As `line:column`, from 1.
   * @param {number} index
   */
  label(index) {
    const line = lastUpTo(this.#starts, index);
    return `${line + 1}:${index - this.#starts[line] + 1}`;
  }

  /** @param {Colours} colours */
  #take(colours) {
    const { text } = (this.colours = colours);
    this.#marks.clear();
    this.#starts = [0];
    for (let end = -1; (end = text.indexOf("\n", end + 1)) >= 0;) this.#starts.push(end + 1);
    const digits = Math.max(2, String(this.#starts.length).length);
    this.#host.style.setProperty("--digits", String(digits));
    this.#draw();
  }

  #draw() {
    const { scrollTop, scrollLeft, clientHeight } = this.area;
    const first = Math.max(0, Math.floor((scrollTop - PADDING) / LINE_HEIGHT));
    const end = Math.min(this.#starts.length, first + 2 + Math.ceil(clientHeight / LINE_HEIGHT));
    const marks = [...this.#marks.values()].flat();
    const lines = [];
    const numbers = [];
    for (let line = first; line < end; line++) {
      lines.push(this.#drawLine(line, marks));
      numbers.push(line + 1);
    }
    const top = PADDING + first * LINE_HEIGHT - scrollTop;
    fill(this.#lines, lines).style.translate = `${-scrollLeft}px ${top}px`;
    fill(this.#gutter, [numbers.join("\n")]).style.marginTop = `${top}px`;
  }

  /**
   * @param {number} line
   * @param {Mark[]} allMarks
   */
  #drawLine(line, allMarks) {
    const { text, paint } = this.colours;
    const start = this.#starts[line];
    const end = (this.#starts[line + 1] ?? text.length + 1) - 1;
    const marks = allMarks.filter(({ from, to }) => from <= end && (to > start || from === start));
    const coloured = Math.min(end, start + COLOURED_COLUMNS);
    const cuts = new Set([coloured, end, ...marks.flatMap(({ from, to }) => [from, to])]);
    for (let index = start + 1; index < coloured; index++) {
      if (paint[index] !== paint[index - 1]) cuts.add(index);
    }

    const row = make("div");
    let from = start;
    for (const to of [...cuts].filter((cut) => cut > start && cut <= end).sort((a, b) => a - b)) {
      const kinds = marks.filter((mark) => mark.from <= from && from < mark.to);
      const classes = kinds.map(({ kind }) => `mark-${kind}`);
      if (from < coloured) classes.push(this.colours.classAt(from));
      row.append(make("span", classes.join(" ").trim(), text.slice(from, to)));
      from = to;
    }
    for (const { from: at, kind, note } of marks) {
      if (at === end) row.append(make("span", `mark-${kind}`, " "));
      if (note && at >= start) row.append(make("span", `code-note note-${kind}`, note));
    }
    return row;
  }
}
