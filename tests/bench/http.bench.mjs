// `identity` and a stage that edits, over HTTP, against the stage that one would write in Node.
//
//   ./dev bench http [FILE...]
//
// Each server has its default settings and logs to a file.
import { execFile } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { binary, scratchFolder } from "../support/hopstage.mjs";
import { assertServes } from "../support/http_client.mjs";
import { printTable, requestFiles } from "./inputs.mjs";
import { isLarge, label, measureInTurns, milliseconds, start, startNodeStage } from "./servers.mjs";
import { median, ratios, withSpread } from "./timing.mjs";

const execute = promisify(execFile);
const script = join(scratchFolder(), "post.lua");
writeFileSync(script, 'wrk.method = "POST"\nwrk.body = io.open(os.getenv("BODY"), "rb"):read("*a")\n');

const startHopstage = () => start(binary, ["serve", "--port"]);

async function requestsPerSecond(url, file) {
  const { stdout } = await execute("wrk", ["-t1", "-c32", "-d1s", "-s", script, url], { env: { ...process.env, BODY: file } });
  return stdout.includes("Non-2xx") ? NaN : Number(/Requests\/sec:\s*(\S+)/.exec(stdout)[1]);
}

/** The first request to each of several new servers: its time, and how far it raises resident memory. */
async function firstRequests(file) {
  const found = { ours: [], node: [], peak: [] };
  for (let round = 0; round < 5; round++) {
    const [ours, node] = [await startHopstage(), await startNodeStage()];
    const bytes = (name) => 1024 * new RegExp(`${name}:\\s*(\\d+)`).exec(readFileSync(`/proc/${ours.child.pid}/status`, "utf8"))[1];
    await assertServes(ours);
    const before = bytes("VmRSS");
    found.ours.push(await milliseconds(`${ours.url}/hop/identity`, file));
    found.node.push(await milliseconds(node.url, file));
    found.peak.push(bytes("VmHWM") - before);
    for (const { child } of [ours, node]) child.kill();
  }
  return found;
}

process.setMaxListeners(0);
const [hopstage, peer] = [await startHopstage(), await startNodeStage()];
const urls = { ours: `${hopstage.url}/hop/identity`, editing: `${hopstage.url}/hop/js2http`, node: peer.url, echo: `${peer.url}/echo` };

const [small, large] = [[], []];
for (const file of requestFiles(process.argv.slice(2))) {
  const { size } = statSync(file);
  if (isLarge(file)) {
    const { ours, editing, node, echo } = await measureInTurns(31, milliseconds, urls, file);
    const first = await firstRequests(file);
    large.push({
      request: label(file),
      MB: size / 1e6,
      ms: withSpread(ours),
      "times faster than Node": withSpread(ratios(node, ours)),
      "on new servers": withSpread(ratios(first.node, first.ours)),
      "time / echo": withSpread(ratios(ours, echo)),
      "js2http ms": withSpread(editing),
      "peak / body": median(first.peak) / size,
    });
  } else {
    const { ours, editing, node, echo } = await measureInTurns(5, requestsPerSecond, urls, file);
    small.push({
      request: label(file),
      kB: size / 1e3,
      "per second": withSpread(ours),
      "times Node's": withSpread(ratios(ours, node)),
      "time / echo": withSpread(ratios(echo, ours)),
      "js2http per second": withSpread(editing),
    });
  }
}
for (const rows of [large, small].filter(({ length }) => length > 0)) {
  console.log();
  printTable(rows);
}
console.log("\nA dash is a request that Node's stage refuses: it reads only strict JSON in the URL dialect.");
process.exit();
