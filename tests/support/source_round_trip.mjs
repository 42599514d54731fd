// Sends source through a server: parse, print, and parse again.
import * as acorn from "acorn";

/** True if acorn reads the text, as a module or else as a script. */
export function acornAccepts(source, isModule) {
  const options = { ecmaVersion: "latest", sourceType: isModule ? "module" : "script" };
  try {
    acorn.parse(source, options);
    return true;
  } catch {
    return false;
  }
}

/** Gives { status, text }. */
export async function postSource(server, source, { emit = "js", file = "test.js" } = {}) {
  const query = new URLSearchParams({ emit, file });
  const request = { method: "POST", headers: { "content-type": "text/javascript" }, body: source };
  const reply = await fetch(`${server.url}/hop/identity?${query}`, request);
  return { status: reply.status, text: await reply.text() };
}

// Where things stand, how a string was spelled, and hopc's numbering of declarations.
const LAYOUT_FIELDS = new Set(["loc", "endloc", "escape", "source-map"]);
const GENERATED_NUMBER = /(?<=^(%obj|%tmp|%dots|%hole|%i|__with|\*|g)|@.*:)\d+/;

/** The graph of an `emit=json` reply as lines, without what layout decides. Sharing counts. */
export function graphLines(json) {
  const { root, nodes } = JSON.parse(json);
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const order = new Map([[root, 0]]);
  const spell = (value) => {
    if (Array.isArray(value)) return value.map(spell);
    if (value?.sym !== undefined) return { sym: value.sym.replace(GENERATED_NUMBER, "") };
    if (value?.node === undefined) return value;
    if (!order.has(value.node)) order.set(value.node, order.size);
    return `${byId.get(value.node).class}#${order.get(value.node)}`;
  };
  const lines = [];
  for (const id of order.keys()) {
    const node = byId.get(id);
    for (const [name, value] of Object.entries(node.fields)) {
      if (LAYOUT_FIELDS.has(name) || (name === "key" && node.class !== "J2SSwitch")) continue;
      lines.push(`${node.class}.${name} ${JSON.stringify(spell(value))}`);
    }
  }
  return lines;
}

/** Undefined if the source prints to what acorn accepts and parses back the same; else { cause, detail }. */
export async function roundTripFault(server, source, isModule) {
  const file = isModule ? "test.mjs" : "test.js";
  const printed = await postSource(server, source, { file });
  if (printed.status !== 200) return { cause: printed.text.split("\n")[0], detail: printed.text };
  if (!acornAccepts(printed.text, isModule)) return { cause: "acorn refuses the print", detail: printed.text };
  const before = await postSource(server, source, { file, emit: "json" });
  const after = await postSource(server, printed.text, { file, emit: "json" });
  if (after.status !== 200) return { cause: "the print does not parse", detail: after.text };
  const [wanted, found] = [graphLines(before.text), graphLines(after.text)];
  const index = wanted.findIndex((line, at) => line !== found[at]);
  if (index < 0) return undefined;
  return {
    cause: `${wanted[index].split(" ")[0]} differs`,
    detail: `${wanted[index]}\n${found[index]}\n${printed.text}`,
  };
}
