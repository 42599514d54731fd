// A trace's calls as a tree, fetched a page of children at a time.

import { byId, make } from "../shared/dom.js";
import { clipped, counted } from "../shared/format.js";
import { TreeView } from "../shared/tree_view.js";
import { askJson } from "./trace_api.js";

/**
 * @typedef {import("../shared/api.js").Place & {module: number, offset: number}} Position
 *
 * @typedef {object} Call as stages/trace/viewers/viewers.hpp describes it
 * @property {number} id
 * @property {string} function
 * @property {string} state
 * @property {string} equation
 * @property {string} left the start of the equation: the callee and its arguments
 * @property {boolean} trusted
 * @property {string} [this]
 * @property {string} [printed]
 * @property {string[]} [gaps]
 * @property {boolean} [topLevel]
 * @property {boolean} [fatal] it threw the error that ended the run
 * @property {number} [children]
 * @property {Position} [site]
 * @property {Position} [returnedAt]
 * @property {Position & {start: number, end: number}} [definition]
 *
 * @typedef {{label: string, fill: (row: Row) => Promise<void>}} Gap stands for calls not fetched
 * @typedef {import("../shared/tree_view.js").Row<Call | Gap>} Row
 */

// A call deeper than this shows under its nearest callers only: each level is a request, and its
// indentation takes room from the equations.
const MOST_LEVELS = 12;

const LONGEST_BRIEF_RECEIVER = 24;

/** @param {string} value such as `Parser {pos: 0, …}` */
function abbreviated(value) {
  const opening = /^[\w$ ]*[[{]/.exec(value)?.[0];
  if (!opening || value.length <= LONGEST_BRIEF_RECEIVER)
    return clipped(value, LONGEST_BRIEF_RECEIVER);
  return `${opening}…${opening.endsWith("[") ? "]" : "}"}`;
}

/**
 * @param {Call} call
 * @param {boolean} [isBrief] on one line, where a long `this` would hide the method's name
 */
export function drawEquation(call, isBrief = false) {
  const { equation, left, trusted, state } = call;
  const receiver = call.this && left.startsWith(`${call.this}.`) ? call.this : "";
  const name = /^[^(]*/.exec(left.slice(receiver.length))?.[0] ?? "";
  return make(
    "span",
    `equation hopstage ${trusted ? "trusted" : ""} ${state}`,
    isBrief ? abbreviated(receiver) : receiver,
    make("span", "callee", name),
    left.slice(receiver.length + name.length),
    make("span", "outcome", equation.slice(left.length)),
  );
}

export class CallTree {
  /** @type {Map<number, string>} the answers that detect was given, by call */
  #answers = new Map();
  #turn = 0;
  #pageSize;
  #hasCrashed;
  #onSelect;
  #tree;

  /**
   * @param {number} pageSize
   * @param {boolean} hasCrashed
   * @param {(call: Call) => void} onSelect
   */
  constructor(pageSize, hasCrashed, onSelect) {
    this.#hasCrashed = hasCrashed;
    this.#onSelect = onSelect;
    this.#pageSize = pageSize;
    /** @type {import("../shared/tree_view.js").Model<Call | Gap>} */
    const model = {
      hasChildren: (item) => "id" in item && Boolean(item.children),
      children: (item) => ("id" in item ? this.#page(item.id, 0) : []),
      draw: (item) => this.#draw(item),
      selected: (item) => "id" in item && onSelect(item),
      action: (row) => ("fill" in row.item ? row.item.fill.bind(null, row) : undefined),
    };
    this.#tree = new TreeView(byId("call-tree"), model);
  }

  async showTop() {
    const [first] = this.#tree.adopt(undefined, await this.#page(0, 0));
    this.#tree.refresh();
    if (first) await this.#tree.toggle(first);
  }

  /** @param {Map<number, string>} answers */
  showAnswers(answers) {
    this.#answers = answers;
    this.#tree.redraw();
  }

  /**
   * Opens the way to a call and selects it.
   * @param {number} id
   */
  async reveal(id) {
    const turn = ++this.#turn;
    /** @type {{path: {id: number, index: number}[]}} */
    const { path } = await askJson("path", { call: id });
    const hidden = Math.max(0, path.length - MOST_LEVELS);
    /** @type {Row | undefined} */
    let row;
    for (let level = hidden; level < path.length && turn === this.#turn; level++) {
      const step = path[level];
      const find = () =>
        this.#rowsUnder(row).find(({ item }) => "id" in item && item.id === step.id);
      if (!find()) {
        const parent = path[level - 1]?.id ?? 0;
        const items = await this.#page(parent, step.index - (step.index % this.#pageSize));
        if (turn !== this.#turn) return;
        if (level === hidden && hidden > 0) {
          items.unshift(
            { label: "↑ To the top", fill: () => this.#show(path[0].id) },
            { label: `↑ ${counted(hidden, "caller")} above`, fill: () => this.#show(parent) },
          );
        }
        this.#tree.adopt(row, items);
      }
      row = find();
    }
    if (row && turn === this.#turn) this.#tree.select(row);
  }

  /** @param {number} id */
  async #show(id) {
    await this.reveal(id);
    const item = this.#tree.current?.item;
    if (item && "id" in item) this.#onSelect(item);
  }

  /** @param {Row | undefined} row */
  #rowsUnder(row) {
    return (row ? row.children : this.#tree.roots) ?? [];
  }

  /**
   * A page of children, between gaps for those before and after it.
   * @param {number} parent
   * @param {number} from
   * @returns {Promise<(Call | Gap)[]>}
   */
  async #page(parent, from, { earlier = true, later = true } = {}) {
    /** @type {{total: number, calls: Call[]}} */
    const { total, calls } = await askJson("calls", { parent, from });
    const end = from + calls.length;
    const before = () => this.#page(parent, from - this.#pageSize, { later: false });
    const after = () => this.#page(parent, end, { earlier: false });
    return [
      ...(earlier && from > 0 ? [this.#gap(counted(from, "earlier call"), before)] : []),
      ...calls,
      ...(later && end < total ? [this.#gap(counted(total - end, "later call"), after)] : []),
    ];
  }

  /**
   * @param {string} label
   * @param {() => Promise<(Call | Gap)[]>} fetchItems
   * @returns {Gap}
   */
  #gap(label, fetchItems) {
    return {
      label: `… ${label}`,
      fill: async (gap) => {
        const items = await fetchItems();
        const siblings = this.#rowsUnder(gap.parent);
        const index = siblings.indexOf(gap);
        if (index < 0) return;
        const all = siblings.flatMap((row) => (row === gap ? items : row.item));
        this.#tree.select(this.#tree.adopt(gap.parent, all)[index]);
      },
    };
  }

  /** @param {Call | Gap} item */
  #draw(item) {
    if ("fill" in item) return [make("span", "follow", item.label)];
    const answer = this.#answers.get(item.id);
    const tone = answer === "right" ? "good" : answer === "wrong" ? "bad" : "";
    return [
      answer && make("span", `badge ${tone}`, answer),
      item.fatal && make("span", "badge bad", "uncaught"),
      this.#hasCrashed && item.state === "threw" && !item.fatal && make("span", "badge", "caught"),
      drawEquation(item, true),
    ];
  }
}
