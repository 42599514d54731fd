// Hostile requests, stalled clients and ordinary compiles, against one server on loopback that has
// 512 MiB of addresses and a log that nobody reads. It fails on a crash, a wrong reply, or memory
// that is not given back, and reports how long small compiles took meanwhile.
//
//   node tests/bench/soak.mjs [SECONDS]
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setPriority } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker, isMainThread, parentPort, workerData } from "node:worker_threads";
import { root, seededRandom, serve } from "../support/hopstage.mjs";
import { ask, connect, mebibytes, metric, metricBecomes, post, postHeader, urlRequest } from "../support/http_client.mjs";
import { printTable } from "./inputs.mjs";
import { checkReply, known, knownRequests } from "./known_replies.mjs";
import { quantile } from "./timing.mjs";

/** Times one small compile after another, on each server in turn, each on a new connection. */
async function timeSmallCompiles({ ports, seconds }) {
  const request = known("js2http", "", urlRequest);
  const times = ports.map(() => []);
  for (const end = Date.now() + seconds * 1000; Date.now() < end;) {
    for (const [index, port] of ports.entries()) {
      await sleep(5);
      const start = performance.now();
      await checkReply({ port }, request);
      times[index].push(performance.now() - start);
    }
  }
  return times;
}

/** The same on a thread of its own, which the other clients' work does not delay. */
async function timedApart(servers, seconds) {
  const worker = new Worker(new URL(import.meta.url), { workerData: { ports: servers.map(({ port }) => port), seconds } });
  return (await once(worker, "message"))[0];
}

/** Rows of a name, how many clients behave so, their pause in milliseconds, and what they do. */
function behaviours(server, ended) {
  const { small, bad, large } = knownRequests();
  large.push(known("cover", "js", readFileSync(join(root, "tests/node_modules/lodash/lodash.js"))));
  const oneOf = (requests) => (random) => checkReply(server, requests[random(requests.length)]);
  const greedy = (pipeline, body) => async () => {
    const { status, body: reply } = await ask(server, `/hop/${pipeline}`, { body });
    assert.ok(status === 200 || String(reply).startsWith("error[too-much-memory]"), `${status} ${reply.subarray(0, 200)}`);
  };
  const stalls = (bytes, { deaf = false, drip = "" } = {}) => async () => {
    const client = await connect(server);
    if (deaf) client.socket.pause();
    client.send(bytes);
    const dripping = setInterval(() => client.send(drip), 500);
    await Promise.race([client.ended(), ended, sleep(15_000, null, { ref: false })]);
    clearInterval(dripping);
    client.close();
  };
  const partOf = (size, sent) => Buffer.concat([Buffer.from(postHeader("/hop/identity", size)), Buffer.alloc(sent, " ")]);
  const arrows = Buffer.from(`[${"()=>1,".repeat(1 << 20)}];\n`);
  const longName = `class ${"A".repeat(60_000)} {${Array.from({ length: 6000 }, (_, index) => `m${index}(){}`).join("")}}\n`;
  return [
    ["small compile", 4, 20, oneOf(small)],
    ["large compile", 2, 300, oneOf(large)],
    ["bad request", 1, 50, oneOf(bad)],
    ["long name through trace", 2, 3000, greedy("trace", longName)],
    ["6 MB of arrows through trace", 1, 3000, greedy("trace", arrows)],
    ["a.b through 32 js2http", 1, 3000, greedy(Array(32).fill("js2http").join("+"), "a.b;\n")],
    ["leaves during trace", 1, 3000, async (random) => {
      const client = await connect(server);
      await Promise.race([client.send(post("/hop/trace", arrows)).then(() => sleep(random(300))), ended]);
      client.close();
    }],
    ["announces 256 MiB", 4, 1000, stalls(partOf(256 << 20, 0))],
    ["announces 90 MiB", 4, 1000, stalls(partOf(90 << 20, 0))],
    ["stops within 40 MiB", 3, 1000, stalls(partOf(40 << 20, 25 << 20))],
    ["drips 1 MiB", 8, 1000, stalls(partOf(1 << 20, 600_000), { drip: " " })],
    ["never reads its reply", 2, 1000, stalls(post("/hop/identity?emit=json", Buffer.from("f(a);\n".repeat(40_000))), { deaf: true })],
    ["sends nothing", 100, 1000, stalls("")],
  ];
}

async function soak(seconds) {
  const server = await serve([], { under: ["prlimit", `--as=${512 << 20}`] });
  // It has no other client, and so shows what the busy machine alone costs.
  const bystander = await serve(["--log", "off"]);
  process.on("exit", () => [server, bystander].forEach(({ child }) => child.kill("SIGKILL")));
  setTimeout(() => assert.fail("the run did not end"), (seconds + 120) * 1000).unref();
  server.child.stderr.pause();
  const memoryAtStart = mebibytes(server, "VmRSS");
  let end;
  const ended = new Promise((resolve) => (end = resolve));
  const rows = behaviours(server, ended);
  const [idle] = await timedApart([server], Math.min(seconds, 10));

  let running = true;
  const timed = timedApart([server, bystander], seconds).finally(() => end((running = false)));
  setPriority(5); // Of this thread only. Its clients stand for other machines.
  const wrong = [];
  const counts = await Promise.all(rows.map(async ([name, clients, pause, act], row) => {
    let requests = 0;
    await Promise.all(Array.from({ length: clients }, async (_, index) => {
      const random = seededRandom(row * 7919 + index * 104_729);
      for (await sleep(random(pause)); running; requests++) {
        await act(random).catch((failure) => wrong.push(`${name}: ${failure.message}`));
        await sleep(pause);
      }
    }));
    return { client: name, "at once": String(clients), requests: String(requests) };
  }));
  const [loaded, beside] = await timed;

  await metricBecomes(server, "bytes_in_flight", 0);
  await sleep(4000);
  const [memory, peak] = [mebibytes(server, "VmRSS"), mebibytes(server, "VmHWM")];
  const kept = (await metric(server, "kept_run_bytes")) / 2 ** 20;
  const errors = (await ask(server, "/metrics")).text.match(/(?<=errors_total\{code=").*/g).map((line) => line.replace('"}', ""));
  server.child.kill("SIGTERM");
  const [status] = await once(server.child, "exit");

  printTable(counts);
  console.log(`\nErrors: ${errors.join(", ")}\n`);
  printTable(Object.entries({ "idle": idle, "under the mix": loaded, "an idle server meanwhile": beside }).map(([name, times]) => ({
    "small compile": name, "count": String(times.length), "median ms": quantile(times, 0.5), "99th ms": quantile(times, 0.99),
    "longest ms": Math.max(...times), "99th / idle median": quantile(times, 0.99) / quantile(idle, 0.5),
    "99th / idle 99th": quantile(times, 0.99) / quantile(idle, 0.99),
  })));
  console.log();
  printTable([{ "exit status": String(status), "wrong replies": wrong.length, "MiB at start": memoryAtStart, "at the peak": peak,
    "afterwards": memory, "kept runs": kept }]);
  assert.deepEqual(wrong.slice(0, 10), []);
  assert.equal(status, 0);
  assert.ok(memory < memoryAtStart + kept + 50e6 / 2 ** 20, "memory was not given back");
  process.exit();
}

if (isMainThread) await soak(Number(process.argv[2] ?? 120));
else parentPort.postMessage(await timeSmallCompiles(workerData));
