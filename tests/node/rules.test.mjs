// Rule files as stages, from source and from hopc, and the command `hopstage match`.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { captures, hopstage, programs, scratchFolder } from "../support/hopstage.mjs";
import { capture, serveStages } from "../support/stage_folder.mjs";
import { Graph, parseGraphRequest } from "../support/wire.mjs";

const server = await serveStages();
after(server.stop);

let count = 0;
function define(yaml) {
  server.write(`rules${++count}.yaml`, yaml);
  return `rules${count}`;
}
const findings = async (stage, body, query = "") =>
  JSON.parse(await server.succeed(`${stage}?emit=findings${query}`, body)).findings;

test("conditions narrow a rule", async () => {
  const call = "pattern: f($A), message: $A";
  for (const [rule, source, wanted] of [
    [`${call}, not: f(1)`, "f(1); f(2)", ["2"]],
    [`${call}, inside: { kind: J2SLoop }`, "f(1); for (;;) { () => f(2) }", ["2"]],
    [`${call}, inside: { kind: J2SLoop, stopBy: { kind: J2SFun } }`, "for (;;) { f(1); () => f(2) }", ["1"]],
    [`${call}, inside: { kind: J2SReturn, stopBy: neighbor }`, "return (f(1)); return -f(2)", ["1"]],
    [`${call}, not: { inside: { kind: J2STry } }`, "f(1); try { f(2) } finally {}", ["1"]],
    [`${call}, inside: 'function $_($A) { $$$ }'`, "function g(a) { f(a); f(b); (a) => f(a) }", ["a"]],
    [`${call}, has: { kind: J2SString }`, "f(a.b); f(['c'])", ["['c']"]],
    ["kind: J2SDeclFun, has: { pattern: g($N), stopBy: { kind: J2SArrow } }, message: $N", "function a() { () => g(1); g(2) }", ["2"]],
    ["any: [f($A), g($A)], all: [{ regex: '1' }], message: $A", "f(1); g(12); g(2); h(1)", ["1", "12"]],
    ["rule: { pattern: f($$$A) }, constraints: { A: { kind: J2SNumber } }, message: '[$$$A] $Z'", "f(1,  2); f(1, a)", ["[1,  2] $Z"]],
    [`${call}, constraints: { A: { regex: ^node } }`, "f('node:fs'); f(nodes); f('a node')", ["'node:fs'", "nodes"]],
    [`${call}, constraints: { A: { regex: '^(a+)+$' } }`, `f(${"a".repeat(200)}b); f(aa)`, ["aa"]],
    ["pattern: '({ $$$, $K: $V, $$$ })', constraints: { K: { regex: key } }, message: $V", "f({ a: 1, key: 2 }, { b: 3 })", ["2"]],
    ["pattern: 'f($$$, $A, $$$)', constraints: { A: $B + 1 }, message: $B", "f(a, b + 1, c + 1); f(d)", ["b"]],
    ["any: ['f($A, $_)', 'f($_, $A)'], constraints: { A: { kind: J2SNumber } }, message: $A", "f(1, a); f(a, 2); f(a, b)", ["1", "2"]],
    ["kind: J2SDeclFun, has: g($A), constraints: { A: { kind: J2SNumber } }, message: $A", "function f() { g(a); g(1) }", ["1"]],
    ["pattern: 'f($$$, $A, $$$, $B)', constraints: { A: { not: $B } }, message: $A", "f(a, b); f(c, c)", ["a"]],
    ["pattern: f($A), constraints: { $A: $B + 1 }, message: $B", "f(a + 1); f(b)", ["a"]],
    [`${call}, constraints: { A: { binding: { reassigned: false } } }`, "let a, b; b = 1; f(a); f(b); f(c); f(1)", ["a"]],
    [`${call}, constraints: { A: { binding: { kind: parameter } } }`, "let a; (b) => f(a) + f(b)", ["b"]],
    [`${call}, constraints: { A: { binding: { exported: true } } }`, "let a, b; export { b }; f(a); f(b)", ["b"]],
    [`${call}, constraints: { A: { binding: { from: m } } }`, "import * as a from 'm'; import b from 'n'; f(a); f(b)", ["a"]],
    [`${call}, constraints: { A: { binding: { from: m } } }`, "let a = require('m').x, b = require('m'); b = 1; f(a); f(b)", ["a"]],
  ]) {
    const found = await findings(define(`- { ${rule} }`), `${source}\n`);
    assert.deepEqual(found.map(({ message }) => message), wanted, rule);
  }
});

