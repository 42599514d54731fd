// `expression`, `statement` and `statements`. hopstage fills a template, which is a round trip. So
// one that is used often, and only puts its fillings in place, is filled once more around stand-ins,
// and its later uses copy that.
"use strict";
const { Changes, Tag } = require("./heap.js");
const { decode } = require("./values.js");

/**
 * @typedef {import("./graph.js").Graph} Graph
 * @typedef {import("./cell.js").Cell} Cell
 * @typedef {{ text: string, uses: number, stencils: Map<string, Stencil | number | null> }} Template
 *   By form and kinds of fillings: the stencil, or the uses so far, or null if there can be none.
 */

const USES_BEFORE_STENCIL = 8;
/** @type {Record<string, string | undefined>} */
const LITERALS = { string: "J2SString", number: "J2SNumber", boolean: "J2SBool" };
const STAND_INS = { e: "J2SNull", s: "J2SNop" };

/**
 * @typedef {{ loc: string, fillings: any[], made: Cell[] }} Use
 * @typedef {(use: Use, holder?: Cell) => unknown} Maker gives a field's value
 */

class Stencil {
  /**
   * @param {Graph} graph @param {number} result @param {number} first the id of the first new node
   * @param {(Cell | undefined)[]} standIns by hole
   */
  constructor(graph, result, first, standIns) {
    this.graph = graph;
    this.first = first;
    this.standIns = standIns;
    this.result = this.#makerOf(result, "any");
    this.nodes = graph.rows.slice(first).map((row, index) => {
      const info = graph.classAt(first + index);
      const fields = info.fields.flatMap(({ form, child }, slot) => {
        const word = graph.heap.words[row + 1 + slot];
        return word === Tag.UNSET ? [] : [{ slot, child, make: this.#makerOf(word, form) }];
      });
      return { info, fields };
    });
  }

  /** @param {string} loc @param {any[]} fillings */
  copy(loc, fillings) {
    const use = { loc, fillings, made: this.nodes.map(({ info }) => this.graph.make(info)) };
    use.made.forEach((cell, index) => {
      const held = /** @type {unknown[]} */ (cell.held);
      for (const { slot, child, make } of this.nodes[index].fields) {
        held[slot] = make(use, child ? cell : undefined);
      }
    });
    return this.result(use);
  }

  /** @param {number} word @param {string} form @returns {Maker} */
  #makerOf(word, form) {
    const { graph } = this;
    const tag = word & 15;
    if (tag === Tag.POSITION || tag === Tag.WIDE_POSITION) return ({ loc }) => loc;
    if (tag === Tag.LIST) {
      const items = Array.from({ length: graph.heap.lengthOf(word) }, (_, index) =>
        this.#makerOf(graph.heap.itemOf(word, index), "any"),
      );
      return (use, holder) => items.map((make) => make(use, holder));
    }
    if (tag !== Tag.NODE) return () => decode(graph, word, form);
    const find = this.#finderOf(word >>> 4);
    return (use, holder) => {
      const cell = find(use);
      if (holder) cell.putIn(holder);
      return cell.node;
    };
  }

  /** @param {number} id @returns {(use: Use) => Cell} */
  #finderOf(id) {
    const { graph, first } = this;
    if (id >= first) return ({ made }) => made[id - first];
    const own = graph.cellAt(id);
    const hole = this.standIns.indexOf(own);
    // Such as a global's declaration.
    if (hole < 0) return () => own;
    return ({ loc, fillings }) => {
      const val = fillings[hole];
      const literal = LITERALS[typeof val];
      return graph.requireCell(literal ? { __node__: literal, loc, val } : val, "a hole");
    };
  }
}

/** @param {Graph} graph */
function templatesFor(graph) {
  /** By text, and by the tag's first argument. @type {Map<unknown, Template>} */
  const templates = new Map();
  const { J2SExpr, J2SSpread, J2SStmt, J2SDecl } = graph.table.constructors;

  /** @param {TemplateStringsArray | string} parts */
  function templateOf(parts) {
    let template = templates.get(parts);
    if (template) return template;
    const raw = typeof parts === "string" ? [parts] : parts.raw;
    const text = raw.reduce((before, part, index) => `${before}$_${index - 1}${part}`);
    template = templates.get(text) ?? { text, uses: 0, stencils: new Map() };
    templates.set(text, template);
    if (Object.isFrozen(parts)) templates.set(parts, template);
    return template;
  }

  /** `e` for an expression, `s` for a statement, a symbol in quotes, or else `?`. @param {any} value */
  function kindOf(value) {
    if (LITERALS[typeof value]) return "e";
    if (typeof value?.__symbol__ === "string") return JSON.stringify(value.__symbol__);
    if (Array.isArray(value)) {
      for (const item of value) graph.requireCell(item, "a hole's list");
      return "?";
    }
    const { node } = graph.requireCell(value, "a hole");
    if (node instanceof J2SExpr) return node instanceof J2SSpread ? "?" : "e";
    return node instanceof J2SStmt && !(node instanceof J2SDecl) ? "s" : "?";
  }

  /** @param {string} form @param {string} text @param {any} at @param {unknown[]} fillings @param {string[]} kinds */
  function cutStencil(form, text, at, fillings, kinds) {
    if (kinds.includes("?")) return null;
    const nodes = fillings.map((value, hole) => {
      const name = STAND_INS[/** @type {"e" | "s"} */ (kinds[hole])];
      return name ? { __node__: name, loc: at.loc } : value;
    });
    // This also sends the stand-ins, so the nodes that follow are the template's own.
    if (!decode(graph, graph.ask(Changes.RECENT, "repeatable", form, text, at, nodes))) return null;
    const first = graph.rows.length;
    const result = graph.ask(Changes.NONE, "template", form, text, at, nodes);
    const standIns = nodes.map((node) => graph.cellOf(node));
    return new Stencil(graph, result, first, standIns);
  }

  /** @param {string} form @param {any} at @param {Template} template @param {unknown[]} fillings */
  function fill(form, at, template, fillings) {
    const kinds = fillings.map(kindOf);
    const key = form + kinds.join();
    const known = template.stencils.get(key);
    const { loc } = at;
    if (known instanceof Stencil && typeof loc === "string") return known.copy(loc, fillings);
    // The first use looks at the whole program, and later ones only at their fillings.
    const changes = template.uses++ === 0 ? Changes.ALL : Changes.RECENT;
    const result = decode(graph, graph.ask(changes, "template", form, template.text, at, fillings));
    if (typeof known !== "object" && typeof loc === "string") {
      const uses = (known ?? 0) + 1;
      const isDue = uses === USES_BEFORE_STENCIL;
      template.stencils.set(key, isDue ? cutStencil(form, template.text, at, fillings, kinds) : uses);
    }
    return result;
  }

  /** @param {string} form */
  const tagOf = (form) => {
    const user = `${form}(at)\`...\``;
    return (/** @type {unknown} */ at) => {
      const { node } = graph.requireCell(at, user);
      return (
        /** @type {TemplateStringsArray | string} */ parts,
        /** @type {unknown[]} */ ...fillings
      ) => fill(form, node, templateOf(parts), fillings);
    };
  };
  return {
    expression: tagOf("expression"),
    statement: tagOf("statement"),
    statements: tagOf("statements"),
  };
}

module.exports = { templatesFor };
