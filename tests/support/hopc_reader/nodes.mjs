// hopc's nodes as it holds them once it has read a reply, in either dialect. Like the rest of this
// folder, it shares no code with the server.
//
// A node is { name, fields }. A field holds a node, a list, { sym }, { kind } or a plain value.

export const isNode = (value) => value?.fields !== undefined;
export const symbolOf = (value) => value?.sym;
export const POSITION = { kind: "position" };
const UNSPECIFIED = { kind: "unspecified" };

// Fields that hold children, though the class table does not mark them "ast".
const ALSO_CHILDREN = new Set([
  ..."Fun.params Svc.init Spread.expr Import.dollarpath ImportDynamic.path ExportDefault.expr".split(" "),
  ..."ExportVars.refs Fun.thisp Fun.argumentsp Catch.param Tilde.stmt Program.globals".split(" "),
]);

/** One release's classes. Names are without `J2S`. */
export class Classes {
  #classes = new Map();

  constructor(table) {
    const short = (name) => name.replace(/^J2S/, "");
    const entries = new Map(table.map((entry) => [entry.name, entry]));
    for (const { name } of table) {
      const line = [];
      for (let entry = entries.get(name); entry; entry = entries.get(entry.super)) line.unshift(entry);
      const fields = line.flatMap((entry) =>
        entry.fields.map((field) => {
          const slot = `${short(entry.name)}.${field.name}`;
          const isChild = field.info.includes("ast") || ALSO_CHILDREN.has(slot);
          return { ...field, slot, isChild };
        }),
      );
      const children = fields.filter((field) => field.isChild).map((field) => field.name);
      this.#classes.set(short(name), { line: new Set(line.map((entry) => short(entry.name))), fields, children });
    }
  }

  of(node) {
    const found = this.#classes.get(node.name);
    if (!found) throw new Error(`hopc has no class J2S${node.name}`);
    return found;
  }

  /** Counts subclasses. */
  is(node, ...names) {
    const line = isNode(node) && this.of(node).line;
    return line && names.some((name) => line.has(name));
  }
}

/** The root of a parsed graph request, with a parsed reply's edits. */
export function nodesOfGraph({ graph }, reply, classes) {
  const names = [...graph.nodes.map(([index]) => graph.classes[index].name), ...reply.new];
  const nodes = names.map((name) => ({ name: name.slice(3), fields: {} }));
  const read = (value) => {
    if (value === null) return UNSPECIFIED;
    if (typeof value !== "object" || value.sym !== undefined) return value;
    if (Array.isArray(value)) return value.map(read);
    if (value.node !== undefined) return nodes[value.node] ?? { kind: "a row that does not exist" };
    if (value.at !== undefined) return POSITION;
    const [[kind, val]] = Object.entries(value);
    return value.unspecified ? UNSPECIFIED : { kind, val };
  };
  graph.nodes.forEach((values, row) => {
    classes.of(nodes[row]).fields.forEach(({ name }, slot) => (nodes[row].fields[name] = read(values[slot + 1])));
  });
  for (const [row, name, value] of reply.set) {
    const node = nodes[row];
    if (!classes.of(node).fields.some((field) => field.name === name)) throw new Error(`a ${node.name} has no ${name}`);
    node.fields[name] = value === null ? null : read(value);
  }
  return nodes[0];
}

/** The root of a parsed URL reply. Declarations with one key are one node, as hopc's reader has it. */
export function nodesOfUrlReply(reply, classes) {
  const declarations = new Map();
  const uses = [];
  const pending = [];
  const read = (value) => {
    if (value === null || typeof value !== "object") return value;
    if (Array.isArray(value)) return value.map(read);
    if ("__symbol__" in value) return { sym: value.__symbol__ };
    if ("__undefined__" in value) return UNSPECIFIED;
    if (!("__node__" in value)) return { kind: "no value of the dialect" };
    const node = { name: value.__node__.slice(3), fields: {} };
    if (classes.is(node, "Decl") && "key" in value) {
      if (declarations.has(value.key)) return declarations.get(value.key);
      declarations.set(value.key, node);
    }
    pending.push([node, value]);
    return node;
  };
  const root = read(reply.__ast__);
  for (const [node, members] of pending) {
    for (const { name, type } of classes.of(node).fields) {
      const value = members[name];
      if (value === undefined) continue;
      const isPosition = (name === "loc" || name === "endloc") && (typeof value === "string" || value[0]?.__symbol__ === "at");
      if (isPosition) node.fields[name] = POSITION;
      else if (value?.__ref__ !== undefined) uses.push([node, name, value.__ref__]);
      else node.fields[name] = type === "uint32" ? { kind: "u32", val: value } : read(value);
    }
  }
  for (const [node, name, key] of uses) node.fields[name] = declarations.get(key) ?? { kind: "dangling" };
  return root;
}

/** Each place in the tree as { node, field, parent }, parents first. A shared node has several. */
export function placesIn(root, classes) {
  const places = [{ node: root }];
  for (const parent of places) {
    if (places.length > 5e6) throw new Error("the tree has a cycle");
    for (const field of classes.of(parent.node).children) {
      const value = parent.node.fields[field];
      for (const node of Array.isArray(value) ? value : [value]) if (isNode(node)) places.push({ node, field, parent });
    }
  }
  return places;
}
