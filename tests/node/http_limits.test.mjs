// Each limit at N and at N+1, under a cap on memory, with a good request right after.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import test, { describe } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { hopstage } from "../support/hopstage.mjs";
import {
  allButLastByte, ask, assertRefused, assertServes, connect, deafClient, eventually, exchange, graphRequest,
  holdingStage, metric, metricBecomes, post, postHeader, requestOfSize, serveDuring, urlRequest,
} from "../support/http_client.mjs";

const compile = (server, body, path = "/hop/identity") => ask(server, path, { body });
const inChunks = (server, body) => ask(server, "/hop/identity", { body, headers: { "transfer-encoding": "chunked" } });

/** Sends a byte now and then until the server answers, which a timer for idleness would not do. */
async function trickle(client) {
  const timer = setInterval(() => client.send("x"), 20);
  return client.response().finally(() => clearInterval(timer)).finally(client.close);
}

/** The least value of a flag at which `run` takes the request. */
function leastAccepted(flag, input, most) {
  let [refused, accepted] = [0, most];
  while (accepted - refused > 1) {
    const middle = (refused + accepted) >> 1;
    if (hopstage(["run", "identity", "-", flag, String(middle)], { input }).status === 0) accepted = middle;
    else refused = middle;
  }
  return accepted;
}