test("an error that was fixed fails nothing, and a silenced one is not fixed", async () => {
  const stage = define("pattern: debug($$$);\nseverity: error\nfix: ''\n---\npattern: eval($_)\nseverity: error\n");
  const silenced = `// hopstage-ignore ${stage}\ndebug(2);\n`;
  assert.equal(await server.succeed(stage, `debug(1);\na();\n${silenced}`), `a();\n${silenced}`);
  assert.match((await server.post(`${stage};fix=false`, "debug(1);\n")).text, /error-found/);
  assert.match((await server.post(stage, "debug(1);\neval(a);\n")).text, /2 errors \(1 fixed\)/);
  assert.match((await server.post(`${stage};fixes=false`)).text, /unknown-option/);
});

test("of two fixes of the same code, the first is applied and the second says so", async () => {
  const stage = define("- { pattern: g(f($A)), fix: h(f($A)) }\n- { pattern: f($A), fix: k($A) }\n- { pattern: g($A), fix: $A }");
  assert.equal(await server.succeed(stage, "g(f(f(1)));\n"), "h(f(k(1)));\n");
  const outcomes = (await findings(stage, "g(f(f(1)));\n")).map(({ fixed, not_fixed }) => fixed ?? not_fixed);
  const again = "another fix rewrites this code; run again";
  assert.deepEqual(outcomes, [true, again, again, true]);
});

test("with no source, a regex sees names, and refuses to guess at other code", async () => {
  const request = capture("3.7/url-syntax/factorial");
  assert.equal((await findings(define("{ pattern: $F($_), constraints: { F: { all: [{ kind: J2SUnresolvedRef }, { regex: ^fac }] } } }"), request)).length, 2);
  const { status, text } = await server.post(define("{ pattern: $A * $B, not: { regex: n }, fix: $A + $B }"), request);
  assert.deepEqual([status, /needs-bridge.*regex/.test(text)], [422, true], text);
});

test("a bad rule file gives its line and column", async () => {
  const aliases = Array.from({ length: 30 }, (_, n) => `  - &a${n + 1} { any: [*a${n}, *a${n}] }`).join("\n");
  for (const [yaml, place, words] of [
    ["# empty\n", "1:1", "no rule"],
    ["- pattern: a ? b : c\n", "1:18", "single quotes"],
    ["- pattern: f()\n  mesage: x\n", "2:3", "`message`"],
    ["\uFEFF- pattern: f()\r\n  severity: fatal\r\n", "2:13", "error, warning, note"],
    ["# CR\r- pattern: f()\r  severity: fatal\r", "3:13", "error, warning, note"],
    ["```yaml\n- pattern: f()\n```\n", "1:1", "fence"],
    ["- pattern: f()\n\tmessage: x\n", "2:1", "with spaces"],
    ["- pattern:\u00a0f()\n  message: x\n", "2:10", "no-break space"],
    ["- pattern: f()\n  pattern: g()\n", "2:3", "twice"],
    ["- pattern: f()\n  fix:\n", "2:3", "no value"],
    ["- pattern: f($A)\n  fix: !$A\n", "2:8", "single quotes"],
    ["- pattern: f($A)\n  fix: ! $A\n", "2:8", "single quotes"],
    ["- pattern: [$A]\n", "1:12", "single quotes"],
    ["- pattern: 'f($A +)'\n", "1:19", "not JavaScript"],
    ["- pattern: |\n    if (a) {\n      b c;\n    }\n", "3:9", "not JavaScript"],
    ["- any: [f($A), g($B)]\n  fix: h($B)\n", "2:10", "not every match"],
    ["- kind: J2SCal\n", "1:9", "`J2SCall`"],
    ["{ pattern: a },\n", "1:15", "stray"],
    [",\n", "1:1", "stray"],
    ["- regex: a\n", "1:3", "needs a `pattern`"],
    ["- pattern: f($A)\n  constraints: { B: x }\n", "2:18", "names of holes"],
    ["- pattern: f($A)\n  regex: (?=a)\n", "2:10", "RE2"],
    ["- pattern: f($A)\n  id: two words\n", "2:7", "code"],
    ["- pattern: f($A)\n  not: {}\n", "2:8", "asks for nothing"],
    ["- pattern: a\n  has: { has: { has: { has: b } } }\n", "2:29", "3 deep"],
    ["- pattern: a\n  not: &loop { not: *loop }\n", "2:8", "32 deep"],
    [`- any:\n  - &a0 { kind: J2SCall }\n${aliases}\n`, "", "20000 conditions"],
    [Buffer.from("\uFEFF- pattern: a\n", "utf16le"), "1:1", "UTF-8"],
  ]) {
    const { status, text } = await server.post(define(yaml));
    assert.equal(status, 500, `${yaml}: ${text}`);
    assert.ok(text.includes("[bad-rule]") && text.includes(`.yaml:${place}`) && text.includes(words), `${yaml}: ${text}`);
  }
});

