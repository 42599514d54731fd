// The graph that `emit=json` gives, arranged as a tree, with each node's place in the source.

/**
 * @typedef {null | boolean | number | string | {[tag: string]: any} | any[]} Value
 *
 * @typedef {object} GraphNode
 * @property {number} id
 * @property {string} class
 * @property {Record<string, any>} fields
 * @property {Edge | undefined} home the first edge to it, under which its children show
 * @property {Edge[]} edges to its children
 * @property {number} holders how many edges lead to it
 * @property {number} at its own position in the text, or -1
 * @property {number} first the lowest position in its subtree, or NOWHERE
 * @property {number} last the highest, or -1
 *
 * @typedef {object} Edge a row of the tree: a node in a field, or else a group of edges
 * @property {string} label
 * @property {Edge | undefined} parent
 * @property {GraphNode} [node]
 * @property {Edge[]} [group]
 */

const NAMING_FIELDS = ["id", "name", "op", "val"];
// Past any position, and still a small integer, which keeps the scans of all nodes quick.
const NOWHERE = 2 ** 30 - 1;

/**
 * A string that is not UTF-8 comes as `{"bytes": HEX}`.
 * @param {string | {bytes: string}} text
 */
export function bytesOf(text) {
  if (typeof text === "string") return new TextEncoder().encode(text);
  return Uint8Array.from(text.bytes.match(/../g) ?? [], (pair) => parseInt(pair, 16));
}

/**
 * A value that holds no node, as text.
 * @param {Value} value
 * @returns {string}
 */
