// What the server keeps and tells: runs, reports, saved failures, the log and the metrics.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test, { describe } from "node:test";
import { binary, hopstage, scratchFolder, serve } from "../support/hopstage.mjs";
import {
  ask, assertServes, eventually, graphRequest, requestOfSize, serveDuring, urlRequest,
} from "../support/http_client.mjs";

const getJson = async (server, path) => JSON.parse((await ask(server, path)).text);
const runPath = (response) => `/runs/${response.headers["hopstage-run"]}`;

describe("runs", { concurrency: 4 }, () => {
  test("a run's link is in a header, a message and the log, and leads to its request and reports", async (t) => {
    const server = await serveDuring(t, ["--replica", "a"]);
    const response = await ask(server, "/hop/js2http+stats", { body: graphRequest });
    const path = runPath(response);
    assert.match(path, /^\/runs\/a-[0-9a-f]{32}$/);
    assert.equal(response.headers.link, `<${server.url}${path}>; rel="describedby"`);
    const { messages } = JSON.parse(response.text);
    assert.equal(messages.at(-1), `reports: ${server.url}${path}`);
    await eventually(() => server.output().includes(`run=${server.url}${path} file=factorial.js\n  ${messages[0]}\n`));
    assert.match(response.headers["server-timing"], /^intern;dur=[\d.]+, lift;dur=[\d.]+, js2http;dur=[\d.]+, stats;dur=[\d.]+, lower;dur=[\d.]+, extern;dur=[\d.]+$/);

    const run = await getJson(server, path);
    assert.deepEqual([run.pipeline, run.file, run.dialect, run.status, run.request_bytes, run.reply_bytes],
      ["js2http+stats", "factorial.js", "graph", 200, graphRequest.length, response.body.length]);
    assert.deepEqual(run.timings.map(({ name }) => name), ["intern", "lift", "js2http", "stats", "lower", "extern"]);
    assert.equal(run.messages.length, messages.length - 1);
    assert.deepEqual(run.reports.map(({ url }) => url), [`${server.url}${path}/stats`]);

    const request = (await ask(server, `${path}/request`)).body;
    assert.deepEqual(request, graphRequest);
    const replayed = hopstage(["run", run.pipeline, "-", "--emit", "stats"], { input: request }).stdout;
    assert.equal((await ask(server, `${path}/stats`)).text, replayed);
    assert.equal((await ask(server, `${path}/other`)).status, 404);
    assert.equal((await ask(server, path.slice(0, -1))).status, 404);
  });

  test("the list has the newest first, failures too", async (t) => {
    const server = await serveDuring(t);
    await assertServes(server);
    await ask(server, "/hop/identity", { body: String(urlRequest).replace('"nodes": [', '"nodes": ]') });
    const { runs } = await getJson(server, "/runs");
    assert.deepEqual(runs.map((run) => [run.status, run.error?.status, run.file]),
      [[400, 400, "factorial.js"], [200, undefined, "factorial.js"]]);
    assert.ok(Math.abs(Date.parse(runs[0].time) - Date.now()) < 600_000);
  });

  test("when the second stage fails, the run and the log keep what the first said and took", async (t) => {
    const stages = scratchFolder();
    writeFileSync(join(stages, "fail"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
    const server = await serveDuring(t, ["--stages", stages]);
    const run = await getJson(server, runPath(await ask(server, "/hop/js2http+fail", { body: "function f() {}\n" })));
    assert.deepEqual([run.error.stage, run.messages.map(({ text }) => text), run.timings.map(({ name }) => name)],
      ["fail", ["scanning function f"], ["intern", "js2http"]]);
    await eventually(() => server.output().includes("\n  input.js:1:1: scanning function f\n"));
  });

  test("no report takes the place of another, and only the owner can read its file", async (t) => {
    const [stages, folder] = [scratchFolder(), scratchFolder()];
    writeFileSync(join(stages, "two.mjs"), `export default function ({ report }) {
      report("a", 1);
      report("a.json", 2);
    }`);
    // Node needs more addresses than serveDuring allows.
    const server = await serve(["--stages", stages, "--reports", folder]);
    t.after(server.stop);
    const response = await ask(server, "/hop/stats+js2http+stats+js2http+stats+two+highlight", { body: "a.b;\n" });
    assert.equal(response.status, 200, response.text);
    const { reports } = await getJson(server, runPath(response));
    const texts = await Promise.all(reports.map(async ({ name }) => (await ask(server, `${runPath(response)}/${name}`)).text));
    assert.deepEqual(reports.slice(0, 5).map(({ name }) => name), ["stats.1", "stats.2", "stats", "a", "a.json"]);
    const [first, second, third] = texts.slice(0, 3).map((text) => JSON.parse(text).nodes);
    assert.ok(first < second && second < third);
    const files = readdirSync(folder).map((name) => join(folder, name));
    assert.deepEqual(files.map((file) => readFileSync(file, "utf8")).sort(), texts.sort());
    assert.deepEqual(new Set(files.map((file) => statSync(file).mode & 0o777)), new Set([0o600]));
  });

  test("what the page sends is kept apart, and is neither listed nor saved", async (t) => {
    const folder = scratchFolder();
    const server = await serveDuring(t, ["--max-runs", "1", "--reports", folder, "--keep-failures", folder]);
    const compiled = await ask(server, "/hop/identity", { body: urlRequest });
    const typed = (body) => ask(server, "/hop/stats", { body, headers: { origin: server.url } });
    assert.equal((await typed("f(\n")).status, 422);
    assert.equal((await ask(server, `${runPath(await typed("f();\n"))}/stats`)).status, 200);
    assert.deepEqual((await getJson(server, "/runs")).runs.map(({ id }) => id), [compiled.headers["hopstage-run"]]);
    assert.deepEqual(readdirSync(folder), []);
    const { url, token, lists_runs } = await getJson(server, "/server");
    assert.deepEqual([url, token, lists_runs], [server.url, false, true]);
  });

  test("runs are bounded in number and in bytes", async (t) => {
    const few = await serveDuring(t, ["--max-runs", "2"]);
    for (let count = 1; count <= 3; count++) {
      await assertServes(few);
      assert.equal((await getJson(few, "/runs")).runs.length, Math.min(count, 2));
    }
    const server = await serveDuring(t, ["--max-run-bytes", "250K"]);
    const paths = [];
    for (const size of [100_000, 100_000, 100_000, 300_000]) {
      paths.push(runPath(await ask(server, "/hop/stats", { body: requestOfSize(size) })));
    }
    const statuses = (part) => Promise.all(paths.map(async (path) => (await ask(server, path + part)).status));
    assert.deepEqual(await statuses("/request"), [404, 200, 200, 404]);
    assert.deepEqual(await statuses("/stats"), [404, 200, 200, 200]);
  });

  test("the page has a strict policy, and a report's page is sandboxed", async (t) => {
    const server = await serveDuring(t);
    const page = await ask(server, "/");
    assert.match(page.headers["content-type"], /^text\/html/);
    assert.match(page.headers["content-security-policy"], /^default-src 'none'; script-src 'self';/);
    const direct = await ask(server, "/hop/highlight?emit=html", { body: "f();\n" });
    for (const { headers } of [direct, await ask(server, `${runPath(direct)}/html`)]) {
      assert.match(headers["content-type"], /^text\/html/);
      assert.match(headers["content-security-policy"], /^sandbox allow-scripts; default-src 'none';/);
    }
    const { headers } = await ask(server, `${runPath(direct)}/request`);
    assert.equal(headers["content-security-policy"], "sandbox; default-src 'none'");
    assert.ok((await getJson(server, "/schema")).$schema);
  });

  test("--reports writes inside its folder only, and one file for each program", async (t) => {
    const outer = scratchFolder();
    const folder = join(outer, "a/reports");
    const server = await serveDuring(t, ["--reports", folder]);
    const send = (file, body) => ask(server, `/hop/stats?file=${encodeURIComponent(file)}`, { body });
    const first = await send("src/index.js", "f();\n");
    const [name] = readdirSync(folder);
    assert.match(name, /^index\.js-[0-9a-f]{16}\.stats\.json$/);
    assert.equal(readFileSync(join(folder, name), "utf8"), (await ask(server, `${runPath(first)}/stats`)).text);
    await send("src/index.js", "f();\n");
    assert.equal(readdirSync(folder).length, 1);

    const others = [["src/index.js", "g(1);\n"], ...["lib/index.js", "../../up.js", "..", join(outer, "whole.js"), "a\0b\n", "x".repeat(999)]
      .map((file) => [file, "f();\n"])];
    for (const [file, body] of others) assert.equal((await send(file, body)).status, 200);
    assert.equal(readdirSync(folder).filter((one) => /^\w[\w.-]*$/.test(one)).length, 1 + others.length);
    assert.deepEqual([readdirSync(outer), readdirSync(join(outer, "a"))], [["a"], ["reports"]]);

    rmSync(folder, { recursive: true });
    assert.match((await send("lost.js", "f();\n")).text, /^error\[cannot-write\]/);
  });

  test("--keep-failures saves a request, and the error's command replays it", async (t) => {
    const [stages, failures] = [scratchFolder(), join(scratchFolder(), "it's here")];
    writeFileSync(join(stages, "fail"), "#!/bin/sh\necho broken >&2\nexit 1\n", { mode: 0o755 });
    const server = await serveDuring(t, ["--stages", stages, "--keep-failures", failures]);
    await assertServes(server);
    assert.deepEqual(readdirSync(failures), []);
    for (const [path, body] of [["stats+fail;a='$(b)'", graphRequest], ["identity?file=-my%20'file.js&emit=dot&tree=hopc", "let = = 1;\n"]]) {
      const { text } = await ask(server, `/hop/${path}`, { body });
      const [error, command] = text.split("The request was saved. To replay it:\n");
      const env = { ...process.env, PATH: `${dirname(binary)}:${process.env.PATH}` };
      const replay = spawnSync("sh", ["-c", command], { env, encoding: "utf8" });
      assert.deepEqual([replay.status, replay.stderr], [1, error]);
    }
    assert.equal(readdirSync(failures).length, 2);
  });

  test("the log has one line for each request, whatever a client sends", async (t) => {
    const forged = "a\n2020-01-01T00:00:00.000Z forged\u001b[2J";
    for (const format of ["text", "json"]) {
      const server = await serveDuring(t, ["--log", format]);
      await ask(server, `/hop/identity?file=${encodeURIComponent(forged)}%FF`, { body: "f();\n" });
      await ask(server, "/nowhere");
      await eventually(() => /not-found.*\n/.test(server.output()));
      const lines = server.output().trim().split("\n").slice(2);
      assert.equal(lines.length, 2);
      assert.ok(!server.output().includes("\u001b"));
      if (format === "text") {
        assert.match(lines[0], /^\d{4}-[\d-]+T[\d:.]+Z 127\.0\.0\.1 POST \/hop\/identity 200 in=5 out=\d+ ms=[\d.]+ run=/);
      } else {
        const [first, second] = lines.map((line) => JSON.parse(line));
        assert.deepEqual([first.status, first.file, second.error], [200, `${forged}\uFFFD`, "not-found"]);
        assert.ok(Date.parse(first.time) > 0);
      }
    }
  });

  test("metrics count what happened, under labels that no client chooses", async (t) => {
    const server = await serveDuring(t);
    const series = async () => {
      const lines = (await ask(server, "/metrics")).text.trim().split("\n").filter((line) => !line.startsWith("#"));
      return new Map(lines.map((line) => /^hopstage_(\w+(?:\{(?:\w+="[^"]*",?)+\})?) ([\d.e+-]+)$/.exec(line).slice(1)));
    };
    const traffic = async (word) => {
      await ask(server, "/hop/stats", { body: urlRequest });
      for (const route of ["", "/runs", "/bridge"]) await ask(server, `${route}/${word}`);
      await ask(server, `/hop/${word}`, { body: urlRequest });
      await series();
      return series();
    };
    const [before, after] = [await traffic("one"), await traffic("two")];
    assert.deepEqual([...after.keys()], [...before.keys()]);
    assert.deepEqual(['requests_total{route="/hop",status="200"}', 'requests_total{route="other",status="404"}',
      'stage_seconds_count{stage="stats"}', 'compile_seconds_bucket{le="+Inf"}', "received_bytes_total"]
      .map((name) => Number(after.get(name))), [2, 2, 2, 4, 4 * urlRequest.length]);
  });
});
