// HTTP clients for the server's tests: Node's own, and a bare socket for what that will not send.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import http from "node:http";
import net from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { captures, scratchFolder, serve } from "./hopstage.mjs";

export const urlRequest = readFileSync(join(captures, "3.7/url-syntax/factorial.request"));
export const graphRequest = readFileSync(join(captures, "3.7/graph-syntax/factorial.request"));

/** A good request of exactly `size` bytes. */
export function requestOfSize(size) {
  return Buffer.concat([urlRequest, Buffer.alloc(size - urlRequest.length, " ")]);
}

/** One request on a connection of its own. Gives { status, headers, body, text }. */
export function ask(server, path, { body, method = body ? "POST" : "GET", ...options } = {}) {
  return new Promise((resolve, reject) => {
    const target = { host: "127.0.0.1", port: server.port, path, method, agent: false, ...options };
    const request = http.request(target, (response) => {
      const chunks = [];
      response.on("data", (chunk) => chunks.push(chunk)).on("error", reject);
      response.on("end", () => {
        const whole = Buffer.concat(chunks);
        const { statusCode: status, headers } = response;
        resolve({ status, headers, body: whole, get text() { return whole.toString(); } });
      });
    });
    request.on("error", reject).end(body);
  });
}

/** The header of a POST, without its body. */
export function postHeader(path, size, extra = "") {
  const length = size === "chunked" ? "Transfer-Encoding: chunked" : `Content-Length: ${size}`;
  return `POST ${path} HTTP/1.1\r\nHost: localhost\r\n${length}\r\n${extra}\r\n`;
}

export function post(path, body, extra = "") {
  return Buffer.concat([Buffer.from(postHeader(path, body.length, extra)), body]);
}

/** A bare connection. `response()` gives the next response, and `ended()` what came after. */
export async function connect(server) {
  const socket = net.connect({ port: server.port, host: "127.0.0.1", allowHalfOpen: true });
  await once(socket.setNoDelay(), "connect");
  let received = Buffer.alloc(0);
  let over = false;
  let wake = () => {};
  const finish = () => wake((over = true));
  socket.on("data", (chunk) => wake((received = Buffer.concat([received, chunk]))));
  socket.on("end", finish).on("error", finish);
  const more = () => new Promise((resolve) => (wake = resolve));
  const take = async (measure) => {
    while (!(measure() <= received.length)) {
      assert.ok(!over, `the connection ended after ${JSON.stringify(String(received))}`);
      await more();
    }
    const taken = received.subarray(0, measure());
    received = received.subarray(taken.length);
    return taken;
  };
  return {
    socket,
    send: (bytes) => new Promise((resolve) => socket.write(bytes, resolve)),
    close: () => socket.destroy(),
    async response({ head = false } = {}) {
      const header = await take(() => received.indexOf("\r\n\r\n") + 1 ? received.indexOf("\r\n\r\n") + 4 : Infinity);
      const [line, ...fields] = String(header).trim().split("\r\n");
      const pairs = fields.map((field) => /^(.*?): (.*)$/.exec(field));
      const headers = Object.fromEntries(pairs.map(([, name, value]) => [name.toLowerCase(), value]));
      const body = await take(() => (head ? 0 : Number(headers["content-length"] ?? 0)));
      return { status: Number(/^HTTP\/1\.1 (\d+) /.exec(line)[1]), headers, body, text: String(body) };
    },
    async ended() {
      while (!over) await more();
      socket.destroy();
      return String(received);
    },
  };
}

/** Sends bytes on a new connection, and gives the first response. */
export async function exchange(server, bytes) {
  const client = await connect(server);
  await client.send(bytes);
  return client.response().finally(client.close);
}

/** Waits until `probe` gives something, and gives that. */
export async function eventually(probe) {
  for (const limit = Date.now() + 60_000; ; await sleep(10)) {
    const found = await probe();
    if (found) return found;
    assert.ok(Date.now() < limit, `this never became true: ${probe}`);
  }
}

/** The value on a line of /metrics. */
export async function metric(server, name) {
  const [, rest] = (await ask(server, "/metrics")).text.split(`\nhopstage_${name} `);
  return parseFloat(rest);
}

export function metricBecomes(server, name, value) {
  return eventually(async () => (await metric(server, name)) === value);
}

/** A client that holds `size` bytes of room. A space would end its request. */
export async function allButLastByte(server, size) {
  const before = await metric(server, "bytes_in_flight");
  const client = await connect(server);
  await client.send(post("/hop/identity", requestOfSize(size)).subarray(0, -1));
  await metricBecomes(server, "bytes_in_flight", before + size);
  return client;
}

/** A client that does not read its reply, which is more than sockets hold. */
export async function deafClient(server) {
  const client = await connect(server);
  client.socket.pause();
  await client.send(post("/hop/identity?emit=json", Buffer.from("f(a);\n".repeat(40_000))));
  await eventually(async () => (await metric(server, "bytes_in_flight")) > 1e7);
  return client;
}

/** A line of the server's /proc status, such as VmRSS, in MiB. */
export function mebibytes({ child }, name) {
  return new RegExp(`${name}:\\s*(\\d+)`).exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1] / 1024;
}

/** A server for one test, with its memory capped, that must exit with 0 afterwards. */
export async function serveDuring(test, args = [], options = {}) {
  const server = await serve(args, options);
  // Sanitizers map terabytes for their own use.
  if (!process.env.HOPSTAGE_SANITIZED) {
    execFileSync("prlimit", [`--pid=${server.child.pid}`, `--data=${512 << 20}`]);
  }
  test.after(async () => assert.equal(await server.stop(), 0, server.output().slice(-4000)));
  return server;
}

export async function assertServes(server, options = {}) {
  const response = await ask(server, "/hop/identity", { body: urlRequest, ...options });
  assert.equal(response.status, 200, response.text);
  assert.equal(JSON.parse(response.text).__ast__.__node__, "J2SProgram");
}

/** Checks that a refusal has its status, and names the flag of its limit. */
export function assertRefused(response, status, flag) {
  assert.equal(response.status, status, response.text.slice(0, 500));
  assert.ok(response.text.includes(flag), response.text);
  if (status === 503) assert.match(response.headers["retry-after"], /^\d+$/);
}

/** A folder with the stage `hold`, which keeps its worker until `release()`. */
export function holdingStage() {
  const [folder, marks] = [scratchFolder(), scratchFolder()];
  const script = `#!/bin/sh\ncat >/dev/null\n: >'${marks}'/$$\n` +
    `until [ -e '${marks}/go' ] || [ ! -d '${marks}' ]; do sleep 0.02; done\n`;
  writeFileSync(join(folder, "hold"), script, { mode: 0o755 });
  const processes = () => readdirSync(marks).map(Number).filter(Boolean);
  return {
    args: ["--stages", folder],
    processes,
    begun: (count) => eventually(() => processes().length >= count),
    gone: () => eventually(() => processes().every((id) => !existsSync(`/proc/${id}`))),
    release: () => writeFileSync(join(marks, "go"), ""),
  };
}
