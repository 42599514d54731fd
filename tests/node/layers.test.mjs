// Includes run one way: a folder may include only itself and those listed before it.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { root } from "../support/hopstage.mjs";

const within = (parent, folders) => folders.map((folder) => join(parent, folder));
const order = [
  ...within("schema", ["base", "classes", "graph", "source", "parse", "print", "keep", "maps", "bindings", "links", "hopc", "template", "pattern"]),
  ...within("schema/wire", ["text", "url", "graph", "json", "."]),
  ...within("schema", ["literate", "views", "javascript", "."]),
  ...within("stages", ["findings", ".", "pipeline", "instrument", "cover"]),
  ...within("stages/trace", ["reader", "viewers", "rewrite", "."]),
  ...within("stages/highlight", ["reports", "site", "."]),
  "stages/cover/report",
  ...within("stages/user", ["process", "command", "rules", "script", "."]),
  ...within("server", ["cases", "http", "bridge", "page", "service", "project", "exec", "hopc", ".", "cli"]),
];

test("no folder includes one above it", () => {
  const upward = [];
  let includes = 0;
  for (const top of ["schema", "stages", "server"]) {
    for (const name of readdirSync(join(root, top), { recursive: true })) {
      if (!/\.[ch]pp$/.test(name)) continue;
      const file = join(top, name);
      assert.ok(order.includes(dirname(file)), `${dirname(file)} has no place in the order`);
      for (const [, included] of readFileSync(join(root, file), "utf8").matchAll(/^#include "(.*)"/gm)) {
        includes++;
        if (order.indexOf(dirname(included)) > order.indexOf(dirname(file))) upward.push(`${file}: ${included}`);
      }
    }
  }
  assert.ok(includes > 300);
  assert.deepEqual(upward, []);
});
