// What the `highlight` stage says of a text: its tokens, and a colour for each character.

import { lastUpTo } from "./source_text.js";

/**
 * @typedef {object} Token
 * @property {number} position in bytes
 * @property {string[]} atoms
 *
 * @typedef {{from: number, to: number}} Span indices into a text
 */

const WORD_PART = /[\p{ID_Continue}$]/u;

/** Class names by number. There are a few hundred combinations at most. */
const palette = [""];
const numbers = new Map([["", 0]]);

/** @param {string} className */
function numberOf(className) {
  let number = numbers.get(className);
  if (number === undefined) numbers.set(className, (number = palette.push(className) - 1));
  return number;
}

export class Colours {
  /** @type {number[]} of each token */
  #starts = [];
  /** @type {number[]} */
  #ends = [];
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
    tokens.forEach(({ position, atoms }, index) => {
      if (atoms.length === 0) return;
      const from = source.indexOf(position);
      const to = source.indexOf(tokens[index + 1]?.position ?? Infinity);
      colours.paint.fill(numberOf(atoms.join(" ")), from, to);
      colours.#starts.push(from);
      colours.#ends.push(to);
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
   * The token that holds an index. In text that the server could not parse, the word there.
   * @param {number} index
   * @returns {Span}
   */
  tokenAt(index) {
    const { text } = this;
    const number = lastUpTo(this.#starts, index);
    if (index < this.#ends[number]) return { from: this.#starts[number], to: this.#ends[number] };
    /** @param {number} at */
    const inWord = (at) => WORD_PART.test(text[at] ?? "") && WORD_PART.test(text[index] ?? "");
    let from = index;
    let to = Math.min(index + 1, text.length);
    while (inWord(from - 1)) from--;
    while (inWord(to)) to++;
    return { from, to };
  }
}
