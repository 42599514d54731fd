import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { captures, filesIn, hopstage, run } from "../support/hopstage.mjs";
import { parseStrict } from "../support/wire.mjs";

const folders = ["3.3/url-syntax", "3.3/url-symbol", "3.7/url-syntax", "3.7/url-symbol"];
const requestsIn = (folder) => filesIn(join(captures, folder), ".request");
const capture = (name) => readFileSync(join(captures, `${name}.request`), "latin1");
const bytesOf = (text) => Buffer.from(text, "latin1");
const answer = (text, emit) => run("identity", "-", { input: bytesOf(text), emit, encoding: "buffer" });
const refusal = (text) => hopstage(["run", "identity", "-"], { input: bytesOf(text) }).stderr;

for (const folder of folders) {
  test(`identity gives the replies that hopc accepted, in ${folder}`, () => {
    const requests = requestsIn(folder).filter((path) => existsSync(path.replace(/request$/, "reply")));
    assert.ok(requests.length >= 24);
    for (const path of requests) {
      const accepted = parseStrict(readFileSync(path.replace(/request$/, "reply")));
      const reply = run("identity", path, { encoding: "buffer" });
      assert.deepEqual(parseStrict(reply), accepted, relative(captures, path));
    }
  });

  test(`what no reply can repair is refused with the bridge's commands, in ${folder}`, () => {
    const requests = requestsIn(`${folder}/refuse`);
    assert.ok(requests.length > 0);
    for (const path of requests) {
      const { stderr, stdout, status } = hopstage(["run", "identity", path]);
      assert.match(stderr, /error\[needs-bridge\][^]*hopstage bridge 'identity'[^]*hopc --js-driver/, path);
      assert.deepEqual([stdout, status === 0], ["", false]);
    }
  });
}

