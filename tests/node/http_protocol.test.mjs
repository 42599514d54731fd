// HTTP itself, as hopc, the bridge, curl and careless clients speak it.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { hopstage, scratchFolder, seededRandom } from "../support/hopstage.mjs";
import {
  ask, assertServes, connect, exchange, graphRequest, post, postHeader, requestOfSize, serveDuring, urlRequest,
} from "../support/http_client.mjs";

const execute = promisify(execFile);
const urlReply = hopstage(["run", "identity", "-"], { input: urlRequest }).stdout;
const health = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n";

function chunked(body, size) {
  const parts = [];
  for (let start = 0; start < body.length; start += size) {
    const chunk = body.subarray(start, start + size);
    parts.push(Buffer.from(`${chunk.length.toString(16)};note=x\r\n`), chunk, Buffer.from("\r\n"));
  }
  return Buffer.concat([Buffer.from(postHeader("/hop/identity", "chunked")), ...parts, Buffer.from("0\r\n\r\n")]);
}

test("HTTP", async (t) => {
  const server = await serveDuring(t);

  await t.test("hopc's own request is answered as JSON, and the connection closed", async () => {
    const client = await connect(server);
    const extra = "connection: close\r\ncontent-type: application/json\r\nhop-serialize: json\r\n";
    await client.send(post("/hop/identity?hop-encoding=json", urlRequest, extra));
    const response = await client.response();
    assert.equal(response.headers["content-type"], "application/json");
    assert.equal(response.text, urlReply);
    assert.equal(await client.ended(), "");
  });

  await t.test("the bridge's HTTP/1.0 request gets a plain reply that ends with the connection", async () => {
    for (const host of [`localhost:${server.port}`, `::1:${server.port}`]) {
      const client = await connect(server);
      await client.send(`POST /hop/identity HTTP/1.0\r\nHost: ${host}\r\nContent-Type: application/json\r\n` +
        `Content-Length: ${graphRequest.length}\r\n\r\n${graphRequest}`);
      const [header, body] = (await client.ended()).split("\r\n\r\n");
      assert.equal(header.slice(8, 12), " 200");
      assert.deepEqual(JSON.parse(body), { new: [], set: [], messages: [] });
    }
  });

  await t.test("what hopc appends to a query is not part of it", async () => {
    const response = await ask(server, "/hop/stats?x=1&emit=stats?hop-encoding=json", { body: urlRequest });
    assert.equal(response.text, hopstage(["run", "stats", "-", "--emit", "stats"], { input: urlRequest }).stdout);
  });

  await t.test("HTTP/1.0 stays open only if asked to", async () => {
    const client = await connect(server);
    await client.send("GET /healthz HTTP/1.0\r\nConnection: keep-alive\r\n\r\n");
    assert.equal((await client.response()).headers.connection, "keep-alive");
    await client.send("GET /healthz HTTP/1.0\r\n\r\n");
    assert.equal((await client.response()).text, "ok\n");
    assert.equal(await client.ended(), "");
  });

  await t.test("pipelined requests are answered in order, wherever the packets split", async () => {
    const random = seededRandom(3);
    const kinds = [
      [post("/hop/identity", urlRequest), 200, urlReply],
      [Buffer.concat([post("/hop/identity", requestOfSize(100_000)), Buffer.from("\r\n")]), 200, urlReply],
      [chunked(urlRequest, 700), 200, urlReply],
      [Buffer.from(health), 200, "ok\n"],
      [post("/hop/identity", urlRequest.subarray(0, 4000)), 400],
    ];
    const client = await connect(server);
    const sent = Array.from({ length: 60 }, () => kinds[random(kinds.length)]);
    const bytes = Buffer.concat(sent.map(([request]) => request));
    const sending = (async () => {
      for (let start = 0, size; start < bytes.length; start += size) {
        size = 1 + random([3, 100, 20_000][random(3)]);
        await client.send(bytes.subarray(start, start + size));
        if (random(4) === 0) await sleep(1);
      }
    })();
    for (const [, status, text] of sent) {
      const response = await client.response();
      assert.equal(response.status, status, response.text);
      if (text) assert.equal(response.text, text);
    }
    await sending;
    client.close();
  });

  await t.test("a chunked body may be empty, come byte by byte, and end in trailers that count for nothing", async () => {
    const client = await connect(server);
    const request = postHeader("/hop/identity", "chunked", "Content-Type: application/json\r\n") +
      "0\r\nAccept: application/json\r\n\r\n";
    for (const letter of request) await client.send(letter).then(() => sleep(1));
    const response = await client.response();
    assert.equal(response.status, 400);
    assert.match(response.headers["content-type"], /^text\/plain/);
    await client.send(health);
    assert.equal((await client.response()).status, 200);
    client.close();
  });

  await t.test("HEAD gives the length and no body", async () => {
    const client = await connect(server);
    await client.send("HEAD /stages HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n");
    const response = await client.response({ head: true });
    assert.equal(Number(response.headers["content-length"]), (await ask(server, "/stages")).body.length);
    assert.equal(await client.ended(), "");
  });

  await t.test("a wrong method gets 405 with Allow, and a wrong path 404", async () => {
    for (const [method, path, allowed] of [["GET", "/hop/identity", "POST"], ["POST", "/stages", "GET, HEAD"],
      ["DELETE", "/runs/x", "GET, HEAD"], ["OPTIONS", "/hop/identity", "POST"]]) {
      const response = await ask(server, path, { method });
      assert.deepEqual([response.status, response.headers.allow], [405, allowed]);
    }
    for (const path of ["/hopper", "/healthz/x", "/page/../bridge.hop", "/page/nothing.js"]) {
      assert.equal((await ask(server, path)).status, 404, path);
    }
  });

  await t.test("100 Continue comes at once, and only for a request that can succeed", async () => {
    const expect = "Expect: 100-continue\r\n";
    const client = await connect(server);
    await client.send(postHeader("/hop/identity", urlRequest.length, expect));
    assert.equal((await client.response()).status, 100);
    await client.send(urlRequest);
    assert.equal((await client.response()).text, urlReply);
    client.close();
    assert.equal((await exchange(server, postHeader("/hop/identity", 1 << 30, expect))).status, 413);
    assert.equal((await exchange(server, postHeader("/nowhere", 9, expect))).status, 404);
    assert.match((await exchange(server, postHeader("/hop/identiti", 9, expect))).text, /`identity`/);
  });

  await t.test("curl needs no -H, and is not left waiting above 1 MiB", async () => {
    const file = join(scratchFolder(), "large.request");
    writeFileSync(file, requestOfSize(3 << 20));
    const { stdout, stderr } = await execute("curl",
      ["-sv", "--expect100-timeout", "600", "--data-binary", `@${file}`, `${server.url}/hop/identity`]);
    assert.match(stderr, /< HTTP\/1.1 100 Continue/);
    assert.equal(stdout, urlReply);
  });

  await t.test("the curl line printed at start works", async () => {
    const { stdout } = await execute("sh", ["-c", /^Try it: (.*)$/m.exec(server.output())[1]]);
    assert.match(stdout, /6 \+ 7/);
  });

  await t.test("broken HTTP gets an error and a closed connection", async () => {
    const start = "POST /hop/identity HTTP/1.1\r\nHost: localhost\r\n";
    for (const [request, status] of [
      ["nonsense\r\n\r\n", 400],
      ["\x16\x03\x01\x02\x00\x01", 400],
      ["GET /healthz HTTP/1.1\nHost: localhost\n\n", 400],
      ["GET /healthz HTTP/1.1\r\n\r\n", 400],
      [`${start}Host: localhost\r\n\r\n`, 400],
      [`${start}Content-Length: -1\r\n\r\n`, 400],
      [`${start}Content-Length: 1\r\nContent-Length: 2\r\n\r\n`, 400],
      [`${start}Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n`, 400],
      [`${start}Transfer-Encoding: chunked\r\n\r\nzz\r\n`, 400],
      [`${start}Transfer-Encoding: gzip\r\n\r\n`, 501],
      [`${start}Transfer-Encoding: gzip, chunked\r\n\r\n`, 501],
      [`${start}Content-Encoding: gzip\r\nContent-Length: 1\r\n\r\n`, 415],
      [`${start}Expect: wonders\r\nContent-Length: 1\r\n\r\n`, 417],
    ]) {
      const client = await connect(server);
      await client.send(request);
      assert.equal((await client.response()).status, status, request);
      assert.equal(await client.ended(), "");
    }
    await assertServes(server);
  });

  await t.test("garbled headers never bring the server down", async () => {
    const random = seededRandom(8);
    const good = Buffer.concat([chunked(Buffer.from("f(1);\n"), 4), Buffer.from(health)]);
    for (let round = 0; round < 200; round++) {
      const bytes = Buffer.from(good);
      for (let edits = 1 + random(3); edits > 0; edits--) bytes[random(bytes.length)] = random(256);
      const client = await connect(server);
      client.socket.end(bytes);
      assert.match(await client.ended(), /^HTTP\/1\.1 (200|4\d\d|501) /);
    }
    await assertServes(server);
  });

  await t.test("a body that stops short gets 400", async () => {
    const client = await connect(server);
    client.socket.end(post("/hop/identity", urlRequest).subarray(0, 500));
    assert.match(await client.ended(), /^HTTP\/1.1 400 .*cut-short/s);
  });

  await t.test("Accept is read with its weights, in any case", async () => {
    for (const [accept, json] of [
      ["*/*", false], ["text/html, */*;q=0.8", false], ["application/json;q=0", false], ["application/jsonp", false],
      ["application/json; Q=0.000, */*", false], ["application/json;q=0.5, text/plain", false],
      ["application/json, application/problem+json;q=0", false],
      ["APPLICATION/JSON", true], ["application/*", true], ["application/json, text/plain, */*", true],
      ["text/*;q=0.2, Application/Problem+JSON;q=0.3", true], ["*/*, text/plain;q=0", true], [["image/png", "application/json"], true],
    ]) {
      const { headers } = await ask(server, "/nowhere", { headers: { accept } });
      assert.equal(headers["content-type"] === "application/problem+json", json, accept);
    }
  });

  await t.test("an absolute target overrides Host", async () => {
    const get = (target, host) => exchange(server, `GET ${target} HTTP/1.1\r\nHost: ${host}\r\n\r\n`);
    assert.equal(JSON.parse((await get("HTTP://localhost:1/server", "other.test")).text).url, "http://localhost:1");
    assert.equal((await get("http://other.test/server", "localhost")).status, 403);
    assert.match((await get("http://localhost?a=/b", "localhost")).headers["content-type"], /^text\/html/);
    for (const target of ["http:///server", "http://me@localhost/server"]) {
      assert.equal((await get(target, "localhost")).status, 400, target);
    }
  });

  await t.test("an escaped letter is that letter, but an escaped slash is no slash", async () => {
    assert.equal((await ask(server, "/health%7A")).text, "ok\n");
    assert.equal((await ask(server, "/%68op/identity", { body: urlRequest })).text, urlReply);
    for (const path of ["/health%257A", "/health%%37A", "/bridge%2Fidentity"]) {
      assert.equal((await ask(server, path)).status, 404, path);
    }
  });

  await t.test("curl with a file that does not exist is told that the body is empty", async () => {
    const missing = join(scratchFolder(), "missing.js");
    const { stdout } = await execute("curl", ["-s", "--data-binary", `@${missing}`, `${server.url}/hop/identity`]);
    assert.match(stdout, /^error\[empty-body\]: the body is empty\n/);
  });

  await t.test("an error is a few lines of text, or problem+json on request", async () => {
    const body = urlRequest.subarray(0, 4000);
    const plain = await ask(server, "/hop/identity", { body });
    const json = await ask(server, "/hop/identity", { body, headers: { accept: "application/json" } });
    const problem = JSON.parse(json.text);
    assert.equal(json.headers["content-type"], "application/problem+json");
    assert.deepEqual([json.status, problem.status, problem.title], [400, 400, "Bad Request"]);
    assert.ok(plain.text.startsWith(`error[${problem.code}]: ${problem.detail}\n  at byte ${problem.request_offset} `));

    const source = { body: "let a;\nlet = = 1;\n", headers: { accept: "application/json" } };
    const { file, line } = JSON.parse((await ask(server, "/hop/identity?file=caf%C3%A9+1.js", source)).text);
    assert.deepEqual([file, line], ["café 1.js", 2]);
    assert.match((await ask(server, "/hop/identity?file=100%", source)).text, /bad-url/);
  });
});
