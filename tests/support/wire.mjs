// A second reader of hopc's dialects, which shares no code with the server: it respells a request
// as strict JSON and leaves the rest to JSON.parse.

/** Bytes as Latin-1, so that half surrogate pairs survive. Floats stay apart from integers. */
export function parseStrict(bytes) {
  const text = bytes.toString("latin1");
  JSON.parse(text); // must be JSON as it stands
  const marked = text.replace(/"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)/g, (token, number) => {
    if (number === undefined) return token;
    if (!/[.eE]/.test(number)) return Number.isSafeInteger(+number) ? number : `{"integer":"${number}"}`;
    return `{"real":"${Object.is(+number, -0) ? "-0" : +number}"}`;
  });
  return JSON.parse(marked);
}

/** A graph request, with Scheme's escapes turned into JSON's. */
export function parseGraphRequest(bytes) {
  const escape = (code) => `\\u${code.toString(16).padStart(4, "0")}`;
  const text = bytes.toString("latin1").replace(/\\([0-7]{3}|[^])/g, (whole, what) => {
    if (what === "v") return escape(11);
    return what.length === 3 ? escape(parseInt(what, 8)) : whole;
  });
  return JSON.parse(text);
}

/** A graph as the bridge holds it, and the bridge's way of applying a reply. */
export class Graph {
  constructor(request) {
    this.request = request;
    this.classes = new Map(request.graph.classes.map((entry) => [entry.name, entry]));
    this.nodes = request.graph.nodes.map(([index, ...values]) => {
      const name = request.graph.classes[index].name;
      const fields = this.fieldsOf(name).map((field, slot) => [field.name, values[slot]]);
      return { name, fields: Object.fromEntries(fields) };
    });
  }

  fieldsOf(name) {
    const entry = this.classes.get(name);
    return entry ? [...this.fieldsOf(entry.super), ...entry.fields] : [];
  }

  at(value) {
    return this.nodes[value?.node];
  }

  /** Throws where the bridge would fail, and where hopc would be left with a field unset. */
  apply(reply) {
    for (const name of reply.new) {
      if (!this.classes.has(name)) throw new Error(`no class ${name}`);
      this.nodes.push({ name, fields: {} });
    }
    for (const [row, name, value] of reply.set) {
      const node = this.nodes[row];
      if (!this.fieldsOf(node.name).some((field) => field.name === name)) {
        throw new Error(`no field ${node.name}.${name}`);
      }
      if ([value].flat(Infinity).some((item) => item === null || item.node >= this.nodes.length)) {
        throw new Error(`bad value for ${node.name}.${name}`);
      }
      node.fields[name] = value;
    }
    for (const { name, fields } of this.nodes.slice(this.request.graph.nodes.length)) {
      const missing = this.fieldsOf(name).find((field) => !field.default && !(field.name in fields));
      if (missing) throw new Error(`${name}.${missing.name} is not set`);
    }
    return this;
  }

  /** The nodes of the tree, each once. */
  tree(root = this.nodes[0]) {
    const alsoChildren = /^J2S(Fun\.params|Svc\.init|Spread\.expr|Import\.dollarpath|ExportDefault\.expr)$/;
    const children = (name) => {
      const entry = this.classes.get(name);
      if (!entry) return [];
      const own = entry.fields.filter(
        (field) => field.info.includes("ast") || alsoChildren.test(`${name}.${field.name}`),
      );
      return [...children(entry.super), ...own.map((field) => field.name)];
    };
    const found = new Set([root]);
    for (const node of found) {
      for (const name of children(node.name)) {
        if (/^J2S(Program\.(globals|types)|Default\.expr)$/.test(`${node.name}.${name}`)) continue;
        for (const item of [node.fields[name]].flat()) if (this.at(item)) found.add(this.at(item));
      }
    }
    return [...found];
  }

  /** In the server's JSON form, where a field that is left out has its default. */
  toJsonForm() {
    const nodes = this.nodes.map(({ name, fields }, id) => ({ id, class: name, fields }));
    const { file, classes } = this.request.graph;
    return Buffer.from(JSON.stringify({ hopstage: 1, file, classes, root: 0, nodes }), "latin1");
  }
}
