// Every stage, output form and viewer, through every interface: on a small program, on two
// libraries that nothing was tuned to (one of them minified), and on ten times each.
//
//   ./dev bench everything
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { binary, programs, run, scratchFolder, serve, timeInProcess } from "../support/hopstage.mjs";
import { writeRequests } from "./as_hopc.mjs";
import { printTable, untuned } from "./inputs.mjs";
import { median, medianTime } from "./timing.mjs";

const folder = scratchFolder();
const save = (name, text) => (writeFileSync(join(folder, name), text), join(folder, name));

function inputOf(name, source) {
  const files = writeRequests(folder, name, source);
  return { name, nodes: timeInProcess("identity", "", files.graph, 0).nodes, files };
}

/** The median wall time of a command, and its peak memory. */
function timeCommand(args, options = {}) {
  const report = join(folder, "time");
  const settings = { stdio: ["pipe", "ignore", "ignore"], ...options };
  spawnSync("time", ["-o", report, "-f", "%M", binary, ...args], settings);
  const megabytes = Number(readFileSync(report, "utf8").trim().split("\n").at(-1)) / 1024;
  const ms = medianTime(() => {
    if (spawnSync(binary, args, settings).status !== 0) throw new Error(`hopstage ${args.join(" ")} failed`);
  }, 0);
  return { ms, megabytes };
}

async function timeHttp(url, body) {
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

const jobs = [
  ...["graph", "url", "json", "source"].map((input) => ["identity", input, ""]),
  ...["stats", "js2http", "cover", "trace", "highlight"].map((stage) => [stage, "graph", ""]),
  ...["js2http", "cover", "trace"].flatMap((stage) => [[stage, "url", ""], [stage, "source", ""]]),
  ...["js", "map", "json", "outline", "dot"].map((emit) => ["identity", "graph", emit]),
  ["js2http", "graph", "diff"],
  ["js2http", "graph", "messages"],
  ...["html", "tokens", "ansi", "definitions"].map((emit) => ["highlight", "graph", emit]),
];

async function timePipelines(server, input, tenfold) {
  const identity = {};
  const rows = [];
  for (const [pipeline, from, emit] of jobs) {
    const file = input.files[from];
    const { medianMs: ms, replyBytes } = timeInProcess(pipeline, emit, file, 0.15);
    identity[from] ??= ms;
    const args = (path) => ["run", pipeline, path, ...(emit ? ["--emit", emit] : [])];
    const command = timeCommand(args(file));
    rows.push({
      job: `${pipeline}, ${from}${emit && ` to ${emit}`}`,
      "library ms": ms,
      "ns/node": (ms * 1e6) / input.nodes,
      "x identity": ms / identity[from],
      "HTTP ms": await timeHttp(`${server.url}/hop/${pipeline}${emit && `?emit=${emit}`}`, readFileSync(file)),
      "command ms": command.ms,
      "peak MB": command.megabytes,
      "reply MB": replyBytes / 1e6,
      ...(tenfold && {
        "x10: time": timeInProcess(pipeline, emit, tenfold.files[from], 0).medianMs / ms,
        "x10: peak": timeCommand(args(tenfold.files[from])).megabytes / command.megabytes,
      }),
    });
  }
  console.log(`\n${input.name}: ${input.nodes} nodes\n`);
  printTable(rows);
}

function timeTools(momentSource, inputs) {
  const traceOf = (rounds) => {
    const work = `for (var n = 0; n < ${rounds}; n++) module.exports(n * 1e9).add(n, "days").format("LLL");`;
    const program = save("dates.js", `${momentSource}\n${work}\nconsole.log(module.exports(0).year());\n`);
    const trace = join(folder, `${rounds}.hat`);
    spawnSync(process.execPath, [save("traced.cjs", run("trace", program))], { env: { HOPSTAGE_TRACE: trace } });
    return trace;
  };
  const traces = [1, 200, 2000].map(traceOf);
  const view = (name, ...rest) => [`trace ${[name, ...rest].join(" ")}`, traces.map((trace) => ["trace", name, trace, ...rest])];
  const site = ["site", inputs.map(({ files }) => ["site", files.source, "-o", join(folder, "site")])];
  const tools = [view("check"), view("observe"), view("observe", "zeroFill"), view("trail"), view("stack"), view("detect"), site];
  console.log("\nTools, on moment formatting 1, 200 and 2,000 dates; `site` on the inputs above\n");
  printTable(
    tools.map(([tool, runs]) => {
      const [small, large, tenfold] = runs.map((args) => timeCommand(args, { input: tool === "trace detect" ? "n\n".repeat(200) : "" }));
      return {
        tool,
        "small ms": small.ms,
        "large ms": large.ms,
        "peak MB": large.megabytes,
        "x10: time": tenfold.ms / large.ms,
        "x10: peak": tenfold.megabytes / large.megabytes,
      };
    }),
  );
}

const server = await serve();
try {
  const small = inputOf("factorial", readFileSync(join(programs, "factorial.js"), "utf8"));
  await timePipelines(server, small);
  const pairs = untuned.map(({ name, source }) => [inputOf(name, source), inputOf(`${name}.x10`, `${source};\n`.repeat(10))]);
  for (const [input, tenfold] of pairs) await timePipelines(server, input, tenfold);
  timeTools(untuned[0].source, [small, ...pairs[0]]);
} finally {
  await server.stop();
}
