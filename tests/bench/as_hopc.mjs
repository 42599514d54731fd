// Spells a program as hopc 3.7 would send it, so that the wire readers can be timed on libraries
// of which there is no capture.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "../support/hopstage.mjs";

const tableText = readFileSync(join(root, "schema/classes/hopc-3.7.json"), "utf8").trimEnd();
const classes = new Map(JSON.parse(tableText).map((entry, index) => [entry.name, { ...entry, index }]));
for (const entry of classes.values()) entry.all = [...(classes.get(entry.super)?.all ?? []), ...entry.fields];

// The form leaves out what hopc computes; of that, only a declaration's key matters here.
const valueOf = (node, name) => (name in node.fields ? node.fields[name] : name === "key" ? node.id : 0);

/** From the parsed output of emit=json with tree=hopc. */
function graphRequest(form) {
  const isRoot = (node) => node.id === form.root;
  const order = [form.nodes.find(isRoot), ...form.nodes.filter((node) => !isRoot(node))];
  const rowOf = new Map(order.map((node, row) => [node.id, row]));
  const rows = order.map((node) => {
    const { index, all } = classes.get(node.class);
    const row = [index, ...all.map(({ name }) => valueOf(node, name))];
    return JSON.stringify(row, (key, value) => (key === "node" ? rowOf.get(value) : value));
  });
  const graph = `{"version":1,"file":${JSON.stringify(form.file)},"nodes":[\n${rows.join(",\n")}],\n"classes":${tableText}}`;
  return `{"graph":${graph},\n"config":{},\n"source":${JSON.stringify(form.source)}}\n`;
}

/** The same for the URL dialect. The program must have no class, as for hopc. */
function urlRequest(form) {
  const nodes = new Map(form.nodes.map((node) => [node.id, node]));
  const spell = (value) => {
    if (Array.isArray(value)) return `[${value.map(spell).join(", ")}]`;
    if (value === null || typeof value !== "object") return JSON.stringify(value);
    if ("node" in value) return spellNode(nodes.get(value.node));
    if ("sym" in value) return `{ "__symbol__": "${value.sym}" }`;
    if ("at" in value) return `"${form.file}:${value.at}"`;
    return "bytes" in value ? '"?"' : String(value.float ?? value.u32 ?? value.int);
  };
  const spellNode = (node) => {
    const member = ({ name, info }) => {
      const value = valueOf(node, name);
      if (!info.includes("jsonref") || !value) return `"${name}": ${spell(value)}`;
      const key = valueOf(nodes.get(value.node), "key");
      return `"${name}": {"__ref__": ${key}, "__nodeType__": "${node.class}", "loc": ${spell(node.fields.loc)}}`;
    };
    if (node.class === "J2SReturn") {
      const members = ["loc", "exit", "tail", "expr"].map((name) => member({ name, info: [] }));
      return `{ "__node__": "J2SReturn",${members.join(", ")}}`;
    }
    const sent = classes.get(node.class).all.filter(({ info }) => !info.includes("nojson"));
    return `{ "__node__": "${node.class}", ${sent.reverse().map(member).join(", ")} }`;
  };
  return `{ "ast": { "__ast__": ${spellNode(nodes.get(form.root))} }, "config": {}}`;
}

/** Saves a program as source, as a request in each dialect and in the JSON form, and gives the paths. */
export function writeRequests(folder, name, source) {
  const save = (ending, text) => (writeFileSync(join(folder, name + ending), text), join(folder, name + ending));
  const json = (...args) => run("identity", `${name}.js`, { emit: "json", args, cwd: folder });
  const files = { source: save(".js", source) };
  const form = JSON.parse(json("--tree", "hopc"));
  return { ...files, graph: save(".graph.request", graphRequest(form)), url: save(".url.request", urlRequest(form)), json: save(".json", json()) };
}
