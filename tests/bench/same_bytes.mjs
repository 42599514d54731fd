// Sends every JavaScript file under some folders through `identity`. The reply must be the same
// bytes, and `emit=formatted` must parse back to the same tree. It exits with 1 if one is not, or if
// a file is refused that acorn reads.
//
//   node tests/bench/same_bytes.mjs FOLDER...
import { readFileSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { parse } from "acorn";
import { serve } from "../support/hopstage.mjs";

const folders = process.argv.slice(2);
if (folders.length === 0) {
  console.error("usage: node tests/bench/same_bytes.mjs FOLDER...");
  process.exit(2);
}
const files = folders
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
  .filter((file) => /\.[cm]?js$/.test(file) && statSync(file, { throwIfNoEntry: false })?.isFile());

const server = await serve(["--log", "off", "--max-runs", "0"]);

/** Gives { bytes } or { refusal }. */
async function ask(file, body, emit) {
  const query = new URLSearchParams({ emit, file: basename(file) });
  const headers = { "content-type": "text/javascript", accept: "application/json" };
  const reply = await fetch(`${server.url}/hop/identity?${query}`, { method: "POST", headers, body });
  if (reply.ok) return { bytes: Buffer.from(await reply.arrayBuffer()) };
  const { code, detail } = await reply.json();
  return { refusal: `${code}: ${detail.split("\n")[0]}` };
}

/** Null if it is neither a script nor a module. */
function acornTree(bytes, sourceTypes = ["script", "module"]) {
  for (const sourceType of sourceTypes) {
    try {
      return parse(bytes.toString(), { ecmaVersion: "latest", sourceType, allowReturnOutsideFunction: true });
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
    }
  }
  return null;
}

const literal = (value) => ({ type: "Literal", value });

/** Spellings that the tree does not keep: `a["b"]` for `a.b`, `+1` for `1`, a template for a string. */
function plain(node) {
  if (node.type === "TemplateLiteral" && node.expressions.length === 0) return literal(node.quasis[0].value.cooked);
  if (node.type === "UnaryExpression" && "+-".includes(node.operator)) {
    const { type, value } = plain(node.argument);
    if (type === "Literal" && typeof value === "number") return literal(node.operator === "-" ? -value : value);
  }
  if (node.type === "ImportSpecifier" && node.imported.name === "default") return { type: "ImportDefaultSpecifier", local: node.local };
  if (node.type === "TemplateElement") return literal(node.value.cooked);
  const key = "property" in node ? "property" : "key";
  if (node.type === "MemberExpression" && node.computed) return { ...node, computed: false };
  if (node[key]?.type !== "Identifier" || node.computed) return node;
  return { ...node, [key]: literal(node[key].name) };
}

/** The first place in `before` where the trees differ, or undefined. */
function firstDifference(before, after) {
  for (const pending = [[before, after, 0]]; pending.length > 0; ) {
    const [one, other, at] = pending.pop();
    if (typeof one !== "object" || typeof other !== "object" || !one || !other) {
      if (!Object.is(one, other)) return at;
      continue;
    }
    const [left, right] = [one, other].map((each) => (each.type ? plain(each) : each));
    for (const key of new Set([...Object.keys(left), ...Object.keys(right)])) {
      if (!["start", "end", "raw", "directive", "bigint"].includes(key)) pending.push([left[key], right[key], one.start ?? at]);
    }
  }
  return undefined;
}

/** acorn judges what it can read. For Hop's syntax, the text must format to itself. */
async function faultOfFormatted(file, source) {
  const { bytes, refusal } = await ask(file, source, "formatted");
  if (refusal) return refusal;
  const before = acornTree(source);
  if (!before) {
    const again = await ask(file, bytes, "formatted");
    const words = (text) => text.toString().replace(/\s+/g, " ");
    return again.refusal ?? (words(again.bytes) === words(bytes) ? undefined : "it formats to another text");
  }
  const after = acornTree(bytes, [before.sourceType]);
  if (!after) return "acorn refuses the formatted text";
  // A module that shows no import or export is given `export {}`.
  if (after.body.length === before.body.length + 1 && after.body.at(-1).specifiers?.length === 0) after.body.pop();
  const at = firstDifference(before, after);
  return at === undefined ? undefined : `another tree at ${JSON.stringify(source.toString().slice(at, at + 60))}`;
}

const lists = { "Left out as JSX": [], "Left out as illegal": [], Wrong: [] };
try {
  for (const file of files) {
    const source = readFileSync(file);
    const { bytes, refusal } = await ask(file, source, "js");
    if (refusal) {
      const reason = /JSX/.test(refusal) ? "Left out as JSX" : "Left out as illegal";
      lists[acornTree(source) ? "Wrong" : reason].push(`${file}: ${refusal}`);
      continue;
    }
    const fault = bytes.equals(source) ? await faultOfFormatted(file, source) : "other bytes";
    if (fault) lists.Wrong.push(`${file}: ${fault}`);
  }
} finally {
  await server.stop();
}
for (const [title, lines] of Object.entries(lists)) console.log([`${title}: ${lines.length}`, ...lines].join("\n  "));
console.log(`The same: ${files.length - Object.values(lists).flat().length} of ${files.length} files`);
process.exitCode = lists.Wrong.length > 0 ? 1 : 0;
