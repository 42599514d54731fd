// Debian's nginx, with docker/nginx.conf, in front of two replicas.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import net from "node:net";
import { join } from "node:path";
import test from "node:test";
import { root, scratchFolder, serve } from "../support/hopstage.mjs";
import {
  ask, assertRefused, connect, eventually, exchange, graphRequest, holdingStage, postHeader, requestOfSize, urlRequest,
} from "../support/http_client.mjs";

const headers = { authorization: "Bearer shared" };

// For nginx, and for replicas that restart. Below 32768, no other test's socket is given this one meanwhile.
async function freePort(from = 20_000 + (process.pid % 10_000)) {
  for (let port = from; ; port++) {
    const probe = net.createServer().listen(port, "127.0.0.1");
    if (await once(probe, "listening").catch(() => false)) return once(probe.close(), "close").then(() => port);
  }
}

async function startNginx(port, replicas) {
  const folder = scratchFolder();
  chmodSync(folder, 0o755); // Started by root, its workers run as another user.
  const configuration = readFileSync(join(root, "docker/nginx.conf"), "utf8")
    .replaceAll("/tmp/", `${folder}/`)
    .replace("listen 8080", `listen 127.0.0.1:${port}`)
    .replace(/replica-(\w):8888/g, (_, name) => `127.0.0.1:${replicas[name].port}`);
  writeFileSync(join(folder, "nginx.conf"), configuration);
  const nginx = spawn("/usr/sbin/nginx", ["-e", "stderr", "-c", join(folder, "nginx.conf"), "-g", "daemon off;"]);
  let errors = "";
  nginx.stderr.on("data", (chunk) => (errors += chunk));
  await eventually(() => {
    assert.equal(nginx.exitCode, null, errors);
    return ask({ port }, "/healthz").catch(() => false);
  });
  return nginx;
}

test("replicas behind nginx", async (t) => {
  const proxy = { port: await freePort() };
  const url = `http://127.0.0.1:${proxy.port}`;
  const hold = holdingStage();
  const flags = (name) => [...hold.args, "--replica", name, "--token", "shared", "--public-url", url, "--shutdown-timeout", "0.01"];
  const ports = { a: await freePort(proxy.port + 1) };
  ports.b = await freePort(ports.a + 1);
  const replicas = { a: await serve(flags("a"), { port: ports.a }), b: await serve(flags("b"), { port: ports.b }) };
  t.after(() => Promise.all(Object.values(replicas).map((replica) => replica.stop())));
  const nginx = await startNginx(proxy.port, replicas);
  t.after(() => nginx.kill() && once(nginx, "exit"));

  await t.test("a downloaded bridge leads back through the proxy, and so does its link to a report", async () => {
    const bridge = (await ask(proxy, "/bridge/stats+highlight;css=a%2Bb", { headers })).text;
    const [, host, port, path, authorization] = /host "(.*)".\s+.port (\d+).\s+.path "(.*)".\s+.authorization "(.*)"/.exec(bridge);
    assert.deepEqual([`http://${host}:${port}`, path], [url, "/hop/stats+highlight;css=a%2Bb"]);
    const links = [];
    for (let count = 0; count < 4; count++) {
      const client = await connect(proxy);
      await client.send(`POST ${path} HTTP/1.0\r\nHost: ${host}:${port}\r\nAuthorization: ${authorization}\r\n` +
        `Content-Type: application/json\r\nContent-Length: ${graphRequest.length}\r\n\r\n${graphRequest}`);
      const { messages } = JSON.parse((await client.ended()).split("\r\n\r\n")[1]);
      links.push(messages.at(-1).replace(`reports: ${url}`, ""));
    }
    assert.deepEqual(new Set(links.map((link) => link.slice(0, 8))), new Set(["/runs/a-", "/runs/b-"]));
    for (const link of links.sort()) {
      assert.equal((await ask(proxy, `${link}/stats`, { headers })).status, 200);
    }
  });

  await t.test("HTTP/1.0 needs no Host", async () => {
    assert.equal((await exchange(proxy, "GET /healthz HTTP/1.0\r\n\r\n")).text, "ok\n");
  });

  await t.test("refusals stay plain text", async () => {
    assert.equal((await ask(proxy, "/stages")).status, 401);
    const response = await exchange(proxy, postHeader("/hop/identity", (256 << 20) + 1));
    assertRefused(response, 413, "client_max_body_size");
    assert.equal(response.headers["content-type"], "text/plain");
  });

  await t.test("no request is lost while a replica is stopped", async () => {
    const { text: expected } = await ask(proxy, "/hop/identity", { body: urlRequest, headers });
    const answered = { a: 0, b: 0 };
    let running = true;
    const clients = Promise.all(Array.from({ length: 8 }, async (_, index) => {
      const body = index === 0 ? requestOfSize(2 << 20) : urlRequest;
      while (running) {
        const response = await ask(proxy, "/hop/identity?hop-encoding=json", { body, headers });
        assert.equal(response.text, expected);
        answered[response.headers["hopstage-run"][0]]++;
      }
    }));
    const script = async () => {
      await eventually(() => answered.a > 50 && answered.b > 50);
      assert.equal(await replicas.a.stop(), 0);
      const before = answered.b;
      await eventually(() => answered.b > before + 200);
    };
    await Promise.race([clients, script()]).finally(() => (running = false));
    await clients;
    t.diagnostic(`answered: ${JSON.stringify(answered)}`);
  });

  await t.test("a compile that outlasts its replica's shutdown goes to the other, even twice", async () => {
    replicas.a = await serve(flags("a"), { port: ports.a });
    const reply = ask(proxy, "/hop/hold", { body: urlRequest, headers });
    for (const count of [1, 2]) {
      await hold.begun(count);
      const name = /busy_workers 1/.test((await ask(replicas.a, "/metrics", { headers })).text) ? "a" : "b";
      assert.equal(await replicas[name].stop(), 0);
      replicas[name] = await serve(flags(name), { port: ports[name] });
    }
    await hold.begun(3);
    hold.release();
    assert.equal((await reply).status, 200);
  });

  await t.test("with no replica, the error is plain text", async () => {
    await Promise.all([replicas.a.stop(), replicas.b.stop()]);
    const response = await ask(proxy, "/hop/identity", { body: urlRequest, headers });
    assertRefused(response, 502, "error[no-replica]");
    assert.equal(response.headers["content-type"], "text/plain");
  });
});
