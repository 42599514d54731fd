// Compares the links of a site with "go to definition" of TypeScript's language service, on a
// seeded sample of uses in each package. Exits with 1 if any link is wrong.
//
//   node tests/bench/links.mjs [--seed N] [--uses N] [--misses] [PACKAGE_FOLDER...]
//
// A use is a name that declares nothing. TypeScript sees only the JavaScript, as the site does.
//
// - It stops at a name that passes another on, such as `exports.a = b`, where a site goes further.
//   So it is asked again there, and a link is "right" if it leads to any step of that way.
// - It may point into a JSDoc type. A link that differs is "right in code" if TypeScript agrees
//   once the comments are blank.
// - Of several `this.x = ...` in a class and its ancestors, it names some. A link to another of them,
//   or to the accessor that they call, is the "same field".
// - It also resolves the words `exports` and `module`, which no file declares and a site never
//   links. The share is given with them and without.
import { readdirSync, readFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import ts from "typescript";
import { readCode } from "../support/highlighted.mjs";
import { hopstage, root, scratchFolder, seededRandom } from "../support/hopstage.mjs";
import { printTable } from "./inputs.mjs";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: "string" }, uses: { type: "string" }, misses: { type: "boolean" } },
});
const packages = ["ajv/dist", "eslint/lib", "three/src", "lodash-es"].map((name) => join(root, "tests/node_modules", name));

// TypeScript does not read JavaScript under node_modules as a project's own, so it is given the
// files under this name.
const PLACE = "/package";

function languageService(folder, edit = (text) => text) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => /\.[cm]?js$/.test(name) && !/node_modules/.test(name));
  const texts = new Map(names.sort().map((name) => [join(PLACE, name), edit(readFileSync(join(folder, name), "utf8"))]));
  const read = (path) => texts.get(path) ?? (path.startsWith(PLACE) ? undefined : ts.sys.readFile(path));
  const service = ts.createLanguageService({
    getCompilationSettings: () => ({ allowJs: true, types: [], target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.Preserve }),
    getScriptFileNames: () => [...texts.keys()],
    getScriptVersion: () => "1",
    getProjectVersion: () => "1",
    getScriptSnapshot: (path) => (read(path) === undefined ? undefined : ts.ScriptSnapshot.fromString(read(path))),
    getCurrentDirectory: () => PLACE,
    getDefaultLibFileName: ts.getDefaultLibFilePath,
    fileExists: (path) => read(path) !== undefined,
    readFile: read,
  });
  const program = service.getProgram();
  return { service, checker: program.getTypeChecker(), files: new Map([...texts.keys()].map((path) => [path, program.getSourceFile(path)])) };
}

function usesIn(file) {
  const uses = [];
  for (const pending = [file]; pending.length > 0; ) {
    const node = pending.pop();
    const { parent } = node;
    if (isAssignment(node) && node.left.getText() === "module.exports") {
      uses.push(node.left.expression);
      pending.push(node.right);
      continue;
    }
    if (ts.isMemberName(node) && (parent.name !== node || ts.isPropertyAccessExpression(parent))) uses.push(node);
    ts.forEachChild(node, (child) => void pending.push(child));
  }
  return uses;
}

const isAssignment = (node) => ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken;
const lastValue = (node) => (isAssignment(node) ? lastValue(node.right) : node);

/** The smallest node that holds a span. */
function nodeAt(file, { start, length }) {
  let node = file;
  for (let inner = file; inner; inner = ts.forEachChild(node, (child) => (child.getStart() <= start && start + length <= child.end ? child : undefined))) {
    node = inner;
  }
  return node;
}

/** The name that a definition is written with, and the value that it is given. */
function partsOf(node) {
  if (ts.isMemberName(node) || ts.isStringLiteral(node)) node = node.parent;
  if (isAssignment(node)) node = node.left;
  if (ts.isPropertyAccessExpression(node) && isAssignment(node.parent)) return { name: node.name, value: lastValue(node.parent) };
  if (ts.isShorthandPropertyAssignment(node) || ts.isBindingElement(node)) return { name: node.name, value: node.name };
  if (ts.isImportClause(node) || ts.isImportSpecifier(node)) return { name: node.name, value: node.name };
  if (ts.isNamespaceImport(node)) return { name: node.name, path: node.parent.parent.moduleSpecifier };
  if (ts.isExportAssignment(node)) return { name: node.getChildAt(1), value: node.expression };
  if (ts.isCallExpression(node) && node.expression.getText() === "Object.defineProperty") {
    const getter = node.arguments[2].properties?.find((member) => member.name?.getText() === "get");
    return { name: node.arguments[1], value: getter?.initializer?.body?.statements?.[0]?.expression };
  }
  const isValue = ts.isFunctionExpression(node) || ts.isArrowFunction(node) || ts.isClassExpression(node);
  if (isValue && !node.name) return partsOf(node.parent);
  return { name: node.name ?? node.modifiers?.at(-1) ?? node, value: node.initializer };
}

/** Each step from a use to its definition, as "file" or "file@index". */
function waysOf({ service, files }, use) {
  const steps = new Set();
  const asked = new Set([use]);
  for (const node of asked) {
    for (const { fileName, textSpan, kind } of service.getDefinitionAtPosition(node.getSourceFile().fileName, node.getStart()) ?? []) {
      const file = files.get(fileName);
      if (!file) continue;
      if (kind === "script" || (kind === "module" && textSpan.start <= file.getStart())) {
        steps.add(fileName);
        continue;
      }
      const { name, value, path } = partsOf(nodeAt(file, textSpan));
      if (value && ts.isVoidExpression(value) && /^exports\./.test(name.parent.getText())) continue; // a placeholder
      steps.add(`${fileName}@${name.getStart()}`);
      // In `module.exports = function f() {}`, both names are the function's.
      const named = name.parent;
      if (named && ts.isExpression(named) && isAssignment(named.parent) && named.parent.right === named) {
        steps.add(`${fileName}@${partsOf(named.parent).name.getStart()}`);
      }
      if (path) asked.add(path);
      if (value && ts.isIdentifier(value)) asked.add(value);
      if (value && ts.isPropertyAccessExpression(value)) asked.add(value.name);
    }
  }
  return steps;
}

