// Turns each multiplication into an addition
//
//   n * n   becomes   n + n
//
// This changes what the program computes: it shows that an edit reaches the compiler.
// ../cpp/main.cpp is the same stage in C++.
import { rewrite } from "hopc";

/** @type {import("hopc").Stage} */
export default function ({ ast, note }) {
  rewrite(ast, {
    J2SBinary(node) {
      if (node.op.__symbol__ !== "*") return;
      node.op = "+";
      note(node, "replaced `*` with `+`");
    },
  });
}
