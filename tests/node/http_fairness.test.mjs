// No client can exhaust the server's memory, or hold up the others.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import test, { describe } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { hopstage, seededRandom, serve } from "../support/hopstage.mjs";
import {
  allButLastByte, ask, assertRefused, assertServes, connect, deafClient, eventually, exchange, holdingStage, mebibytes,
  metric, metricBecomes, post, postHeader, requestOfSize, serveDuring, urlRequest,
} from "../support/http_client.mjs";

const compile = (server, body, path = "/hop/identity") => ask(server, path, { body });
const doubling = `/hop/${Array(32).fill("js2http").join("+")}`;
const skip = process.env.HOPSTAGE_SANITIZED && "a sanitizer has its own allocator";

describe("memory", { concurrency: 2 }, () => {
  test("a request that outgrows its size is refused, long before --max-nodes", async (t) => {
    const server = await serveDuring(t);
    assertRefused(await compile(server, "a.b;\n", doubling), 413, "(--max-growth)\n  in stage js2http");
    assert.ok(skip || mebibytes(server, "VmHWM") < 120, `${mebibytes(server, "VmHWM")}`);
    await assertServes(server);
  });

  test("a program that trace would take past the limit of nodes is refused before it grows", async (t) => {
    const server = await serveDuring(t, ["--max-nodes", "2000000"]);
    const start = mebibytes(server, "VmRSS");
    assertRefused(await compile(server, `[${"()=>1,".repeat(100_000)}];\n`, "/hop/trace"), 413, "(--max-nodes)\n  in stage trace");
    assert.ok(skip || mebibytes(server, "VmHWM") < start + 60, `${mebibytes(server, "VmHWM")}`);
  });

  test("requests that outgrow the budget are refused together, and the rest are served", async (t) => {
    const server = await serveDuring(t, ["--max-memory", "32M", "--workers", "2"]);
    const start = mebibytes(server, "VmRSS");
    const arrows = `[${"()=>1,".repeat(100_000)}];\n`;
    const refused = [["a.b;\n", doubling], [arrows, "/hop/trace"], [arrows, "/hop/cover"], [arrows, "/hop/identity?emit=json"],
      [`/*${"<".repeat(5 << 20)}*/\n`, "/hop/highlight?emit=html"]].map(([body, path]) => compile(server, body, path));
    await assertServes(server);
    for (const response of await Promise.all(refused)) assertRefused(response, 413, "--max-memory");
    assert.ok(skip || mebibytes(server, "VmHWM") < start + 40, `${mebibytes(server, "VmHWM")}`);
    await assertServes(server);
  });

  test("a long name with many methods costs no more than the request's share", { skip }, async (t) => {
    const server = await serveDuring(t, ["--max-body", "1M", "--max-reply", "1M"]);
    const body = `class ${"A".repeat(60_000)} {${Array.from({ length: 6000 }, (_, index) => `m${index}(){}`).join("")}}\n`;
    for (const { status } of await Promise.all([1, 2].map(() => compile(server, body, "/hop/trace")))) {
      assert.ok([200, 413, 422].includes(status), `${status}`);
    }
    assert.ok(mebibytes(server, "VmHWM") < 260, `${mebibytes(server, "VmHWM")}`);
  });

  test("requests that fit only one at a time are all answered, each once", async (t) => {
    const server = await serveDuring(t, ["--max-memory", "16M", "--workers", "4"]);
    const body = "f(a.b);\n".repeat(4000);
    const expected = hopstage(["run", "js2http", "-"], { input: body }).stdout;
    const responses = await Promise.all(Array.from({ length: 6 }, () => compile(server, body, "/hop/js2http")));
    for (const response of responses) assert.ok(response.text === expected, response.text.slice(0, 200));
    assert.equal(await metric(server, 'stage_seconds_count{stage="js2http"}'), 6);
    // Twice the size does not fit, so neither did two of them.
    assertRefused(await compile(server, body + body, "/hop/js2http"), 413, "--max-memory");
  });

  test("wherever memory is refused, the reply is right or is that refusal", async (t) => {
    const server = await serveDuring(t, ["--max-memory", "16M"]);
    const random = seededRandom(4);
    const statuses = new Set();
    for (const [pipeline, emit, most] of [["cover", "js", 6000], ["trace", "js", 3000], ["highlight", "html", 12_000], ["js2http", "map", 9000]]) {
      for (const count of [1 + random(50), most / 4 + random(most / 2), most]) {
        const body = Array.from({ length: count }, (_, index) => `function f${index}(a){a.b}\n`).join("");
        const response = await compile(server, body, `/hop/${pipeline}?emit=${emit}`);
        statuses.add(response.status);
        if (response.status !== 200) assertRefused(response, 413, "--max-memory");
        else assert.ok(response.text === hopstage(["run", pipeline, "-", "--emit", emit], { input: body }).stdout);
      }
    }
    assert.equal(statuses.size, 2);
  });

  test("memory may run out at any point of building or reading JSON", async (t) => {
    const server = await serveDuring(t, ["--max-memory", "16M"]);
    const start = mebibytes(server, "VmRSS");
    for (let count = 2000; count < 20_000; count *= 1.25) {
      const { status, text } = await compile(server, `[${"()=>1,".repeat(count)}];\n`, "/hop/trace");
      assert.ok(status === 200 || text.startsWith("error[too-much-memory]"), text);
    }
    const map = btoa(`[${"[],".repeat(600_000)}0]`);
    const mapped = `f();\n//# sourceMappingURL=data:application/json;base64,${map}\n`;
    assertRefused(await compile(server, mapped, "/hop/js2http?emit=map"), 413, "--max-memory");
    assert.ok(skip || mebibytes(server, "VmHWM") < start + 30, `${mebibytes(server, "VmHWM")}`);
  });

  // The control group's file is a stand-in, which only this server sees.
  const inGroup = ["unshare", "--mount", "sh", "-c", `mount -t tmpfs none /sys/fs/cgroup && mkdir /sys/fs/cgroup/memory &&
    echo ${256 << 20} | tee /sys/fs/cgroup/memory.max >/sys/fs/cgroup/memory/memory.limit_in_bytes && exec "$@"`, "sh"];
  for (const [name, [command, ...words]] of [["a limit on addresses", ["prlimit", `--as=${256 << 20}`]], ["its control group", inGroup]]) {
    const cannot = spawnSync(command, [...words, "true"]).status !== 0 && `${command} is not allowed`;
    test(`the default budget follows ${name}`, { skip: skip || cannot }, async (t) => {
      const server = await serve(["--workers", "2"], { under: [command, ...words] });
      t.after(server.stop);
      assert.equal((await compile(server, requestOfSize(2 << 20))).status, 200);
      const response = await exchange(server, postHeader("/hop/identity", (48 << 20) + 1));
      assertRefused(response, 413, `${48 << 20} bytes (a quarter of --max-memory)`);
    });
  }

  test("kept runs are within the budget", async (t) => {
    const server = await serveDuring(t, ["--max-memory", "16M"]);
    for (let count = 0; count < 4; count++) await compile(server, requestOfSize(400_000));
    assert.equal(JSON.parse((await ask(server, "/runs")).text).runs.length, 2);
  });

  test("an idle server gives memory back", { skip }, async (t) => {
    const server = await serveDuring(t, ["--max-runs", "0", "--max-memory", "8G"]);
    await assertServes(server);
    const start = mebibytes(server, "VmRSS");
    const body = String(urlRequest).replace("base", "x".repeat(12 << 20));
    for (const { status } of await Promise.all([1, 2].map(() => compile(server, body)))) assert.equal(status, 200);
    assert.ok(mebibytes(server, "VmHWM") > start + 30);
    await eventually(() => mebibytes(server, "VmRSS") < start + 8);
  });
});

