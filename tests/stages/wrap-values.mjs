// Puts (0, x) around each number, binary and conditional expression.
import { rewrite } from "hopc";

export default function ({ ast, expression }) {
  const wrap = (node) => expression(node)`(0, ${node})`;
  rewrite(ast, { J2SNumber: wrap, J2SBinary: wrap, J2SCond: wrap });
}
