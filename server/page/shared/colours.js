// What the `highlight` stage says of a text: a colour for each character, and where names lead.

import { lastUpTo } from "./source_text.js";

/**
 * @typedef {object} Token
 * @property {number} position in bytes
 * @property {number[]} range in characters, as a definition site's position is
 * @property {string[]} atoms
 * @property {{position: number} | null} definitionSite
 *
 * @typedef {{from: number, to: number}} Span indices into a text
 */

const LITERAL = /\b(?:string|regexp|comment|number)\b/;
const NAME_PART = /[\p{ID_Continue}$#]/u;
const OPERATOR_PART = /[-+*/%&|^<>=!?]/;

/** Class names by number. There are a few hundred combinations at most. */
const palette = [""];
const numbers = new Map([["", 0]]);
/** @type {Set<number>} those whose text is one token, whatever it holds */
const literals = new Set();

/** @param {string} className */
function numberOf(className) {
  let number = numbers.get(className);
  if (number === undefined) {
    numbers.set(className, (number = palette.push(className) - 1));
    if (LITERAL.test(className)) literals.add(number);
  }
  return number;
}

export class Colours {
  /** @type {Map<number, number>} from where a name starts to where it is declared */
  declarations = new Map();
  /** Whether the server has seen this very text. */
  isExact = false;

  /** @param {string} text with no colours yet */
  constructor(text) {
    this.text = text;
    this.paint = new Uint16Array(text.length);
  }

  /**
   * @param {import("./source_text.js").SourceText} source
   * @param {Token[]} tokens
   */
  static of(source, tokens) {
    const colours = new Colours(source.text);
    colours.isExact = true;
    const starts = tokens.map(({ range }) => range[0]);
    tokens.forEach(({ position, atoms, definitionSite }, index) => {
      if (atoms.length === 0) return;
      const from = source.indexOf(position);
      const to = source.indexOf(tokens[index + 1]?.position ?? Infinity);
      colours.paint.fill(numberOf(atoms.join(" ")), from, to);
      const definition = definitionSite && tokens[lastUpTo(starts, definitionSite.position)];
      if (definition) colours.declarations.set(from, source.indexOf(definition.position));
    });
    return colours;
  }

  /**
   * Keeps the colours around an edit, until the server has seen it.
   * @param {string} text
   */
  after(text) {
    const old = this.text;
    const shorter = Math.min(old.length, text.length);
    let head = 0;
    while (head < shorter && old.charCodeAt(head) === text.charCodeAt(head)) head++;
    let tail = 0;
    const same = () =>
      old.charCodeAt(old.length - 1 - tail) === text.charCodeAt(text.length - 1 - tail);
    while (head + tail < shorter && same()) tail++;
    const colours = new Colours(text);
    colours.paint.set(this.paint.subarray(0, head));
    colours.paint.set(this.paint.subarray(old.length - tail), text.length - tail);
    return colours;
  }

  /** @param {number} index */
  classAt(index) {
    return palette[this.paint[index]] ?? "";
  }

  /**
   * The literal, name, operator or single character at an index.
   * @param {number} index
   * @returns {Span}
   */
  tokenAt(index) {
    const { text, paint } = this;
    const part = [NAME_PART, OPERATOR_PART].find((pattern) => pattern.test(text[index] ?? ""));
    const byColour = literals.has(paint[index]);
    /** @param {number} at */
    const belongs = (at) => paint[at] === paint[index] && (byColour || part?.test(text[at]));
    let from = index;
    let to = Math.min(index + 1, text.length);
    while (from > 0 && belongs(from - 1)) from--;
    while (to < text.length && belongs(to)) to++;
    return { from, to };
  }

  /**
   * The end of the token at an index, or of the brackets that it opens: a call's position is its `(`.
   * @param {number} index
   */
  endOf(index) {
    let { to } = this.tokenAt(index);
    let open = 0;
    const brackets = /[()[\]{}]/g;
    brackets.lastIndex = index;
    while (brackets.test(this.text) && (brackets.lastIndex <= to || open > 0)) {
      const at = brackets.lastIndex - 1;
      if (literals.has(this.paint[at])) continue;
      open += "([{".includes(this.text[at]) ? 1 : -1;
      to = Math.max(to, at + 1);
    }
    return to;
  }
}