describe("room", { concurrency: 4 }, () => {
  test("bytes that are only announced take no room", async (t) => {
    const server = await serveDuring(t, ["--max-bytes-in-flight", "256M", "--stall-timeout", "600"]);
    const clients = await Promise.all(Array.from({ length: 8 }, () => connect(server)));
    for (const client of clients) await client.send(postHeader("/hop/identity", 256 << 20));
    assert.equal((await compile(server, requestOfSize(2 << 20))).status, 200);
    await metricBecomes(server, "bytes_in_flight", 0);
    await clients[0].send("x".repeat(1000));
    await metricBecomes(server, "bytes_in_flight", 1024);
    await assertServes(server);
    for (const client of clients) client.close();
  });

  test("bodies that arrive together in pieces never wait for one another for ever", async (t) => {
    const server = await serveDuring(t, ["--max-bytes-in-flight", "100K", "--stall-timeout", "600"]);
    const random = seededRandom(11);
    const statuses = await Promise.all(Array.from({ length: 24 }, async () => {
      const request = post("/hop/identity", requestOfSize(10_000 + random(92_000)));
      const client = await connect(server);
      for (let start = 0, size; start < request.length; start += size) {
        await client.send(request.subarray(start, start + (size = 1 + random(8000))));
        await ask(server, "/healthz");
      }
      return (await client.response().finally(client.close)).status;
    }));
    assert.deepEqual(statuses, Array(24).fill(200));
  });

  test("a small compile passes large bodies that have all the room, and large compiles on every worker", async (t) => {
    const hold = holdingStage();
    const server = await serveDuring(t, [...hold.args, "--workers", "2", "--max-bytes-in-flight", "4M"]);
    const large = [1, 2].map(() => compile(server, requestOfSize(2 << 20), "/hop/hold"));
    await hold.begun(2);
    large.push(compile(server, requestOfSize(2 << 20)));
    await metricBecomes(server, "queued_requests", 1);
    await assertServes(server);
    assert.equal((await ask(server, "/readyz")).status, 200);
    hold.release();
    for (const { status } of await Promise.all(large)) assert.equal(status, 200);
  });

  test("a short request that turns out large waits with the large ones", async (t) => {
    const hold = holdingStage();
    const server = await serveDuring(t, [...hold.args, "--workers", "1", "--max-memory", "32M"]);
    const held = compile(server, requestOfSize(2 << 20), "/hop/hold");
    await hold.begun(1);
    const grown = compile(server, "a.b;\n", doubling);
    await metricBecomes(server, "queued_requests", 1);
    await assertServes(server);
    hold.release();
    assert.equal((await held).status, 200);
    assertRefused(await grown, 413, "--max-memory");
  });

  test("a small compile passes one that has begun to grow", async (t) => {
    const hold = holdingStage();
    const server = await serveDuring(t, [...hold.args, "--workers", "1"]);
    const held = compile(server, `"${"x".repeat(600_000)}";\n`, "/hop/hold");
    await hold.begun(1);
    await assertServes(server);
    hold.release();
    assert.equal((await held).status, 200);
  });

  test("with no room even for small bodies, /readyz fails, and one that comes in a single read is served", async (t) => {
    const server = await serveDuring(t, ["--max-bytes-in-flight", "500000", "--stall-timeout", "600"]);
    const slow = await allButLastByte(server, 500_000);
    const waiting = compile(server, requestOfSize(100_000));
    await metricBecomes(server, "queued_requests", 1);
    assertRefused(await ask(server, "/readyz"), 503, "no room");
    assert.equal((await exchange(server, post("/hop/identity", Buffer.from("f();\n")))).status, 200);
    slow.close();
    assert.equal((await waiting).status, 200);
    assert.equal((await ask(server, "/readyz")).status, 200);
  });

  test("a client that stalls in its body or its reply is dropped once another waits", async (t) => {
    const server = await serveDuring(t, ["--max-bytes-in-flight", "2M", "--stall-timeout", "0.2", "--body-timeout", "600", "--reply-timeout", "600"]);
    const slow = await allButLastByte(server, 2 << 20);
    const waiting = compile(server, requestOfSize(1 << 20));
    assertRefused(await slow.response(), 408, "--stall-timeout");
    slow.close();
    assert.equal((await waiting).status, 200);

    const deaf = await deafClient(server);
    assert.equal((await compile(server, requestOfSize(1 << 20))).status, 200);
    assert.equal(await metric(server, 'errors_total{code="stalled"}'), 2);
    deaf.close();
  });

  test("a client that keeps reading its reply is not dropped, though the socket holds seconds of it", async (t) => {
    const server = await serveDuring(t, ["--max-bytes-in-flight", "2M", "--stall-timeout", "1.5", "--reply-timeout", "600"]);
    const slow = await deafClient(server);
    const waiting = compile(server, requestOfSize(1 << 20));
    // At this rate, the server's next write is further off than the timeout.
    const sips = setInterval(() => slow.socket.read(), 200);
    await sleep(5000);
    clearInterval(sips);
    assert.equal(await metric(server, "queued_requests"), 1);
    slow.close();
    assert.equal((await waiting).status, 200);
  });

  test("idle connections make way when there are no more to be had", async (t) => {
    const server = await serveDuring(t, ["--max-connections", "3", "--stall-timeout", "0.2", "--header-timeout", "600"]);
    const idle = await Promise.all([1, 2, 3].map(() => connect(server)));
    assert.equal(await idle[0].ended(), "");
    // On a busy machine, a new connection can itself be idle for that long.
    await eventually(() => assertServes(server).then(() => true, () => false));
    for (const client of idle) client.close();
  });
});
