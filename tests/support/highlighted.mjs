// Checks of highlight's reports against acorn and ESLint, for any source.
import assert from "node:assert/strict";
import { parse } from "acorn";
import { Linter } from "eslint";

const REFERENCES = { amp: "&", lt: "<", gt: ">", quot: '"', "#13": "\r" };

/** The text, ids and links of a page. */
export function readPage(html) {
  const markup = html.replace(/<(script|style)>[^]*?<\/\1>/g, "");
  const code = /<code>([^]*)<\/code>/.exec(markup)?.[1] ?? "";
  const tags = markup.match(/<[^>]*>/g).join("");
  const values = (name) => [...tags.matchAll(new RegExp(` ${name}="([^"]*)"`, "g"))].map((match) => match[1]);
  return {
    text: code.replace(/<[^>]*>/g, "").replace(/&([^;]*);/g, (_, name) => REFERENCES[name]),
    ids: values("id"),
    links: values("href").filter((href) => !href.startsWith("data:")),
  };
}

/** A page's links by their index in the source, and the index of each id. */
export function readCode(html) {
  const [hrefs, ids] = [new Map(), new Map()];
  let index = 0;
  for (const [, tag, text] of /<pre class="hopstage"[^>]*>(<code>[^]*?)<\/code>/.exec(html)[1].matchAll(/(<[^>]*>)([^<]*)/g)) {
    const [href, id] = ["href", "id"].map((name) => new RegExp(` ${name}="([^"]*)"`).exec(tag)?.[1]);
    if (href && text) hrefs.set(index, href);
    if (id) ids.set(id, index);
    index += text.replace(/&[^;]*;/g, "&").length;
  }
  return { hrefs, ids };
}

/** Ids are unique, and every link within the page has its target. Gives the code's text. */
export function checkPage(html, what) {
  const { text, ids, links } = readPage(html);
  const targets = new Set(ids);
  assert.equal(targets.size, ids.length, `${what}: an id is repeated`);
  for (const link of links.filter((href) => href.startsWith("#"))) {
    assert.ok(targets.has(decodeURIComponent(link.slice(1))), `${what}: ${link} leads nowhere`);
  }
  return text;
}

/** "script" or "module", whichever acorn accepts; undefined for neither. */
export function sourceTypeOf(source) {
  return ["script", "module"].find((sourceType) => {
    try {
      return parse(source, { ecmaVersion: "latest", sourceType });
    } catch {
      return false;
    }
  });
}

/** Each variable's name where ESLint and the tokens differ on its definition, as "name@index". */
export function differencesFromEslint(source, tokens) {
  const linter = new Linter();
  const languageOptions = { ecmaVersion: "latest", sourceType: sourceTypeOf(source) };
  linter.verify(source, { languageOptions, linterOptions: { noInlineConfig: true } });
  const byIndex = new Map();
  const sites = new Map();
  let index = source.startsWith("\uFEFF") ? -1 : 0;
  for (const token of tokens) {
    byIndex.set(index, token);
    if (token.definitionSite?.here) sites.set(token.definitionSite.anchor, index);
    index += token.text.length;
  }
  const differences = [];
  let compared = 0;
  const compare = (identifier, variable) => {
    const token = byIndex.get(identifier.range[0]);
    const site = sites.get(token?.definitionSite?.anchor);
    const declared = variable?.identifiers.map((declaration) => declaration.range[0]) ?? [];
    const agrees = declared.length
      ? declared.includes(site)
      : site === undefined && ["global", "builtin"].includes(token?.atoms[0]);
    compared++;
    if (!agrees) differences.push(`${identifier.name}@${identifier.range[0]}`);
  };
  for (const scope of linter.getSourceCode().scopeManager.scopes) {
    for (const { identifier, resolved } of scope.references) {
      // ESLint leaves names unresolved under `with` and `eval`.
      let variable = resolved;
      for (let outer = scope; outer && !variable; outer = outer.upper) variable = outer.set.get(identifier.name);
      compare(identifier, variable);
    }
    for (const variable of scope.variables) variable.identifiers.forEach((name) => compare(name, variable));
  }
  return { differences, compared };
}

/** From the index of each declared name to the end of its declaration, as acorn sees them. */
export function endsByName(source) {
  const ends = new Map();
  const pending = [[parse(source, { ecmaVersion: "latest", sourceType: sourceTypeOf(source) })]];
  for (const [node, parent] of pending) {
    if (/^(Function|Class)/.test(node.type) && node.id) ends.set(node.id.start, node.end);
    if (node.type === "MethodDefinition" && node.kind !== "get") ends.set(node.key.start, node.end);
    if (node.type === "VariableDeclaration" && (!parent.type.startsWith("For") || parent.body === node)) {
      for (const { id, end } of node.declarations) ends.set(id.start, node.declarations.length === 1 ? node.end : end);
    }
    for (const child of Object.values(node).flat()) if (child?.type) pending.push([child, node]);
  }
  return ends;
}