test("a request that went through jq gives the same graph", () => {
  const reversed = 'walk(if type == "object" then to_entries | reverse | from_entries else . end)';
  const names = ["3.7/url-syntax/unicode", "3.7/url-symbol/factorial", "3.7/url-syntax/closures"];
  names.push("3.3/url-syntax/classes", "3.3/graph-symbol/classes", "3.7/graph-syntax/unicode");
  for (const name of names) {
    // jq takes no stray commas or quotes.
    const text = capture(name).replace(/\{, |, , /g, (found) => found.slice(0, -2)).replaceAll('}"}', "}}");
    for (const args of [["."], ["--sort-keys", "--ascii-output", "."], ["--tab", reversed]]) {
      const { stdout, stderr } = spawnSync("jq", args, { input: bytesOf(text), encoding: "latin1" });
      assert.equal(stderr, "");
      assert.deepEqual(answer(stdout, "outline"), answer(text, "outline"), `${name} ${args}`);
      assert.deepEqual(answer(stdout), answer(text), `${name} ${args}`);
    }
  }
});

test("a byte-order mark and CRLF change nothing", () => {
  for (const text of [capture("3.7/url-syntax/factorial"), capture("3.7/graph-syntax/factorial")]) {
    const saved = `\xEF\xBB\xBF${text.replaceAll("\n", "\r\n")}\r\n`;
    assert.deepEqual(answer(saved, "outline"), answer(text, "outline"));
  }
});

test("a file's name may hold quotes, backslashes and colons, which hopc does not escape", () => {
  const name = String.raw`C:\new\users "x":y.js`;
  for (const release of ["3.3", "3.7"]) {
    const text = capture(`${release}/url-symbol/factorial`).replaceAll('"factorial.js:', () => `"${name}:`);
    const reply = answer(text);
    const { loc } = JSON.parse(reply).__ast__;
    assert.deepEqual(loc, release === "3.3" ? [{ __symbol__: "at" }, name, 0] : `${name}:0`);
    assert.doesNotMatch(reply.toString(), /\\\\u(?!0075)/);
  }
});

test("a symbol may hold a quote or a backslash, which hopc does not escape", () => {
  const text = capture("3.7/url-syntax/factorial").replaceAll('"limits"', String.raw`"a"b\n"`);
  assert.equal(JSON.parse(answer(text)).__ast__.nodes[0].decls[0].id.__symbol__, 'a"b\\n');
});

test("numbers are kept exactly, also where they begin like a default", () => {
  const text = capture("3.7/url-syntax/factorial");
  for (const number of ["1.0", "-0.0", "1e21", "5e-324", "134217728", "-9007199254740993", "1".repeat(40)]) {
    assert.match(answer(text.replace('"val": 5', `"val": ${number}`)).toString(), RegExp(`"val":${number}}`));
  }
  const reply = answer(text.replace('"constrsize": 3', '"constrsize": 30').replace("-1,", "-12,"));
  assert.match(reply.toString(), /"constrsize":30,[^]*"profid":-12,/);
});

test("NaN, which hopc cannot read, goes back as an expression", () => {
  const reply = answer(capture("3.7/url-syntax/factorial").replace('"val": 5', '"val": +nan.0'));
  const { op, lhs, rhs } = JSON.parse(reply).__ast__.nodes[2].expr.args[0].args[0].expr;
  assert.deepEqual([lhs.val, op.__symbol__, rhs.val], [Infinity, "-", Infinity]);
});

test("a class or a field that we have never seen passes through, and is walked", () => {
  const text = capture("3.7/url-syntax/factorial")
    .replace('"J2SIf",', '"J2SUnless", "odds": [0.5, "x"],')
    .replace('"J2SObjInit",', '"J2SObjInit", "sealed": { "__symbol__": "yes" },');
  const [variable, declaration] = JSON.parse(answer(text)).__ast__.nodes;
  const unless = declaration.val.body.nodes[0];
  assert.deepEqual([unless.__node__, unless.odds, unless.loc], ["J2SUnless", [0.5, "x"], "factorial.js:80"]);
  assert.deepEqual(variable.decls[0].val.sealed, { __symbol__: "yes" });
  const { classes } = JSON.parse(run("stats", "-", { input: text, emit: "stats" }));
  assert.deepEqual([classes.J2SUnless, classes.J2SReturn], [1, 2]);
});

test("an edit to the written tree goes back in every capture that identity can answer", () => {
  for (const folder of folders) {
    const paths = filesIn(join(captures, folder), ".reply").map((path) => path.replace(/reply$/, "request"));
    assert.ok(paths.length > 20);
    for (const path of paths) {
      const reply = run("js2http", path, { encoding: "buffer" });
      const calls = (...args) => JSON.parse(run(...args)).classes.J2SCall;
      assert.equal(calls("stats", "-", { input: reply, emit: "stats" }), calls("js2http+stats", "-", { input: readFileSync(path.replace(/request$/, "reply")), emit: "stats" }), path);
    }
  }
});

test("two declarations with one key are one node", () => {
  const text = capture("3.7/url-syntax/factorial").replace('"key": 3', '"key": 2');
  assert.match(run("identity", "-", { input: text, emit: "outline", args: ["--tree", "hopc"] }), /thisp: #1 J2SDecl .*id=n.*\n *params: \^1:n\n/);
});

test("3.3's import, with its bare word, is refused as needing the bridge", () => {
  const statement = `{ "__node__": "J2SImport", "names": [{ "__node__": "J2SImportName", "id": { "__symbol__": "a" }, "alias": b, "loc": "empty.js:0" }], "path": "./a.js", "loc": "empty.js:0" }`;
  const text = capture("3.3/url-syntax/empty").replace('"nodes": []', `"nodes": [${statement}]`);
  assert.match(refusal(text), /needs-bridge.*J2SImport/);
});

test("a wrong value that stops the printer is named, with its place", () => {
  const input = capture("3.7/url-syntax/factorial").replace('"val": 5', '"val": "5"');
  const { stderr } = hopstage(["run", "identity", "-", "--emit", "js"], { input });
  assert.match(stderr, /J2SNumber\.val holds a string, where a number belongs\n {2}at factorial\.js@182/);
});

test("a chain that is 3,000 deep in a real capture comes back whole", () => {
  const reply = run("identity", join(captures, "3.7/url-syntax/deep-chain.request"));
  assert.equal(reply.split('"val":"up"').length - 1, 1501);
});
