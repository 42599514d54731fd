// Replaces every node by a copy, so that the whole program is new.
import { rewrite } from "hopc";

export default function ({ ast, program }) {
  const copies = new Map();
  rewrite(ast, { J2SNode: (node) => (node === program ? node : copies.set(node, { ...node }).get(node)) });
  // Children have been replaced by now, but references still point at the originals.
  for (const copy of copies.values()) {
    for (const field of ["decl", "target", "from"]) {
      if (copies.has(copy[field])) copy[field] = copies.get(copy[field]);
    }
  }
}
