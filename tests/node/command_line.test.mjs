import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { captures, hopstage, programs, root } from "../support/hopstage.mjs";
import { ask, serveDuring, urlRequest } from "../support/http_client.mjs";

const capture = join(captures, "3.7/url-syntax/factorial.request");

test("`run` gives what the server gives, from a file or from standard input", async (t) => {
  const server = await serveDuring(t);
  for (const emit of ["", "json", "outline", "dot", "messages", "stats"]) {
    const { text } = await ask(server, `/hop/js2http+stats?emit=${emit}`, { body: urlRequest });
    assert.ok(text.length > 0);
    assert.equal(hopstage(["run", "js2http+stats", capture, "--emit", emit]).stdout, text);
    assert.equal(hopstage(["run", "js2http+stats", "-", "--emit", emit], { input: urlRequest }).stdout, text);
  }
  assert.equal((await ask(server, "/hopstage.d.ts")).text, hopstage(["types"]).stdout);
  assert.deepEqual(JSON.parse(hopstage(["stages", "--json"]).stdout), JSON.parse((await ask(server, "/stages")).text));
});

test("`tree` and --tree choose the tree that json, outline and dot show", async (t) => {
  const server = await serveDuring(t);
  const request = readFileSync(join(captures, "3.7/graph-syntax/destructuring.request"));
  for (const body of [request, readFileSync(join(programs, "destructuring.js"))]) {
    for (const emit of ["json", "outline", "dot"]) {
      for (const tree of ["", "written", "hopc"]) {
        const { text } = await ask(server, `/hop/identity?emit=${emit}&tree=${tree}`, { body });
        assert.equal(hopstage(["run", "identity", "-", "--emit", emit, "--tree", tree], { input: body }).stdout, text);
        assert.equal(text.includes("J2SDeclPattern"), tree !== "hopc");
        assert.equal(text.includes("J2SDProducer"), tree === "hopc");
        if (emit === "json") assert.equal(JSON.parse(text).tree, tree || "written");
      }
    }
  }
  for (const [query, code] of [["emit=json&tree=ast", "unknown-tree"], ["emit=js&tree=hopc", "tree-not-shown"], ["tree=hopc", "tree-not-shown"]]) {
    const { status, text } = await ask(server, `/hop/identity?${query}`, { body: request });
    assert.equal(status, 400);
    assert.ok(text.startsWith(`error[${code}]`), text);
  }
});

test("`run` prints messages once, on standard error unless they are the output", () => {
  const file = join(programs, "factorial.js");
  const asked = hopstage(["run", "js2http", file, "--emit", "messages"]);
  assert.match(asked.stdout, /factorial\.js:4:/);
  assert.equal(asked.stderr, "");
  assert.equal(hopstage(["run", "js2http", file]).stderr, asked.stdout);
});

test("`run` keeps to --max-body", () => {
  for (const file of [capture, "-"]) {
    const limited = (limit) => hopstage(["run", "identity", file, "--max-body", String(limit)], { input: urlRequest });
    assert.equal(limited(urlRequest.length).status, 0);
    assert.match(limited(urlRequest.length - 1).stderr, /--max-body/);
  }
});

test("`stages` lists each stage and option", () => {
  const text = hopstage(["stages"]).stdout;
  for (const { name, options } of JSON.parse(hopstage(["stages", "--json"]).stdout).stages) {
    assert.match(text, new RegExp(`^${name} `, "m"));
    for (const option of options) assert.ok(text.includes(`;${option.name}=${option.default}`));
  }
});

test("--version and --help", () => {
  const [, version] = /project\(hopstage VERSION (\S+)/.exec(readFileSync(join(root, "CMakeLists.txt"), "utf8"));
  assert.equal(hopstage(["--version"]).stdout, `hopstage ${version}\n`);
  assert.match(hopstage(["--help"]).stdout, /serve.*run.*stages.*bridge/s);
  assert.equal(hopstage([]).status, 2);
});

test("the manual lists each flag of `serve` with its default", () => {
  const manual = readFileSync(join(root, "docs/service.md"), "utf8");
  const flags = [...hopstage(["serve", "--help"]).stdout.matchAll(/^ {2}(--[a-z-]+)(?: [A-Z]+=(\S+))?/gm)];
  assert.ok(flags.length > 20);
  for (const [, flag, preset] of flags) {
    const row = manual.split("\n").find((line) => line.startsWith(`| \`${flag}`));
    assert.ok(row, flag);
    if (preset && flag !== "--workers") assert.ok(row.includes(`| ${preset} |`), row);
  }
});

test("a port in use, a bad flag or a missing file gives one line and a failure", async (t) => {
  const server = await serveDuring(t);
  for (const [args, status, cause, env] of [
    [["serve", "--port", String(server.port)], 1, /already in use/],
    [["serve", "--port", "65536"], 2, /--port/],
    [["serve", "--prot", "1"], 2, /--prot/],
    [["serve", "--max-body", "-1"], 2, /--max-body/],
    [["serve", "--max-body", "much"], 2, /--max-body/],
    [["serve", "--workers", "0"], 2, /--workers/],
    [["serve", "--body-timeout", "nan"], 2, /--body-timeout/],
    [["serve"], 2, /--max-queued/, { HOPSTAGE_MAX_QUEUED: "many" }],
    [["serve", "--public-url", "builds.test"], 2, /--public-url/],
    [["serve", "--token", ""], 2, /--token/],
    [["serve"], 2, /HOPSTAGE_TOKEN/, { HOPSTAGE_TOKEN: "saved-on-windows\r" }],
    [["serve", "--token", "a", "--no-token"], 2, /--no-token/],
    [["serve", "--stages", capture], 2, /--stages/],
    [["serve", "--reports", join(capture, "x")], 1, /--reports/],
    [["run", "identity"], 2, /FILE/],
    [["run", "identity", join(captures, "missing.js")], 1, /missing\.js: No such file/],
    [["run", "identity", captures, "--file", "a.js"], 2, /--file/],
  ]) {
    const result = hopstage(args, { env: { ...process.env, HOPSTAGE_PORT: "0", ...env }, timeout: 60_000 });
    assert.equal(result.status, status, args.join(" "));
    assert.match(result.stderr, /^.+\n$/);
    assert.match(result.stderr, cause);
  }
});
