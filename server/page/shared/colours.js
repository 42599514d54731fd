// What the `highlight` stage says of a text: its tokens, and the classes that colour each.

import { lastUpTo } from "./source_text.js";

/**
 * @typedef {object} Token
 * @property {number} position in bytes
 * @property {string[]} atoms
 *
 * @typedef {{from: number, to: number}} Span indices into a text
 */

export class Colours {
  /** @type {number[]} of each token */
  #starts = [];
  /** @type {(Span & {atoms: string[]})[]} */
  #tokens = [];
  /** Whether the server has seen this text. */
  isExact = false;

  /** @param {string} text with no colours yet */
  constructor(text) {
    this.text = text;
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
      colours.#starts.push(from);
      colours.#tokens.push({ from, to, atoms });
    });
    return colours;
  }

  /**
   * The tokens that overlap a span.
   * @param {Span} span
   */
  within({ from, to }) {
    const first = Math.max(0, lastUpTo(this.#starts, from));
    const near = this.#tokens.slice(first, lastUpTo(this.#starts, to - 1) + 1);
    return near.filter((token) => token.to > from);
  }

  /**
   * The token that holds an index, or one character where the server has named none.
   * @param {number} index
   * @returns {Span}
   */
  tokenAt(index) {
    const character = {
      from: index,
      to: index + ((this.text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1),
    };
    const { from, to } = this.within(character)[0] ?? character;
    return { from, to };
  }
}
