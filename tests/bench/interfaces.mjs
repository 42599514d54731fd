// Times one job as a whole command, or over HTTP.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { binary, scratchFolder } from "../support/hopstage.mjs";
import { median, medianTime } from "./timing.mjs";

const report = join(scratchFolder(), "time");

/** Throws unless it exits with `status`. The other options are spawnSync's. */
function runToEnd([command, ...args], { status = 0, ...options } = {}) {
  const result = spawnSync(command, args, { stdio: ["pipe", "ignore", "pipe"], maxBuffer: 1 << 30, ...options });
  if (result.status !== status) throw new Error(`${command} ${args.join(" ")}: ${result.error ?? result.stderr}`);
}

/** Of hopstage or of a child of it, whichever is largest. */
export function peakMegabytes(args, options) {
  runToEnd(["time", "-o", report, "-f", "%M", binary, ...args], options);
  return Number(readFileSync(report, "utf8").trim().split("\n").at(-1)) / 1024;
}

/** The median wall time of a command, and its peak memory. */
export function timeCommand(args, options) {
  const megabytes = peakMegabytes(args, options);
  return { ms: medianTime(() => runToEnd([binary, ...args], options), 0), megabytes };
}

/** The median time of a POST. */
export async function timeHttp(url, body) {
  const times = [];
  for (let round = 0; round < 5; round++) {
    const start = performance.now();
    await new Promise((resolve, reject) => {
      const take = (reply) => reply.resume().on("end", reply.statusCode === 200 ? resolve : () => reject(new Error(url)));
      request(url, { method: "POST" }, take).on("error", reject).end(body);
    });
    times.push(performance.now() - start);
  }
  return median(times);
}
