// Removes all parentheses, which leaves them to the printer.
import { rewrite } from "hopc";

export default function ({ ast }) {
  rewrite(ast, { J2SParen: (node) => node.expr });
}
