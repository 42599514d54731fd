// Puts a block around each branch, each loop's body, and each statement that declares nothing in its block.
import { rewrite } from "hopc";

export default function ({ ast }) {
  const kinds = ["StmtExpr", "If", "Loop", "Switch", "Try", "Throw", "Return", "Break", "With"];
  const block = (node) => new ast.J2SBlock(node, { nodes: [node] });
  const isVar = (node) => node instanceof ast.J2SVarDecls && node.decls[0].binder.__symbol__ === "var";
  const isPlain = (node) => kinds.some((kind) => node instanceof ast[`J2S${kind}`]);
  rewrite(ast, {
    J2SSeq(list) {
      // A `var` at the top may be exported.
      const isTop = list instanceof ast.J2SProgram;
      list.nodes = list.nodes.map((node) => (isPlain(node) || (!isTop && isVar(node)) ? block(node) : node));
    },
    J2SIf(node) {
      node.then = block(node.then);
      node.else = block(node.else);
    },
    J2SLoop(node) {
      node.body = block(node.body);
    },
  });
}
