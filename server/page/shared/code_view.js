// Source text with colours, line numbers and marks. A transparent <textarea> does the editing,
// selecting and scrolling; only the lines in sight are drawn, behind it.

import { Colours } from "./colours.js";
import { make, update } from "./dom.js";
import { lastUpTo } from "./source_text.js";

/**
 * @typedef {import("./colours.js").Span} Span
 * @typedef {Span & {kind: string}} Mark
 */

// The same as in code_view.css.
const LINE_HEIGHT = 20;
const PADDING = 10;
// Long lines get colours only near the columns in sight, in steps of this many.
const COLUMN_STEP = 50;

export class CodeView {
  colours = new Colours("");
  /** @type {Map<string, Mark[]>} by who made them */
  #marks = new Map();
  #starts = [0];
  /** @type {Map<string, HTMLElement>} the lines in sight, by all that decides how they look */
  #drawn = new Map();
  #lines = make("div", "code-lines hopstage");
  #gutter = make("div", "code-gutter");
  #ruler = make("canvas").getContext("2d");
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
    if (this.#ruler) this.#ruler.font = getComputedStyle(host).getPropertyValue("--mono");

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
    const left = this.#widthOf(this.colours.text.slice(this.#starts[line], index));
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

  /**
   * In pixels, and only about so where there are tabs.
   * @param {string} text
   */
  #widthOf(text) {
    return this.#ruler?.measureText(text.replaceAll("\t", "    ")).width ?? 0;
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
    const { scrollTop, scrollLeft, clientHeight, clientWidth } = this.area;
    const first = Math.max(0, Math.floor((scrollTop - PADDING) / LINE_HEIGHT));
    const last = Math.min(
      this.#starts.length - 1,
      first + 1 + Math.ceil(clientHeight / LINE_HEIGHT),
    );
    const step = COLUMN_STEP * (this.#widthOf("0") || 8);
    const leftmost = Math.max(0, Math.floor(scrollLeft / step) - 1) * COLUMN_STEP;
    const rightmost = Math.ceil((scrollLeft + clientWidth) / step) * COLUMN_STEP;
    const { text, paint } = this.colours;
    const allMarks = [...this.#marks.values()].flat();
    const drawn = new Map();
    const numbers = [];
    for (let line = first; line <= last; line++) {
      const from = this.#starts[line];
      const to = (this.#starts[line + 1] ?? text.length + 1) - 1;
      const coloured = { from: Math.min(to, from + leftmost), to: Math.min(to, from + rightmost) };
      const marks = allMarks.filter(
        (mark) => mark.from <= to && (mark.to > from || mark.from === from),
      );
      const key = [
        line,
        coloured.from - from,
        paint.subarray(coloured.from, coloured.to),
        JSON.stringify(marks),
        text.slice(from, to),
      ].join("\n");
      drawn.set(key, this.#drawn.get(key) ?? this.#drawLine({ from, to }, coloured, marks));
      numbers.push(line + 1);
    }
    this.#drawn = drawn;
    update(this.#lines, [...drawn.values()]);
    const top = PADDING + first * LINE_HEIGHT - scrollTop;
    this.#lines.style.translate = `${-scrollLeft}px ${top}px`;
    this.#gutter.style.marginTop = `${top}px`;
    const margin = numbers.join("\n");
    if (this.#gutter.textContent !== margin) this.#gutter.textContent = margin;
  }

  /**
   * @param {Span} line
   * @param {Span} coloured
   * @param {Mark[]} marks
   */
  #drawLine({ from: start, to: end }, coloured, marks) {
    const { text, paint } = this.colours;
    const cuts = new Set([end, ...[coloured, ...marks].flatMap(({ from, to }) => [from, to])]);
    for (let index = coloured.from + 1; index < coloured.to; index++) {
      if (paint[index] !== paint[index - 1]) cuts.add(index);
    }

    const row = make("div");
    let from = start;
    for (const to of [...cuts].filter((cut) => cut > start && cut <= end).sort((a, b) => a - b)) {
      // The halves of a surrogate pair stay together.
      if ((text.charCodeAt(to) & 0xfc00) === 0xdc00 && to < end) continue;
      const kinds = marks.filter((mark) => mark.from <= from && from < mark.to);
      const classes = kinds.map(({ kind }) => `mark-${kind}`);
      if (from >= coloured.from && from < coloured.to) classes.push(this.colours.classAt(from));
      const className = classes.join(" ").trim();
      row.append(className ? make("span", className, text.slice(from, to)) : text.slice(from, to));
      from = to;
    }
    // A mark at the end of the line has no character to sit on.
    const trailing = marks.find((mark) => mark.from === end);
    if (trailing) row.append(make("span", `mark-${trailing.kind}`, " "));
    return row;
  }
}