test("a rule file does the same from source and from the bridge, before and after `symbol`", async (t) => {
  const stage = define(`
    - { id: log, pattern: 'console.log($$$A)', fix: 'console.info($$$A)' }
    - { id: times, pattern: $A * $B, fix: 'Math.imul($A, $B)' }
    - { id: order, pattern: $A < $B, fix: $B > $A }
    - { id: twice, pattern: $A + 1, fix: $A + $A - $A + 1 }
    - { id: const, pattern: 'let $X = $V', fix: 'const $X = $V', constraints: { X: { binding: { reassigned: false } } } }
    - { id: removed, pattern: 'throw $_;', fix: '' }
    - { id: same, pattern: $A += $B, fix: $A = $A + $B }
    - { id: this, pattern: this.$P, message: $P }
    - { id: nothing, any: [undefined, 'return;', 'let $_;'] }
    - { id: function, pattern: 'function $F($$$) { $$$ }', has: $F($$$), message: $F calls itself }
    - { id: import, kind: J2SUnresolvedRef, binding: { kind: import } }
    - { id: loop, pattern: $A++, inside: { kind: J2SLoop } }`);
  const answer = async (body, query = "") => ({
    findings: (await findings(stage, body, query)).map((finding) => ({ ...finding, file: "" })),
    text: await server.succeed(`${stage}?emit=js${query}`, body),
  });
  const codes = new Set();
  const formatted = async (pipeline, body) => (await server.post(`${pipeline}?emit=formatted`, body)).text.replace(/\s+/g, " ");
  const unedited = (request) => new Graph(parseGraphRequest(request)).toJsonForm();
  let [compared, lowered] = [0, 0];
  for (const file of readdirSync(programs).filter((name) => /\.m?js$/.test(name))) {
    const source = readFileSync(join(programs, file), "utf8");
    if (source.length > 20_000) continue;
    const wanted = await answer(source, `&file=${file}`);
    for (const folder of ["3.3/graph-symbol", "3.7/graph-syntax", "3.7/graph-symbol"]) {
      const name = file.replace(/\.m?js$/, "");
      if (!existsSync(join(captures, folder, `${name}.request`))) continue;
      const request = capture(`${folder}/${name}`);
      // Where hopc's parser changed the program, no stage can give the same.
      if ((await server.post("identity?emit=js", request)).text !== source) continue;
      assert.deepEqual(await answer(request), wanted, `${folder}/${name}`);
      const reply = JSON.parse(await server.succeed(stage, request));
      // What hopc would hold after the reply reads as the same program.
      const edited = new Graph(parseGraphRequest(request)).apply(reply).toJsonForm();
      if ((await formatted("identity", unedited(request))) === (await formatted("identity", source))) {
        assert.equal(await formatted("identity", edited), await formatted(stage, source), `${folder}/${name}`);
        lowered++;
      }
      for (const { code } of wanted.findings) codes.add(code);
      compared++;
    }
  }
  t.diagnostic(`${compared} requests, and ${lowered} replies`);
  assert.ok(compared > 120 && lowered > 120, `${compared}, ${lowered}`);
  assert.equal(codes.size, 12, [...codes].join());
});

test("hopstage match lists, shows a diff, and writes", () => {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, "src"));
  writeFileSync(join(cwd, "src/a.js"), "square(a);\nsquare(\n  f());\n");
  writeFileSync(join(cwd, "src/b.js"), "other();\n");
  const match = (...args) => hopstage(["match", "square($A)", "src", ...args], { cwd });
  const said = ({ status, stdout, stderr }) => [status, stdout, stderr.split("\n").at(-2)];
  const patch = "--- a/src/a.js\n+++ b/src/a.js\n@@ -1,3 +1,3 @@\n-square(a);\n+a * a;\n square(\n   f());\n";
  assert.deepEqual(said(match()), [0, "src/a.js:1:1: square(a)\nsrc/a.js:2:1: square( ...\n", "2 matches"]);
  assert.deepEqual(said(match("--fix", "$A * $A")), [0, patch, "2 matches, 1 that --write would fix"]);
  assert.match(match("--fix", "$A * $A").stderr, /a\.js:2:1.*not fixed: unsafe: .*twice/s);
  assert.equal(match("--write").status, 2);
  assert.equal(match("--fix", "--write").status, 2);
  assert.match(match("--fix=", "--unsafe").stdout, /@@ -1,3 \+0,0 @@/);
  assert.deepEqual(said(match("--fix", "$A * $A", "--unsafe", "--write")), [0, "src/a.js\n", "2 matches, 2 fixed"]);
  assert.equal(readFileSync(join(cwd, "src/a.js"), "utf8"), "a * a;\nf() * f();\n");

  writeFileSync(join(cwd, "src/c.js"), "let 1;\n");
  const failed = match("--emit", "sarif");
  const [{ ruleId, level, locations }] = JSON.parse(failed.stdout).runs[0].results;
  const { artifactLocation, region } = locations[0].physicalLocation;
  assert.deepEqual([failed.status, ruleId, level, artifactLocation.uri, region.startColumn], [1, "syntax-error", "error", "src/c.js", 5]);
});
