// `identity` over HTTP against the stage that one would write in Node.
//
//   node tests/bench/http.bench.mjs [FILE...]
//
// Each server has its default settings and logs to a file. They take turns, and the best time counts.
import { execFile } from "node:child_process";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { binary, scratchFolder } from "../support/hopstage.mjs";
import { assertServes } from "../support/http_client.mjs";
import { printTable, requestFiles } from "./inputs.mjs";
import { best, label, milliseconds, nodeStage, none, shown, start } from "./servers.mjs";

const execute = promisify(execFile);
const folder = scratchFolder();
const smallestLarge = 256 << 10;

const startHopstage = () => start(binary, ["serve", "--port"]);

async function requestsPerSecond(url, file) {
  const script = join(folder, "post.lua");
  writeFileSync(script, 'wrk.method = "POST"\nwrk.body = io.open(os.getenv("BODY"), "rb"):read("*a")\n');
  const { stdout } = await execute("wrk", ["-t1", "-c32", "-d2s", "-s", script, url], { env: { ...process.env, BODY: file } });
  return stdout.includes("Non-2xx") ? 0 : Number(/Requests\/sec:\s*(\S+)/.exec(stdout)[1]);
}

/** How far one request raises a new server's peak of resident memory. */
async function peakBytes(file) {
  const server = await startHopstage();
  const bytes = (name) => 1024 * new RegExp(`${name}:\\s*(\\d+)`).exec(readFileSync(`/proc/${server.child.pid}/status`, "utf8"))[1];
  await assertServes(server);
  const before = bytes("VmRSS");
  await milliseconds(`${server.url}/hop/identity`, file);
  const peak = bytes("VmHWM");
  server.child.kill();
  return peak - before;
}

process.setMaxListeners(0);
const hopstage = await startHopstage();
const urls = [`${hopstage.url}/hop/identity`];
if (existsSync(nodeStage)) {
  const { url } = await start(process.execPath, [nodeStage]);
  urls.push(`${url}/hop/identity`, `${url}/echo`);
} else {
  console.log(`${nodeStage} is absent, so there is nothing to compare with.`);
}

const [small, large] = [[], []];
for (const file of requestFiles(process.argv.slice(2))) {
  const { size } = statSync(file);
  if (size < smallestLarge) {
    const [ours, node, echo] = await best(Math.max, 3, requestsPerSecond, urls, file);
    small.push({ request: label(file), KB: size / 1e3, "hopstage /s": shown(ours), "Node /s": shown(node),
      "times Node": shown(ours / node), "echo /s": shown(echo), "times echo": shown(ours / echo) });
  } else {
    const [ours, node, echo] = await best(Math.min, 30, milliseconds, urls, file);
    large.push({ request: label(file), MB: size / 1e6, "hopstage ms": shown(ours), "Node ms": shown(node),
      "times faster": shown(node / ours), "echo ms": shown(echo), "time / echo": shown(ours / echo),
      "peak / body": (await peakBytes(file)) / size });
  }
}
for (const rows of [large, small].filter(({ length }) => length > 0)) {
  console.log();
  printTable(rows);
}
console.log(`\n${none} is a request that Node's stage refuses: it reads only strict JSON in the URL dialect.`);
process.exit();