/** For the `this.x` of an assignment, or an accessor: its class or constructor, and their ancestors. */
function lineageOf(checker, access) {
  const isField = access.expression?.kind === ts.SyntaxKind.ThisKeyword && isAssignment(access.parent);
  if (!isField && !ts.isAccessor(access)) return [];
  const lineage = [ts.findAncestor(access, (node) => ts.isClassLike(node) || ts.isFunctionDeclaration(node))];
  for (const heir of lineage) {
    const parent = heir?.heritageClauses?.[0].types[0].expression;
    if (parent) lineage.push(checker.getTypeAtLocation(parent).symbol?.valueDeclaration);
  }
  return lineage.filter(Boolean);
}

function isSameField(typescript, use, ours, theirs) {
  const nameAt = (step) => nodeAt(typescript.files.get(step.split("@")[0]), { start: +step.split("@")[1], length: 1 });
  if (![ours, theirs].every((step) => step.includes("@") && nameAt(step).text === use.text)) return false;
  const [one, other] = [ours, theirs].map((step) => lineageOf(typescript.checker, nameAt(step).parent));
  return !ts.isAccessor(nameAt(theirs).parent) && (one.includes(other[0]) || other.includes(one[0]));
}

const withoutDocs = (text) => text.replaceAll("/**", "/* ");

/** Gives a function from a use to the place that its link leads to, in the form of `waysOf`. */
function siteOf(folder) {
  const site = scratchFolder();
  const { status, stderr } = hopstage(["site", folder, "-o", site]);
  if (status !== 0) throw new Error(stderr);
  const pages = new Map();
  const pageOf = (path) => pages.get(path) ?? pages.set(path, readCode(readFileSync(path, "utf8"))).get(path);
  return (use) => {
    const page = join(site, `${relative(PLACE, use.getSourceFile().fileName)}.html`);
    const href = pageOf(page).hrefs.get(use.getStart());
    if (href === undefined) return undefined;
    const url = new URL(href, pathToFileURL(page));
    const file = join(PLACE, relative(site, fileURLToPath(url)).replace(/\.html$/, ""));
    const anchor = decodeURIComponent(url.hash.slice(1));
    if (/^L\d+$/.test(anchor)) return `${file}:${anchor.slice(1)}`;
    return anchor ? `${file}@${pageOf(fileURLToPath(url)).ids.get(anchor)}` : file;
  };
}

function compare(folder) {
  const typescript = languageService(folder);
  const linkOf = siteOf(folder);
  const lineOf = (step) => step.replace(/(.*)@(\d+)$/, (_, file, index) => `${file}:${typescript.files.get(file).getLineAndCharacterOfPosition(+index).line + 1}`);
  const uses = [...typescript.files.values()].flatMap(usesIn);
  const random = seededRandom(Number(options.seed ?? 1));
  let bare;
  const judge = (use, ours, theirs) => {
    const holds = (steps) => steps.has(ours) || [...steps].map(lineOf).includes(ours);
    if (theirs.size === 0) return ours ? "only we link" : undefined;
    if (!ours) return /^(exports|module)$/.test(use.text) ? "exports, module" : "missed";
    if (holds(theirs)) return "right";
    if ([...theirs].some((step) => isSameField(typescript, use, ours, step))) return "same field";
    bare ??= languageService(folder, withoutDocs);
    const again = nodeAt(bare.files.get(use.getSourceFile().fileName), { start: use.getStart(), length: use.getWidth() });
    return holds(waysOf(bare, again)) ? "right in code" : "wrong";
  };
  const columns = ["uses", "resolved", "right", "right in code", "same field", "wrong", "missed", "exports, module", "only we link"];
  const row = Object.fromEntries(columns.map((name) => [name, 0]));
  for (; row.uses < Number(options.uses ?? 2000) && uses.length > 0; row.uses++) {
    const [use] = uses.splice(random(uses.length), 1);
    const [theirs, ours] = [waysOf(typescript, use), linkOf(use)];
    const lines = [...theirs].map(lineOf);
    const verdict = judge(use, ours, theirs);
    if (theirs.size > 0) row.resolved++;
    if (verdict) row[verdict]++;
    if (verdict === "wrong" || (options.misses && verdict && !/^(right|exports, module)$/.test(verdict))) {
      const text = (ts.isPropertyAccessExpression(use.parent) && use.parent.name === use ? use.parent : use).getText().replace(/\s+/g, " ").slice(-60);
      console.log(`${verdict}: ${lineOf(`${use.getSourceFile().fileName}@${use.getStart()}`)} ${text}, ours ${ours ? lineOf(ours) : "none"}, theirs ${lines.slice(0, 3).join(" ")}`.replaceAll(`${PLACE}/`, ""));
    }
  }
  const linked = row.right + row["right in code"] + row["same field"];
  return {
    package: relative(join(root, "tests/node_modules"), folder),
    ...Object.fromEntries(columns.map((name) => [name, String(row[name])])),
    "linked, %": (100 * linked) / row.resolved,
    "without those words": (100 * linked) / (row.resolved - row["exports, module"]),
  };
}

const rows = (positionals.length > 0 ? positionals.map((folder) => resolve(folder)) : packages).map(compare);
printTable(rows);
process.exitCode = rows.some((row) => row.wrong > 0) ? 1 : 0;