export function spell(value) {
  if (value === null) return "unspecified";
  if (typeof value !== "object") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(spell).join(", ")}]`;
  if ("bytes" in value) return spell(new TextDecoder().decode(bytesOf({ bytes: value.bytes })));
  if ("at" in value) return `${value.file ?? ""}@${value.at}`;
  if ("big" in value) return `${value.big}n`;
  const [[tag, content]] = Object.entries(value);
  if (typeof content === "object") return spell(content);
  return ["sym", "float", "int"].includes(tag) ? content : `${tag} ${content}`;
}

/**
 * What tells a node from others of its class: its name, operator or value.
 * @param {GraphNode} node
 */
export function captionOf({ fields }) {
  for (const field of NAMING_FIELDS) {
    const value = fields[field];
    if (value === undefined || value === null || Array.isArray(value) || value.node >= 0) continue;
    if (value !== false || field === "val") return spell(value);
  }
  return "";
}

export class Graph {
  /** @type {Map<number, GraphNode>} */
  nodes = new Map();
  /** @type {GraphNode[]} each before its children */
  #order = [];
  #childFields;

  /**
   * @param {{root: number, nodes: GraphNode[], children: Record<string, string[]>}} form
   * @param {import("../shared/source_text.js").SourceText | undefined} source
   */
  constructor(form, source) {
    this.#childFields = form.children;
    for (const { id, class: name, fields } of form.nodes) {
      this.nodes.set(id, {
        id,
        class: name,
        fields,
        edges: [],
        home: undefined,
        holders: 0,
        at: -1,
        first: NOWHERE,
        last: -1,
      });
    }
    /** @type {Edge} */
    const root = { label: "", parent: undefined, node: this.nodes.get(form.root) };
    this.roots = [root];
    this.#grow(root);
    if (source) this.#locate(source);
    this.#gatherStrays();
  }

  /**
   * @param {Edge} edge
   * @returns {Edge[]}
   */
  childrenOf(edge) {
    return edge.group ?? (edge.node?.home === edge ? edge.node.edges : []);
  }

  /**
   * The node that this one's `decl` or `target` refers to.
   * @param {GraphNode} node
   */
  referentOf(node) {
    const field = ["decl", "target"].find((name) => node.fields[name]?.node >= 0);
    if (!field || this.#childFields[node.class].includes(field)) return undefined;
    return this.nodes.get(node.fields[field].node);
  }

  /**
   * A declaration's position is not always that of its name, so this is the nearest.
   * @param {string} name
   * @param {number} index
   */
  declarationNear(name, index) {
    let best;
    for (const node of this.#order) {
      if (!node.class.startsWith("J2SDecl") || node.at < 0 || captionOf(node) !== name) continue;
      if (!best || Math.abs(node.at - index) < Math.abs(best.at - index)) best = node;
    }
    return best;
  }

  /**
   * The node that a token stands for. Many can share its position: one that bears its text is
   * best, then the outermost. With none, it is the smallest node around the token.
   * @param {import("../shared/colours.js").Span} token
   * @param {string} text
   */
  nodeAt({ from, to }, text) {
    // A caught exception sits at its `catch`, and 3.3 puts a variable at its `=`.
    const isName = /^[\p{ID_Start}$_]/u.test(text);
    const [lowest, highest] = isName
      ? [Math.max(0, from - "catch (".length), to + 1]
      : [from, to - 1];
    const [root] = this.#order;
    const close = [];
    let around = root;
    for (const node of this.#order) {
      if (node.first > highest || node.last < lowest || node === root) continue;
      if (node.at >= lowest && node.at <= highest) close.push(node);
      const isAround = node.first <= from && from <= node.last;
      if (isAround && node.last - node.first < around.last - around.first) around = node;
    }
    const here = close.filter(({ at }) => at >= from && at < to);
    /** @param {GraphNode} node */
    const bearsText = (node) =>
      [text, JSON.stringify(text)].includes(captionOf(this.referentOf(node) ?? node));
    return here.find(bearsText) ?? close.find(bearsText) ?? here[0] ?? around;
  }

  /** @param {Edge} start */
  #grow(start) {
    const pending = [start];
    for (let edge; (edge = pending.pop());) {
      const { node } = edge;
      if (node && node.holders++ === 0) {
        node.home = edge;
        node.edges = this.#edgesOf(node, edge);
        this.#order.push(node);
      }
      const children = this.childrenOf(edge);
      for (let index = children.length - 1; index >= 0; index--) pending.push(children[index]);
    }
  }

  /**
   * @param {GraphNode} node
   * @param {Edge} home
   */
  #edgesOf(node, home) {
    /** @type {Edge[]} */
    const edges = [];
    for (const label of this.#childFields[node.class]) {
      const value = node.fields[label];
      if (!Array.isArray(value)) {
        if (value?.node >= 0) edges.push({ label, parent: home, node: this.nodes.get(value.node) });
        continue;
      }
      // hopc's own declarations would bury the program.
      const group = label === "headers" && value.length > 0 ? [] : undefined;
      const parent = group ? { label, parent: home, group } : home;
      if (group) edges.push(parent);
      value.flat(Infinity).forEach((item, index) => {
        if (!(item?.node >= 0)) return;
        (group ?? edges).push({
          label: `${label}[${index}]`,
          parent,
          node: this.nodes.get(item.node),
        });
      });
    }
    return edges;
  }

  /** Nodes that only references lead to, such as other modules. */
  #gatherStrays() {
    const strays = [...this.nodes.values()].filter((node) => !node.home);
    if (strays.length === 0) return;
    /** @type {Edge & {group: Edge[]}} */
    const parent = { label: "outside the tree", parent: undefined, group: [] };
    this.roots.push(parent);
    const held = new Set(
      strays.flatMap((node) => this.#edgesOf(node, parent).map((edge) => edge.node)),
    );
    for (const node of [...strays.filter((stray) => !held.has(stray)), ...strays]) {
      if (node.home) continue;
      const edge = { label: "", parent, node };
      parent.group.push(edge);
      this.#grow(edge);
    }
  }

  /** @param {import("../shared/source_text.js").SourceText} source */
  #locate(source) {
    /** @param {any} position */
    const indexOf = (position) =>
      position?.at >= 0 && position.file === undefined ? source.indexOf(position.at) : -1;
    const firstLineEnd = (source.text + "\n").indexOf("\n");
    for (const node of [...this.#order].reverse()) {
      node.at = indexOf(node.fields.loc);
      // Made-up nodes sit at 0, and must not stretch a parent further down back to there.
      const isFarDown = node.at > firstLineEnd;
      for (const { first, last } of [
        { first: node.at, last: Math.max(node.at, indexOf(node.fields.endloc)) },
        ...node.edges.flatMap((edge) => edge.node ?? []),
      ]) {
        if (first < 0 || (first === 0 && isFarDown)) continue;
        node.first = Math.min(node.first, first);
        node.last = Math.max(node.last, last);
      }
    }
    for (const node of this.#order) {
      const parent = node.home?.parent;
      const isMadeUp = parent && node.last === 0 && !(parent.node?.first === 0);
      if (isMadeUp) Object.assign(node, { at: -1, first: NOWHERE, last: -1 });
    }
  }
}
