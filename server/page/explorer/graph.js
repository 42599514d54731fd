// The graph that `emit=json` gives, arranged as a tree, with each node's place in the source.

/**
 * @typedef {import("../shared/colours.js").Span} Span
 * @typedef {null | boolean | number | string | {[tag: string]: any} | any[]} Value
 *
 * @typedef {Pick<GraphNode, "id" | "class" | "fields" | "binding"> &
 *   {span?: [number, number], name_span?: [number, number]}} FormNode
 *
 * @typedef {object} GraphNode
 * @property {number} id
 * @property {string} class
 * @property {Record<string, any>} fields
 * @property {number} [binding] the number of what it declares or uses
 * @property {Edge | undefined} home the first edge to it, under which its children show
 * @property {Edge[]} edges to its children
 * @property {number} holders how many edges lead to it
 * @property {number} at its own position in the text, or -1
 * @property {Span | undefined} span of its text, if that is known
 * @property {Span | undefined} name of the name that it declares
 *
 * @typedef {object} Edge a row of the tree: a node in a field, or else a group of edges
 * @property {string} label
 * @property {Edge | undefined} parent
 * @property {GraphNode} [node]
 * @property {Edge[]} [group]
 */

const NAMING_FIELDS = ["id", "name", "op", "val"];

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
export function captionOf({ class: name, fields }) {
  for (const field of name === "J2SImportName" ? ["alias"] : NAMING_FIELDS) {
    const value = fields[field];
    if (value === undefined || value === null || Array.isArray(value) || value.node >= 0) continue;
    if (value !== false || name === "J2SBool") return spell(value);
  }
  return "";
}

export class Graph {
  /** @type {Map<number, GraphNode>} */
  nodes = new Map();
  /** @type {GraphNode[]} each before its children */
  #order = [];
  #childFields;
  #bindings;

  /**
   * @param {{root: number, nodes: FormNode[], children: Record<string, string[]>,
   *   bindings?: {declarations: number[]}[]}} form
   * @param {import("../shared/source_text.js").SourceText | undefined} source
   */
  constructor(form, source) {
    this.#childFields = form.children;
    this.#bindings = form.bindings ?? [];
    /** @param {[number, number] | undefined} bytes */
    const spanOf = (bytes) =>
      source && bytes && { from: source.indexOf(bytes[0]), to: source.indexOf(bytes[1]) };
    for (const { id, class: name, fields, span, name_span, binding } of form.nodes) {
      const { loc } = fields;
      this.nodes.set(id, {
        id,
        class: name,
        fields,
        binding,
        edges: [],
        home: undefined,
        holders: 0,
        at: source && loc?.at >= 0 && loc.file === undefined ? source.indexOf(loc.at) : -1,
        span: spanOf(span),
        name: spanOf(name_span),
      });
    }
    /** @type {Edge} */
    const root = { label: "", parent: undefined, node: this.nodes.get(form.root) };
    this.roots = [root];
    this.#grow(root);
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
   * Where a use or a jump leads. The server's bindings come first: they know before `symbol` too,
   * and after it they name the declaration that was written, where a field may name hopc's own.
   * @param {GraphNode} node
   */
  leadOf(node) {
    const ids = this.#bindings[node.binding ?? -1]?.declarations ?? [];
    return ids.includes(node.id) ? undefined : (this.nodes.get(ids[0]) ?? this.referentOf(node));
  }

  /**
   * The node with the shortest span at a caret, which may stand just after a name or a literal.
   * Where no node has a span, as past `symbol`, it is one whose position is in the caret's token.
   * @param {number} caret
   * @param {Span} token
   */
  nodeAt(caret, token) {
    const [root] = this.#order;
    /** @type {GraphNode | undefined} */
    let found;
    let shortest = Infinity;
    for (const node of this.#order) {
      const isOnName = node.name && node.name.from <= caret && caret <= node.name.to;
      const span = isOnName ? node.name : node.span;
      if (!span || span.from > caret || span.to < caret) continue;
      if (span.to === caret && !isOnName && node.edges.length > 0) continue;
      const length = span.to - span.from;
      // Of those with one span the innermost is best, unless another has to do with a binding.
      const losesBinding = found?.binding !== undefined && node.binding === undefined;
      if (length > shortest || (length === shortest && losesBinding)) continue;
      [found, shortest] = [node, length];
    }
    if (root.span) return found ?? root;
    const here = this.#order.filter((node) => node.at >= token.from && node.at < token.to);
    return here.find((node) => this.leadOf(node)) ?? here[0];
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
}
