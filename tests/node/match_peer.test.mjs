// Twenty patterns on three real packages, against ast-grep. Each difference must be of a kind that
// docs/rules.md lists.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parseExpressionAt } from "acorn";
import { astGrep, copyOfPackages } from "../support/ast_grep.mjs";
import { hopstage, scratchFolder } from "../support/hopstage.mjs";

const patterns = [
  "$A.indexOf($B) !== -1",
  "$A === undefined",
  "typeof $A === 'function'",
  "$A.push($$$ITEMS)",
  "$A.call($THIS, $$$REST)",
  "$F($$$, true)",
  "Math.max($A, $B)",
  "Object.keys($A)",
  "new $C($$$ARGS)",
  "this.$P = $V",
  "$A[$B] = $C",
  "$A = $A || $B",
  "$A && $A.$B",
  "$A ? $B : $C",
  "$A * $A",
  "$A.length - 1",
  "throw new $E($$$);",
  "if ($A) return $B;",
  "while ($A) { $$$BODY }",
  "function $F($A, $B) { $$$BODY }",
];

const expression = (text) =>
  parseExpressionAt(text, 0, { ecmaVersion: "latest", allowSuperOutsideMethod: true, checkPrivateFields: false });

/** By who alone has the match: what tells each kind from the pattern and the matched text. */
const differences = {
  ours: {
    "a semicolon is optional": (pattern, text) => pattern.endsWith(";") && !text.endsWith(";"),
    "`new C` is `new C()`": (pattern, text) => pattern.startsWith("new") && !text.endsWith(")"),
    "a list may be empty": (pattern, text) => pattern.includes("$$$REST") && expression(text).arguments.length === 1,
    "a list takes all that it must": (pattern, text) => pattern === "$F($$$, true)" && /\btrue\b.*\btrue\b/s.test(text),
  },
  theirs: {
    "an `if` with no `else` matches only such": (pattern, text) => pattern.startsWith("if") && /;\s*else\b/.test(text),
  },
};

const skip = !astGrep && "npm installs ast-grep's binary only under Node 20 or later";
test("twenty patterns match what ast-grep matches, but for the listed differences", { skip }, (t) => {
  const cwd = copyOfPackages("semver", "underscore/modules", "three/src");
  const stages = scratchFolder();
  const rules = patterns.map((pattern, id) => ({ id: `${id}`, rule: { pattern } }));
  writeFileSync(join(stages, "twenty.yaml"), JSON.stringify(rules));
  const ours = JSON.parse(hopstage(["run", "twenty", ".", "--stages", stages, "--emit", "findings"], { cwd }).stdout)
    .findings.map(({ code, file, begin, end }) => `${code} ${file} ${begin.offset} ${end.offset}`);
  const inline = rules.map((rule) => JSON.stringify({ ...rule, language: "js" })).join("\n---\n");
  const scan = spawnSync(astGrep, ["scan", "--inline-rules", inline, "--json=compact"], { cwd, maxBuffer: 1 << 28 });
  const theirs = JSON.parse(scan.stdout).map(({ ruleId, file, range: { byteOffset: { start, end } } }) => `${ruleId} ${file} ${start} ${end}`);

  // Our span of a declaration has its `export`.
  const textOf = ([, file, begin, end]) => readFileSync(join(cwd, file)).toString("utf8", +begin, +end);
  const withoutExport = (match) => {
    const [id, file, begin, end] = match.split(" ");
    const keywords = patterns[id].startsWith("function") ? /^export (default )?/.exec(textOf(match.split(" "))) : null;
    return [id, file, +begin + (keywords?.[0].length ?? 0), end].join(" ");
  };
  const found = { ours: new Set(ours.map(withoutExport)), theirs: new Set(theirs) };
  const unexplained = [];
  const counts = { same: 0 };
  for (const [side, other] of [["ours", "theirs"], ["theirs", "ours"]]) {
    for (const match of found[side]) {
      if (found[other].has(match)) {
        counts.same += side === "ours" ? 1 : 0;
        continue;
      }
      const parts = match.split(" ");
      const [pattern, text] = [patterns[parts[0]], textOf(parts)];
      const kind = Object.keys(differences[side]).find((name) => differences[side][name](pattern, text));
      if (kind) counts[kind] = (counts[kind] ?? 0) + 1;
      else unexplained.push(`${side}: ${pattern} in ${parts[1]}: ${text.slice(0, 120)}`);
    }
  }
  t.diagnostic(JSON.stringify(counts));
  assert.deepEqual(unexplained, []);
  assert.ok(counts.same > 5000);
  for (const [id, pattern] of patterns.entries()) assert.ok(ours.some((match) => match.startsWith(`${id} `)), pattern);
});
