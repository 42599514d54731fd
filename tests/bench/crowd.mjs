// 64 clients send small, large and bad requests to one server on loopback. It fails on any wrong
// reply, on memory or descriptors that grow, and on anything that a sanitizer prints.
//
//   [HOPSTAGE_BINARY=build-thread/hopstage HOPSTAGE_SANITIZED=1] node tests/bench/crowd.mjs [SECONDS]
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import http from "node:http";
import { createInterface } from "node:readline";
import { binary, seededRandom } from "../support/hopstage.mjs";
import { ask, connect, exchange, mebibytes, metricBecomes, post, postHeader } from "../support/http_client.mjs";
import { printTable } from "./inputs.mjs";
import { checkReply, knownRequests } from "./known_replies.mjs";

const seconds = Number(process.argv[2] ?? 120);
const clients = 64;

const { small, bad, large } = knownRequests();

// A client that reuses an idle connection just as the server closes it sees a reset, with any server.
const child = spawn(binary, ["serve", "--port", "0", "--header-timeout", String(seconds + 600)]);
process.on("exit", () => child.kill("SIGKILL"));
const [greeting] = await once(child.stdout, "data");
const server = { port: Number(/:(\d+)\n/.exec(greeting)[1]) };
const complaints = [];
createInterface(child.stderr).on("line", (line) => {
  if (complaints.length > 0 || line.includes("Sanitizer")) complaints.push(line);
});

const counts = { small: 0, large: 0, bad: 0, "broken HTTP": 0, abandoned: 0, listings: 0 };
const keptAlive = new http.Agent({ keepAlive: true });

function check(request, random) {
  const options = [{}, { agent: keptAlive }, { agent: keptAlive, headers: { "transfer-encoding": "chunked" } }];
  return checkReply(server, request, options[random(3)]);
}

async function act(random) {
  const pick = (list) => list[random(list.length)];
  const roll = random(100);
  if (roll < 70) return check(pick(small), random).then(() => "small");
  if (roll < 75) return check(pick(large), random).then(() => "large");
  if (roll < 88) return check(pick(bad), random).then(() => "bad");
  if (roll < 93) {
    const [request, status] = pick([["nonsense\r\n\r\n", 400], [postHeader("/hop/identity", 1 << 30), 413]]);
    assert.equal((await exchange(server, request)).status, status);
    return "broken HTTP";
  }
  if (roll < 97) {
    const request = post("/hop/js2http", pick(random(4) ? small : large).body);
    const client = await connect(server);
    await client.send(request.subarray(0, random(2) ? request.length : random(request.length)));
    client.close();
    return "abandoned";
  }
  const id = (await check(pick(small), random)).headers["hopstage-run"];
  const { status } = await ask(server, pick(["/metrics", "/stages", "/runs", `/runs/${id}`, `/runs/${id}/request`]));
  assert.ok(status === 200 || status === 404, `${status}`); // A run may have made way already.
  return "listings";
}

const descriptors = () => readdirSync(`/proc/${child.pid}/fd`).length;
const descriptorsAtStart = descriptors();
const megabytes = [];
const sampler = setInterval(() => megabytes.push(mebibytes({ child }, "VmRSS")), 250);
const end = Date.now() + seconds * 1000;
await Promise.all(Array.from({ length: clients }, async (_, seed) => {
  const random = seededRandom(seed * 7919 + 1);
  while (Date.now() < end) counts[await act(random)]++;
})).catch((failure) => assert.fail(`${failure.stack}\n${complaints.join("\n")}`));
clearInterval(sampler);
keptAlive.destroy();
await metricBecomes(server, "connections", 1);
await metricBecomes(server, "bytes_in_flight", 0);
const descriptorsAtEnd = descriptors();
child.kill("SIGTERM");
const [status] = await once(child, "close");

const quarters = [0, 1, 2, 3].map((quarter) => {
  const samples = megabytes.slice(quarter * megabytes.length / 4, (quarter + 1) * megabytes.length / 4).sort((a, b) => a - b);
  return { quarter: quarter + 1, "median MiB": samples[samples.length >> 1], "peak MiB": samples.at(-1) };
});
console.log(`${clients} clients for ${seconds} s, with no wrong reply: ${JSON.stringify(counts)}\n`);
printTable(quarters);
assert.equal(complaints.join("\n"), "");
assert.equal(status, 0);
assert.ok(descriptorsAtEnd <= descriptorsAtStart + 1, `descriptors went from ${descriptorsAtStart} to ${descriptorsAtEnd}`);
// The store of runs fills during the first quarter. A sanitizer's own memory never stops growing.
assert.ok(process.env.HOPSTAGE_SANITIZED || quarters[3]["median MiB"] < 1.15 * quarters[1]["median MiB"], "memory grew");
