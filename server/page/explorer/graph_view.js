// The Tree view: the graph after the pipeline, tied to the source in both directions.

import { button, byId, fill, make } from "../shared/dom.js";
import { clipped } from "../shared/format.js";
import { Graph, captionOf, spell } from "./graph.js";
import { TreeView } from "../shared/tree_view.js";

/**
 * @typedef {import("./graph.js").Edge} Edge
 * @typedef {import("./graph.js").GraphNode} GraphNode
 * @typedef {import("../shared/tree_view.js").Row<Edge>} Row
 */

const ROWS_OPEN_AT_FIRST = 60;
const MOST_LISTED = 30;
const HINT = "Select a node, or click in the source. Arrows move, and Enter follows a reference.";

/**
 * A node's extent, and then the part that stands for it: its name, its operator, or all of a leaf.
 * @param {GraphNode} node
 * @returns {import("../shared/code_view.js").Mark[]}
 */
function marksOf({ home, span, name, at, edges }) {
  if (!home?.parent) return [];
  const isAtKnown = span ? span.from <= at && at < span.to : at >= 0;
  const token = name ?? (span && edges.length === 0 ? span : isAtKnown && { from: at });
  return [
    ...(span ? [{ kind: "extent", ...span }] : []),
    ...(token ? [{ kind: "token", ...token }] : []),
  ];
}

export class GraphView {
  /** @type {Graph | undefined} */
  #graph;
  /** @type {string | undefined} what its positions index */
  #text;
  #details = byId("node-details");
  #choice = byId("tree-choice", HTMLSelectElement);
  #editor;

