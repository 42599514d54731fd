// Every stage and output form, through every interface: on a small program, on two libraries that
// nothing was tuned to (one of them minified), and on ten times each. commands.bench.mjs has the rest.
//
//   ./dev bench everything
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { programs, scratchFolder, serve, timeInProcess } from "../support/hopstage.mjs";
import { writeRequests } from "./as_hopc.mjs";
import { printTable, untuned } from "./inputs.mjs";
import { peakMegabytes, timeCommand, timeHttp } from "./interfaces.mjs";

const folder = scratchFolder();

function inputOf(name, source) {
  const files = writeRequests(folder, name, source);
  return { name, nodes: timeInProcess("identity", "", files.graph, 0).nodes, files };
}

const find = "match;pattern=$A.$B($$$C)";
const fix = "match;pattern=$A===$B;fix=Object.is($A,$B)";

const jobs = [
  ...["graph", "url", "json", "source"].map((input) => ["identity", input, ""]),
  ...["stats", "js2http", "cover", "trace", "highlight"].map((stage) => [stage, "graph", ""]),
  ...["js2http", "cover", "trace"].flatMap((stage) => [[stage, "url", ""], [stage, "source", ""]]),
  ...["js", "map", "json", "outline", "dot"].map((emit) => ["identity", "graph", emit]),
  ["js2http", "graph", "diff"],
  ["js2http", "graph", "messages"],
  ...["html", "tokens", "ansi", "definitions"].map((emit) => ["highlight", "graph", emit]),
  ...["findings", "sarif"].map((emit) => [find, "source", emit]),
  ...["graph", "source"].map((input) => [fix, input, ""]),
  [fix, "source", "sarif"],
];

async function timePipelines(server, input, tenfold) {
  const identity = {};
  const rows = [];
  for (const [pipeline, from, emit] of jobs) {
    const file = input.files[from];
    const { medianMs: ms, replyBytes } = timeInProcess(pipeline, emit, file, 0.1);
    identity[from] ??= ms;
    const args = (path) => ["run", pipeline, path, ...(emit ? ["--emit", emit] : [])];
    const command = timeCommand(args(file));
    rows.push({
      job: `${{ [find]: "match", [fix]: "match and fix" }[pipeline] ?? pipeline}, ${from}${emit && ` to ${emit}`}`,
      "library ms": ms,
      "ns/node": (ms * 1e6) / input.nodes,
      "x identity": ms / identity[from],
      "HTTP ms": await timeHttp(`${server.url}/hop/${pipeline}${emit && `?emit=${emit}`}`, readFileSync(file)),
      "command ms": command.ms,
      "peak MB": command.megabytes,
      "reply MB": replyBytes / 1e6,
      ...(tenfold && {
        "x10: time": timeInProcess(pipeline, emit, tenfold.files[from], 0).medianMs / ms,
        "x10: peak": peakMegabytes(args(tenfold.files[from])) / command.megabytes,
      }),
    });
  }
  console.log(`\n${input.name}: ${input.nodes} nodes\n`);
  printTable(rows);
}

const server = await serve();
try {
  await timePipelines(server, inputOf("factorial", readFileSync(join(programs, "factorial.js"), "utf8")));
  for (const { name, source } of untuned) {
    await timePipelines(server, inputOf(name, source), inputOf(`${name}.x10`, `${source};\n`.repeat(10)));
  }
} finally {
  await server.stop();
}
