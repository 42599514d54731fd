// What users wrote or saved with release 0.1.0. Its trace is in trace_viewers.test.mjs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { hopstage, root, run, scratchFolder } from "../support/hopstage.mjs";

const args = ["--stages", join(root, "tests/fixtures/first-release/stages")];

test("the stages of its tutorial and manual do what they did", () => {
  const cwd = scratchFolder();
  writeFileSync(
    join(cwd, "prices.js"),
    "function perItem(total, count) {\n  return total / count;\n}\nconsole.log(perItem(12, 4), perItem(12, 0));\n",
  );
  const printedAfter = (stage) =>
    execFileSync(process.execPath, { input: run(stage, "prices.js", { args, cwd }), encoding: "utf8" });
  assert.equal(run("divisions-noted", "prices.js", { emit: "messages", args, cwd }), "prices.js:2:16: a division\n");
  assert.equal(printedAfter("divisions-guarded"), "3 12\n");
  assert.equal(printedAfter("samples"), "here\nhere\nhere\n8 12\n");
});

// So the tests of today's bridge hold for a saved one too.
test("a bridge is the same file as it wrote", () => {
  const { stdout } = hopstage(["bridge", "identity"]);
  assert.equal(createHash("sha256").update(stdout).digest("hex"), "1a901b5b0f6013d9fa5cfd12907bb1f47a729e4cdf63212467193c5097f34120");
});
