// The small changes that can be made to the functions of a source.
import { parse } from "acorn";

const OTHER_OPERATOR = {
  "<": "<=", "<=": "<", ">": ">=", ">=": ">", "===": "!==", "!==": "===", "==": "!=", "!=": "==",
  "&&": "||", "||": "&&", "+": "-", "-": "+", "*": "/", "/": "*", "+=": "-=", "-=": "+=", "++": "--", "--": "++",
};

const childrenOf = (node) => Object.entries(node).flatMap(([key, value]) => (key === "key" ? [] : [value].flat())).filter((child) => child?.type);
const isFunction = (node) => node.type.includes("Function");
const holdsFunction = (node) => isFunction(node) || childrenOf(node).some(holdsFunction);

function mutantOf(node, parent, source) {
  const text = (part) => source.slice(part.start, part.end);
  const other = OTHER_OPERATOR[node.operator];
  if (node.type === "UpdateExpression") return node.prefix ? other + text(node.argument) : text(node.argument) + other;
  if (other && node.left) return `${node.type === "AssignmentExpression" ? text(node.left) : `(${text(node.left)})`} ${other} (${text(node.right)})`;
  if (node.operator === "!") return text(node.argument);
  if (typeof node.value === "boolean") return String(!node.value);
  if (typeof node.value === "number") return String(node.value + 1);
  if (parent.test === node && parent.type !== "SwitchCase") return `!(${text(node)})`;
}

/** Each has the expression's extent, its `original` and `mutated` text, and the function around it. */
export function mutationsOf(source) {
  const found = [];
  const statementStarts = new Set();
  const visit = (node, parent, functions) => {
    if (node.type === "ExpressionStatement" && /Block|SwitchCase/.test(parent.type)) statementStarts.add(node.start);
    const mutated = functions.length > 0 && mutantOf(node, parent, source);
    const original = source.slice(node.start, node.end);
    // A replay holds both texts, and must keep the lines and the functions of the plain mutant.
    if (mutated && !original.includes("\n") && !holdsFunction(node)) {
      const [inside, outer] = functions;
      const { start, end } = node;
      found.push({ start, end, original, mutated, opensStatement: statementStarts.has(start), functionEnd: inside.end, outerStart: outer?.start ?? -1 });
    }
    for (const child of childrenOf(node)) visit(child, node, isFunction(node) ? [node, ...functions] : functions);
  };
  visit(parse(source, { ecmaVersion: "latest", sourceType: "module" }), undefined, []);
  return found;
}

/** The source with another expression in the mutation's place. */
export function withExpression(source, { start, end, opensStatement }, expression) {
  // Without semicolons, a statement that starts with `(` would continue the one before.
  return `${source.slice(0, start)}${opensStatement ? ";" : ""}(${expression})${source.slice(end)}`;
}
