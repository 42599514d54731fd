// Puts a statement first in each function.
import { rewrite } from "hopc";

export default function ({ ast, statement }) {
  rewrite(ast, {
    J2SFun(f) {
      f.body.nodes.unshift(statement(f)`void 0;`);
    },
  });
}