  /** @type {TreeView<Edge>} */
  #tree = new TreeView(byId("graph-tree"), {
    hasChildren: (edge) => this.#childrenOf(edge).length > 0,
    children: (edge) => this.#childrenOf(edge),
    draw: (edge) => this.#drawEdge(edge),
    selected: (edge) => this.#describe(edge.node, true),
    action: ({ item }) => {
      const target = item.node?.home === item ? this.#lead(item.node) : item.node;
      return target && (() => this.#goTo(target, true));
    },
  });

  /**
   * @param {import("../shared/code_view.js").CodeView} editor
   * @param {() => void} onChange
   */
  constructor(editor, onChange) {
    this.#editor = editor;
    this.#choice.addEventListener("change", onChange);
  }

  /**
   * @param {import("./trial.js").Trial} trial
   * @param {boolean} isEdit
   * @param {AbortSignal} signal
   */
  async show(trial, isEdit, signal) {
    const tree = this.#choice.value;
    const text = await trial.text("json", tree);
    signal.throwIfAborted();
    const form = JSON.parse(text);
    byId("tree-note").hidden = Boolean(tree) || form.tree === "written";
    this.#graph = new Graph(form, trial.input.source);
    this.#text = trial.input.source?.text;
    const before = this.#tree.roots;
    const roots = this.#tree.adopt(undefined, this.#graph.roots);
    this.#openFirstRows(roots[0]);
    if (isEdit) this.#openLike(roots, before);
    this.#tree.refresh();
    this.#describe(undefined, false);
    if (!isEdit) byId("graph-tree").scrollTo(0, 0);
  }

  /** @param {number} caret in the source */
  selectAt(caret) {
    if (!this.#graph || !this.#editor.shows(this.#text)) return;
    this.#goTo(this.#graph.nodeAt(caret, this.#editor.colours.tokenAt(caret)), false);
  }

  /** @param {Edge} edge */
  #childrenOf(edge) {
    return this.#graph?.childrenOf(edge) ?? [];
  }

  /** @param {Row} row */
  #open(row) {
    row.children ??= this.#tree.adopt(row, this.#childrenOf(row.item));
    row.open = row.children.length > 0;
    return row.children;
  }

  /** @param {Row} root */
  #openFirstRows(root) {
    const queue = [...this.#open(root)];
    for (const row of queue) {
      const fits = queue.length + this.#childrenOf(row.item).length <= ROWS_OPEN_AT_FIRST;
      if (fits && row.item.node) queue.push(...this.#open(row));
    }
  }

  /**
   * Keeps the tree's shape while its program is being typed.
   * @param {Row[]} roots
   * @param {Row[]} oldRoots
   */
  #openLike(roots, oldRoots) {
    const pairs = [[roots, oldRoots]];
    for (const [rows, oldRows] of pairs) {
      rows.forEach((row, index) => {
        const old = oldRows[index];
        if (old?.open) pairs.push([this.#open(row), old.children ?? []]);
        else if (old?.children?.length) row.open = false;
      });
    }
  }

  /** @param {GraphNode} node */
  #lead(node) {
    return this.#graph?.leadOf(node);
  }

  /**
   * @param {GraphNode | undefined} node
   * @param {boolean} scrollsSource
   */
  #goTo(node, scrollsSource) {
    const path = [];
    for (let edge = node?.home; edge; edge = edge.parent) path.push(edge);
    /** @type {Row | undefined} */
    let row;
    for (const edge of path.reverse()) {
      row = (row ? this.#open(row) : this.#tree.roots).find(({ item }) => item === edge);
    }
    if (!row) return;
    this.#tree.select(row);
    this.#describe(node, scrollsSource);
  }

  /** @param {Edge} edge */
  #drawEdge(edge) {
    const { label, node, group } = edge;
    const field = label && make("span", "node-field", label);
    if (!node) return [field, make("span", "badge", String(group?.length))];
    const referent = this.#graph?.referentOf(node);
    const caption = captionOf(node) || (referent ? captionOf(referent) : "");
    const isRepeat = node.home !== edge;
    const leadsTo = node.fields.target?.node >= 0 ? "target" : "declaration";
    return [
      field,
      make("span", "node-class", node.class),
      caption && make("span", "node-caption", clipped(caption, 60)),
      node.holders > 1 &&
        make(
          "span",
          `badge shared${isRepeat ? " follow" : ""}`,
          `shared #${node.id}`,
          isRepeat && " ↑",
        ),
      !isRepeat && this.#lead(node) && make("span", "follow node-lead", `→ ${leadsTo}`),
    ];
  }

  /**
   * @param {GraphNode | undefined} node
   * @param {boolean} scrollsSource
   */
  #describe(node, scrollsSource) {
    const editor = this.#editor;
    const marks = node && editor.shows(this.#text) ? marksOf(node) : [];
    const at = marks.at(-1)?.from;
    editor.mark("selection", marks);
    if (at !== undefined && scrollsSource) editor.reveal(at);
    if (!node) {
      fill(this.#details, [make("p", "quiet", HINT)]);
      return;
    }
    const place = at === undefined ? "" : `at ${editor.label(at)}`;
    const fields = Object.entries(node.fields).map(([name, value]) =>
      make(
        "div",
        Array.isArray(value) && value.length > 1 ? "wide" : "",
        make("dt", "", name),
        make("dd", "", this.#drawValue(value)),
      ),
    );
    fill(this.#details, [
      make("h3", "", node.class, make("span", "quiet", ` #${node.id} ${place}`)),
      make("dl", "fields", ...fields),
    ]);
  }

  /**
   * @param {any} value
   * @returns {HTMLElement | string}
   */
  #drawValue(value) {
    const node = this.#graph?.nodes.get(value?.node);
    if (node) {
      const jump = () => {
        this.#goTo(node, true);
        byId("graph-tree").focus();
      };
      return button(`${node.class} ${clipped(captionOf(node), 24)}`.trim(), jump, "link");
    }
    if (!Array.isArray(value)) return clipped(spell(value), 400);
    const items = value.slice(0, MOST_LISTED).flatMap((item) => [", ", this.#drawValue(item)]);
    const rest = value.length > MOST_LISTED && `, and ${value.length - MOST_LISTED} more`;
    return make("span", "", "[", ...items.slice(1), rest, "]");
  }
}
