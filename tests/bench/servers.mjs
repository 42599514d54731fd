// What the benchmarks over HTTP share: starting the contenders, and timing them in turn.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { openSync } from "node:fs";
import net from "node:net";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { root, scratchFolder } from "../support/hopstage.mjs";
import { ask, eventually } from "../support/http_client.mjs";

const execute = promisify(execFile);
const folder = scratchFolder();
export const nodeStage = join(root, "../shared/hopc/node-stage.mjs");
export const none = "-";

export async function start(command, args) {
  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const log = openSync(join(folder, "log"), "w");
  const child = spawn(command, [...args, String(port)], { stdio: ["ignore", log, log] });
  process.on("exit", () => child.kill());
  await eventually(() => ask({ port }, "/healthz").catch(() => false));
  return { child, port, url: `http://127.0.0.1:${port}` };
}

/** One request on a new connection, as hopc makes it. Infinity if it is refused. */
export async function milliseconds(url, file) {
  const { stdout } = await execute("curl", ["-s", "-o", "/dev/null", "-w", "%{http_code} %{time_total}",
    "-H", "Expect:", "-H", "Content-Type: application/json", "--data-binary", `@${file}`, url]);
  const [status, seconds] = stdout.split(" ");
  return status === "200" ? seconds * 1000 : Infinity;
}

export async function best(pick, rounds, measure, urls, file) {
  const results = urls.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, url] of urls.entries()) results[index].push(await measure(url, file));
  }
  return results.map((measured) => pick(...measured));
}

export const shown = (number) => (Number.isFinite(number) && number > 0 ? number : none);
export const label = (file) => (file.includes("/captures/") ? file.split("/").slice(-2).join("/") : basename(file));
