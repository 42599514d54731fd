// Renames each variable whose name the program cannot see.
import { rewrite } from "hopc";

export default function ({ ast, program, bindings, rename }) {
  const table = bindings();
  const bare = (node) => (node instanceof ast.J2SParen ? bare(node.expr) : node);
  // A function or class can take its name from the variable that it is put in.
  const naming = new Set();
  const notePair = (target, value) => {
    if (bare(value) instanceof ast.J2SFun || bare(value) instanceof ast.J2SClass) naming.add(table.of(bare(target)));
  };
  rewrite(ast, {
    J2SDeclInit: (node) => notePair(node, node.val),
    J2SAssig: (node) => notePair(node.lhs, node.rhs),
    J2SPatternItem: (node) => notePair(node.target, node.default),
  });

  table.all().forEach((binding, index) => {
    if (["function", "class", "service", "arguments", "global"].includes(binding.kind)) return;
    if (binding.dynamic || naming.has(binding)) return;
    // What a script declares at its top is shared with other scripts.
    if (binding.scope.node === program && !program.ismodule) return;
    try {
      rename(binding.declarations[0], `renamed$${index}`);
    } catch (error) {
      if (error.code !== "bad-rename") throw error;
    }
  });
}
