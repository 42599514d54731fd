// Puts a call around each returned value.
import { rewrite } from "hopc";

export default function ({ ast, expression }) {
  rewrite(ast, {
    J2SReturn(node) {
      // In an async generator `return undefined` awaits, and a bare `return;` does not.
      if (node.expr instanceof ast.J2SUndefined) return;
      node.expr = expression(node)`((x) => x)(${node.expr})`;
    },
  });
}
