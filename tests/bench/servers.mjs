// What the benchmarks over HTTP share: starting the contenders, and timing them in turn.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { openSync, statSync } from "node:fs";
import net from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { root, scratchFolder } from "../support/hopstage.mjs";
import { ask, eventually } from "../support/http_client.mjs";
import { inTurns } from "./timing.mjs";

const execute = promisify(execFile);
const folder = scratchFolder();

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

export const startNodeStage = () => start(process.execPath, [join(root, "tests/bench/node_stage.mjs")]);

/** One request on a new connection, as hopc makes it. NaN if it is refused. */
export async function milliseconds(url, file) {
  const { stdout } = await execute("curl", ["-s", "-o", "/dev/null", "-w", "%{http_code} %{time_total}",
    "-H", "Expect:", "-H", "Content-Type: application/json", "--data-binary", `@${file}`, url]);
  const [status, seconds] = stdout.split(" ");
  return status === "200" ? seconds * 1000 : NaN;
}

/** For an object of addresses, the list of figures of each. */
export const measureInTurns = (rounds, measure, urls, file) =>
  inTurns(rounds, Object.fromEntries(Object.entries(urls).map(([name, url]) => [name, () => measure(url, file)])));

export const isLarge = (file) => statSync(file).size >= 256 << 10;
export const label = (file) => file.split("/").slice(file.includes("/captures/") ? -2 : -1).join("/").replace(".request", "");