describe("limits", { concurrency: 4 }, () => {
  test("body", async (t) => {
    const server = await serveDuring(t, [], { env: { ...process.env, HOPSTAGE_MAX_BODY: "100K" } });
    for (const send of [compile, inChunks]) {
      assert.equal((await send(server, requestOfSize(102_400))).status, 200);
      assertRefused(await send(server, requestOfSize(102_401)), 413, "--max-body");
      await assertServes(server);
    }
    assertRefused(await exchange(server, `${postHeader("/hop/identity", "chunked")}ffffffffff\r\n`), 413, "--max-body");
  });

  test("the default body limit is 256 MiB, and its refusal survives a body that is sent anyway", async (t) => {
    const server = await serveDuring(t);
    const expect = "Expect: 100-continue\r\n";
    assert.equal((await exchange(server, postHeader("/hop/identity", 256 << 20, expect))).status, 100);
    const client = await connect(server);
    client.socket.pause();
    await client.send(postHeader("/hop/identity", (256 << 20) + 1));
    assert.ifError(await client.send(Buffer.alloc(40 << 20)));
    client.socket.resume();
    assertRefused(await client.response(), 413, "--max-body");
    client.close();
    await assertServes(server);
  });

  test("memory that runs out fails one request", { skip: process.env.HOPSTAGE_SANITIZED }, async (t) => {
    const server = await serveDuring(t, ["--max-body", "1G", "--max-memory", "64G", "--max-bytes-in-flight", "8G"]);
    const client = await connect(server);
    await client.send(postHeader("/hop/identity", 1 << 30));
    await client.send(Buffer.alloc(33 << 20));
    assertRefused(await client.response(), 503, "out-of-memory");
    client.close();
    await assertServes(server);
  });

  test("header", async (t) => {
    for (const [args, limit] of [[["--max-header", "300"], 300], [[], 65_536]]) {
      const server = await serveDuring(t, args);
      const header = (size) => `${"GET /healthz HTTP/1.0\r\nFiller: ".padEnd(size - 4, "x")}\r\n\r\n`;
      assert.equal((await exchange(server, header(limit))).status, 200);
      assertRefused(await exchange(server, header(limit + 1)), 431, "--max-header");
      const endlessChunkLine = `${postHeader("/hop/identity", "chunked")}1;${"x".repeat(limit)}`;
      assertRefused(await exchange(server, endlessChunkLine), 431, "--max-header");
      await assertServes(server);
    }
  });

  test("fields of a header", async (t) => {
    const server = await serveDuring(t);
    const header = (count) => `GET /healthz HTTP/1.0\r\n${"a: b\r\n".repeat(count)}\r\n`;
    assert.equal((await exchange(server, header(128))).status, 200);
    assertRefused(await exchange(server, header(129)), 431, "128 fields");
  });

  test("nesting, in source and in the graph dialect", async (t) => {
    const source = (depth) => `${"[".repeat(depth)}${"]".repeat(depth)};\n`;
    const server = await serveDuring(t, ["--max-nesting", "5"]);
    // The program and the statement are the other two.
    assert.equal((await compile(server, source(3).repeat(4))).status, 200);
    assertRefused(await compile(server, source(4)), 413, "--max-nesting");
    assertRefused(await compile(server, graphRequest), 413, "--max-nesting");
  });

  test("nesting", async (t) => {
    const chain = (depth) => Buffer.from(String(urlRequest).replace('"nodes": [', `"nodes": [${
      '{"__node__": "J2SSeq", "loc": "a.js:0", "nodes": ['.repeat(depth)}${"]}".repeat(depth)},`));
    const limit = leastAccepted("--max-nesting", chain(100), 256);
    assert.ok(limit > 100 && limit < 256, `${limit}`);
    const server = await serveDuring(t, ["--max-nesting", String(limit)]);
    assert.equal((await compile(server, chain(100))).status, 200);
    assertRefused(await compile(server, chain(101)), 413, "--max-nesting");
    await assertServes(server);
  });

  test("nodes", async (t) => {
    const rows = String(graphRequest).match(/^\[\d+,/gm).length;
    const enough = await serveDuring(t, ["--max-nodes", String(rows)]);
    assert.equal((await compile(enough, graphRequest)).status, 200);
    const server = await serveDuring(t, ["--max-nodes", String(rows - 1)]);
    assertRefused(await compile(server, graphRequest), 413, "--max-nodes");
    assert.equal((await compile(server, "f();\n")).status, 200);
  });

  test("pipeline", async (t) => {
    const server = await serveDuring(t, ["--max-pipeline", "3"]);
    assert.equal((await compile(server, urlRequest, "/hop/identity+stats+identity")).status, 200);
    assertRefused(await compile(server, urlRequest, "/hop/identity+stats+identity+stats"), 413, "--max-pipeline");
    await assertServes(server);
  });

  test("reply", async (t) => {
    const size = hopstage(["run", "identity", "-"], { input: urlRequest, encoding: "buffer" }).stdout.length;
    const server = await serveDuring(t, ["--max-reply", String(size)]);
    assert.equal((await compile(server, urlRequest)).body.length, size);
    const longer = String(urlRequest).replace('"base"', '"based"');
    assertRefused(await compile(server, longer), 422, "--max-reply");
    await assertServes(server);
  });

  test("a small graph with heavy sharing cannot cause a huge reply or a long computation", async (t) => {
    const server = await serveDuring(t, ["--stage-timeout", "600"]);
    const request = JSON.parse(graphRequest);
    const { nodes, classes } = request.graph;
    const sequence = classes.findIndex(({ name }) => name === "J2SSeq");
    let below = nodes[0][2];
    for (let level = 0; level < 60; level++) {
      const node = nodes.push([sequence, { at: 0 }, below]) - 1;
      below = [{ node }, { node }];
    }
    nodes[0][2] = below;
    const body = JSON.stringify(request);
    assertRefused(await compile(server, body, "/hop/identity?emit=js"), 422, "reply-too-large");
    for (const path of ["js2http+stats", "cover", "trace", "highlight",
      ...["json", "outline", "dot", "map", "diff"].map((form) => `js2http?emit=${form}`)]) {
      const response = await compile(server, body, `/hop/${path}`);
      assert.ok([200, 422].includes(response.status), `${path}: ${response.text}`);
      assert.ok(response.body.length < 2 << 20, `${path}: ${response.body.length} bytes`);
    }
    await assertServes(server);
  });

  test("connections", async (t) => {
    const server = await serveDuring(t, ["--max-connections", "3", "--stall-timeout", "600"]);
    const clients = [];
    for (let count = 0; count < 3; count++) {
      clients.push(await connect(server));
      await clients[count].send(post("/hop/identity", urlRequest));
      assert.equal((await clients[count].response()).status, 200);
    }
    assertRefused(await compile(server, requestOfSize(1 << 20)), 503, "--max-connections");
    clients[0].socket.end();
    await clients[0].ended();
    await assertServes(server);
    for (const client of clients) client.close();
  });

  test("bytes in flight: past the limit a body waits, and is refused only if it cannot", async (t) => {
    const server = await serveDuring(t, ["--max-bytes-in-flight", "500000", "--max-queued", "1", "--stall-timeout", "600"]);
    assert.equal((await compile(server, requestOfSize(500_000))).status, 200);
    assertRefused(await compile(server, requestOfSize(500_001)), 413, "--max-bytes-in-flight");

    const slow = await allButLastByte(server, 300_000);
    assert.equal((await compile(server, requestOfSize(200_000))).status, 200);
    const waiting = compile(server, requestOfSize(200_001));
    await metricBecomes(server, "queued_requests", 1);
    assertRefused(await compile(server, requestOfSize(200_001)), 503, "--max-bytes-in-flight");
    await slow.send(" ");
    assert.deepEqual([(await slow.response()).status, (await waiting).status], [200, 200]);
    slow.close();
    await metricBecomes(server, "bytes_in_flight", 0);
    await assertServes(server);
  });

  test("while unread replies overdraw the bytes in flight, only small work begins", async (t) => {
    const server = await serveDuring(t, ["--max-bytes-in-flight", "2M", "--stall-timeout", "600"]);
    const admitted = await allButLastByte(server, (1 << 20) + 1);
    const deaf = await deafClient(server);
    await admitted.send(" ");
    await metricBecomes(server, "queued_requests", 1);
    await assertServes(server);
    assert.equal(await metric(server, "queued_requests"), 1);
    deaf.close();
    assert.equal((await admitted.response()).status, 200);
    admitted.close();
    await metricBecomes(server, "bytes_in_flight", 0);
  });

  test("a chunked body that outgrows the room left is refused", async (t) => {
    const server = await serveDuring(t, ["--max-bytes-in-flight", "4M"]);
    const slow = await allButLastByte(server, 2 << 20);
    assert.equal((await inChunks(server, requestOfSize(2 << 20))).status, 200);
    assertRefused(await inChunks(server, requestOfSize((2 << 20) + 1)), 503, "--max-bytes-in-flight");
    slow.close();
    await assertServes(server);
  });

  test("queued requests; /healthz answers while every worker is busy", async (t) => {
    const hold = holdingStage();
    const server = await serveDuring(t, [...hold.args, "--workers", "2", "--max-queued", "3"]);
    const held = [1, 2].map(() => compile(server, urlRequest, "/hop/hold"));
    await hold.begun(2);
    const queued = [1, 2, 3].map(() => compile(server, urlRequest));
    await metricBecomes(server, "queued_requests", 3);
    assertRefused(await compile(server, requestOfSize(1 << 20)), 503, "--max-queued");
    assertRefused(await ask(server, "/readyz"), 503, "--max-queued");
    assert.equal((await ask(server, "/healthz")).status, 200);
    hold.release();
    for (const response of await Promise.all([...held, ...queued])) assert.equal(response.status, 200);
    assert.equal((await ask(server, "/readyz")).text, "ready\n");
    await assertServes(server);
  });

  test("a burst like make -j64 queues instead of failing", async (t) => {
    const server = await serveDuring(t, ["--max-bytes-in-flight", "3M", "--stall-timeout", "600"]);
    const body = requestOfSize(1 << 20);
    const responses = await Promise.all(Array.from({ length: 64 }, () => compile(server, body)));
    assert.deepEqual(responses.map(({ status }) => status), Array(64).fill(200));
  });

  test("time for a header: one that trickles is cut off, and an idle connection is closed", async (t) => {
    const server = await serveDuring(t, ["--header-timeout", "1.5"]);
    const [slow, idle] = [await connect(server), await connect(server)];
    const started = Date.now();
    await slow.send("GET /healthz HTTP/1.1\r\nFiller: ");
    assertRefused(await trickle(slow), 408, "--header-timeout");
    assert.ok(Date.now() - started > 500);
    assert.equal(await idle.ended(), "");
    await assertServes(server);
  });

  test("time for a body", async (t) => {
    const server = await serveDuring(t, ["--body-timeout", "1.5"]);
    await Promise.all([postHeader("/hop/identity", 100_000), `${postHeader("/hop/identity", "chunked")}fffff\r\n`]
      .map(async (start) => {
        const client = await connect(server);
        await client.send(start);
        assertRefused(await trickle(client), 408, "--body-timeout");
      }));
    await metricBecomes(server, "bytes_in_flight", 0);
    await assertServes(server);
  });

  test("a request that trickles within its time is served", async (t) => {
    const client = await connect(await serveDuring(t));
    const request = post("/hop/identity", urlRequest);
    for (let start = 0, size = 1; start < request.length; start += size, size *= 2) {
      await client.send(request.subarray(start, start + size));
      await sleep(20);
    }
    assert.equal((await client.response()).status, 200);
    client.close();
  });

  test("time in the queue, and time for a stage", async (t) => {
    const hold = holdingStage();
    const server = await serveDuring(t, [...hold.args, "--workers", "1", "--queue-timeout", "1"]);
    const held = compile(server, urlRequest, "/hop/hold");
    await hold.begun(1);
    assertRefused(await compile(server, urlRequest), 503, "--queue-timeout");
    hold.release();
    assert.equal((await held).status, 200);
    await assertServes(server);

    const hurried = await serveDuring(t, [...holdingStage().args, "--stage-timeout", "1"]);
    assertRefused(await compile(hurried, urlRequest, "/hop/hold"), 503, "--stage-timeout");
    await assertServes(hurried);
  });

  test("time for a reply: a client that never reads is dropped", async (t) => {
    const server = await serveDuring(t, ["--reply-timeout", "1"]);
    const client = await connect(server);
    client.socket.pause();
    await client.send(post("/hop/identity", Buffer.from(String(urlRequest).replace("base", "x".repeat(24 << 20)))));
    await assertServes(server);
    await eventually(() => server.output().includes("error=reply-timeout"));
    await metricBecomes(server, "bytes_in_flight", 0);
    client.close();
    await assertServes(server);
  });

  const skip = process.env.HOPSTAGE_SANITIZED && "UBSan needs free descriptors for its own checks";
  test("out of descriptors, the server pauses and then serves those who waited", { skip }, async (t) => {
    const server = await serveDuring(t);
    await assertServes(server);
    const open = readdirSync(`/proc/${server.child.pid}/fd`).length;
    execFileSync("prlimit", [`--pid=${server.child.pid}`, `--nofile=${open + 8}`]);
    const clients = await Promise.all(Array.from({ length: 20 }, () => connect(server)));
    await eventually(() => server.output().includes("accepting is paused: Too many open files"));
    const waiting = assertServes(server);
    for (const client of clients) client.close();
    await waiting;
    await assertServes(server);
  });
});
