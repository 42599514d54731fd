// Puts parentheses around every expression.
import { rewrite } from "hopc";

export default function ({ ast }) {
  // The tree holds these as expressions, but JavaScript does not.
  const parts = new Set();
  const keepKey = (node) => void (node.computed || parts.add(node.name));
  const isPart = (node) =>
    parts.has(node) ||
    ["J2SSpread", "J2SArrayAbsent", "J2SUndefined", "J2SSuper"].includes(node.__node__) ||
    node.id?.__symbol__ === "super" ||
    node.private;
  const keepValue = (node) => void parts.add(node.val);
  rewrite(ast, {
    J2SPatternItem: keepKey,
    J2SPropertyInit(node) {
      keepKey(node);
      parts.add(node.get).add(node.set);
      if (node instanceof ast.J2SMethodPropertyInit) keepValue(node);
    },
    J2SDeclFun: keepValue,
    J2SDeclClass: keepValue,
    J2SExportDefault: (node) => void (node.declaration && parts.add(node.expr)),
  });
  rewrite(ast, { J2SExpr: (node) => (isPart(node) ? node : new ast.J2SParen(node, { expr: node })) });
}
