// Clients that leave, and a server that is told to.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import test, { describe } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { binary, serve } from "../support/hopstage.mjs";
import {
  ask, assertRefused, assertServes, connect, eventually, holdingStage, metric, metricBecomes, post, serveDuring,
  urlRequest,
} from "../support/http_client.mjs";

async function signal(server, name) {
  server.child.kill(name);
  await eventually(() => server.output().includes("stopping once"));
}

const exitCode = async ({ child }) => child.exitCode ?? (await once(child, "exit"))[0];

async function overflowLog(server) {
  server.child.stderr.pause();
  await eventually(async () => {
    await Promise.all(Array.from({ length: 10 }, () => ask(server, `/${"x".repeat(60_000)}`)));
    return (await metric(server, "dropped_log_entries_total")) > 0;
  });
}

describe("leaving", { concurrency: 4 }, () => {
  test("a client that leaves in mid-stage cancels it, and one that leaves the queue never starts", async (t) => {
    const hold = holdingStage();
    const server = await serveDuring(t, [...hold.args, "--workers", "1", "--stage-timeout", "600"]);
    const [working, queued] = [await connect(server), await connect(server)];
    await working.send(post("/hop/hold", urlRequest));
    await hold.begun(1);
    await queued.send(post("/hop/hold", urlRequest));
    await metricBecomes(server, "queued_requests", 1);
    queued.close();
    await metricBecomes(server, "queued_requests", 0);
    working.close();
    await hold.gone();
    await metricBecomes(server, 'requests_total{route="/hop",status="499"}', 2);
    await assertServes(server);
    assert.equal(hold.processes().length, 1);
  });

  test("a client that has only finished sending still gets its reply", async (t) => {
    const hold = holdingStage();
    const client = await connect(await serveDuring(t, hold.args));
    client.socket.end(post("/hop/hold", urlRequest));
    await hold.begun(1);
    await sleep(300);
    hold.release();
    assert.equal((await client.response()).status, 200);
  });

  for (const name of ["SIGTERM", "SIGINT"]) {
    test(`${name} stops accepting, finishes what is in flight, and exits with 0`, async (t) => {
      const hold = holdingStage();
      const server = await serveDuring(t, [...hold.args, "--workers", "1", "--shutdown-timeout", "600"]);
      const request = post("/hop/identity", urlRequest);
      const [idle, inBody] = [await connect(server), await connect(server)];
      await idle.send(request);
      await idle.response();
      await inBody.send(request.subarray(0, 500));
      const inStage = ask(server, "/hop/hold", { body: urlRequest });
      await hold.begun(1);
      const inQueue = ask(server, "/hop/identity", { body: urlRequest });
      await metricBecomes(server, "queued_requests", 1);

      await signal(server, name);
      assert.equal(await idle.ended(), "");
      await assert.rejects(connect(server), { code: "ECONNREFUSED" });
      await inBody.send(request.subarray(500));
      hold.release();
      for (const response of await Promise.all([inStage, inQueue, inBody.response()])) {
        assert.deepEqual([response.status, response.headers.connection], [200, "close"]);
      }
      inBody.close();
      assert.equal(await exitCode(server), 0);
    });
  }

  for (const [cause, seconds] of [["its deadline", "0.2"], ["a second signal", "600"]]) {
    test(`at ${cause}, a shutdown answers 503 and leaves no process`, async (t) => {
      const hold = holdingStage();
      const server = await serveDuring(t, [...hold.args, "--shutdown-timeout", seconds]);
      const inStage = ask(server, "/hop/hold", { body: urlRequest });
      await hold.begun(1);
      await signal(server, "SIGTERM");
      // However late a further signal comes, the exit status stays 0.
      const again = seconds === "600" && setInterval(() => server.child.kill("SIGTERM"), 1).unref();
      assertRefused(await inStage, 503, "--shutdown-timeout");
      assert.equal(await exitCode(server), 0);
      clearInterval(again);
      await hold.gone();
    });
  }

  test("an interrupted `run` ends its stage's process too", async () => {
    const hold = holdingStage();
    const child = spawn(binary, ["run", "hold", "-", ...hold.args]);
    child.stdin.end(urlRequest);
    await hold.begun(1);
    child.kill("SIGINT");
    assert.deepEqual(await once(child, "exit"), [null, "SIGINT"]);
    await hold.gone();
  });

  test("a log that nobody reads stops nothing, and says later what it dropped", async (t) => {
    const server = await serveDuring(t);
    await overflowLog(server);
    await assertServes(server);
    server.child.stderr.resume();
    const said = () => [...server.output().matchAll(/Z (\d+) entries were dropped/g)].reduce((sum, [, count]) => sum + Number(count), 0);
    await eventually(async () => (await metric(server, "dropped_log_entries_total")) === said());
  });

  test("SIGTERM ends a server whose log nobody reads", async (t) => {
    const server = await serveDuring(t);
    await overflowLog(server);
    server.child.kill("SIGTERM");
    assert.equal(await exitCode(server), 0);
    server.child.stderr.resume();
  });

  test("a client that leaves stops a large trace", async (t) => {
    const server = await serve(["--max-memory", "4G"]);
    t.after(server.stop);
    const client = await connect(server);
    await client.send(post("/hop/trace", Buffer.from(`[${"()=>1,".repeat(250_000)}];\n`)));
    await metricBecomes(server, "busy_workers", 1);
    client.close();
    await metricBecomes(server, 'requests_total{route="/hop",status="499"}', 1);
    const [run] = JSON.parse((await ask(server, "/runs")).text).runs;
    assert.equal(run.error.code, "cancelled");
    assert.ok(!run.timings.some(({ name }) => name === "trace"));
  });

  test("a log whose reader has gone does not end the server", async (t) => {
    const server = await serveDuring(t);
    server.child.stderr.destroy();
    for (let count = 0; count < 3; count++) await assertServes(server);
  });
});
