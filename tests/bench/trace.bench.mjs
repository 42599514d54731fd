// What tracing costs: the size of traces against Hat's old node sizes, the slowdown of traced
// programs, and `observe` against sha256sum.
//
//   ./dev bench trace
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { binary, root, scratchFolder } from "../support/hopstage.mjs";
import { decodeTrace } from "../support/trace_decoder.mjs";
import { runIn, view, writeTraced } from "../support/traced_programs.mjs";
import { printTable } from "./inputs.mjs";
import { inTurns, median, ratios, withSpread } from "./timing.mjs";

const library = (path) => readFileSync(join(root, "tests/node_modules", path), "utf8");
const underscore = JSON.stringify(join(root, "tests/node_modules/underscore/underscore.js"));
const readme = JSON.stringify(join(root, "tests/node_modules/commonmark/README.md"));
const fib = "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }";

// Each is a module whose `work` is timed. `text` is underscore's source.
const programs = {
  "acorn parsing underscore": `${library("acorn7/dist/acorn.js")}
    exports.work = (text) => exports.parse(text);`,
  "acorn 8 parsing underscore": `${library("acorn/dist/acorn.js")}
    exports.work = (text) => exports.parse(text, { ecmaVersion: 2020 });`,
  "lodash on words": `${library("lodash/lodash.js")}
    const _ = module.exports;
    _.work = (text) => _.sortBy(_.toPairs(_.countBy(_.words(text), _.camelCase)), [1, 0]);`,
  "commonmark on a manual": `${library("commonmark/dist/commonmark.js")}
    const manual = require("fs").readFileSync(${readme}, "utf8").repeat(10);
    exports.work = () => new exports.HtmlRenderer().render(new exports.Parser().parse(manual));`,
  "moment on dates": `${library("moment/moment.js")}
    const moment = module.exports;
    moment.work = () => Array.from({ length: 300 }, (_, day) => moment.utc("2020-01-31").add(day, "days").format("LLLL"));`,
  fib: `${fib} exports.work = () => fib(26);`,
  tak: `function tak(x, y, z) { return y < x ? tak(tak(x - 1, y, z), tak(y - 1, z, x), tak(z - 1, x, y)) : z; }
    exports.work = () => tak(21, 14, 7);`,
  "list sort": `function cons(head, tail) { return { head, tail }; }
    function insert(x, list) { return list === null || x <= list.head ? cons(x, list) : cons(list.head, insert(x, list.tail)); }
    exports.work = () => { let list = null; for (let i = 0; i < 700; i++) list = insert((i * 7919) % 1009, list); return list; };`,
  "doubles (worst case)": `function mix(a, b, c) { return a * b + c; }
    exports.work = () => { let sum = 0; for (let i = 1; i < 200000; i++) sum = mix(i / 7, 1 / i, sum / 3); return sum; };`,
};
const levels = { calls: "trace;detail=calls;cap=none", objects: "trace;cap=none" };
const folder = scratchFolder();

/** Runs `work` that often in a new process. Gives its CPU times, cold and warm, and the trace. */
function work(module, times) {
  writeFileSync(join(folder, "main.js"), `
    const text = require("fs").readFileSync(${underscore}, "utf8");
    const { work } = require("./${module}");
    const times = Array.from({ length: ${times} }, () => {
      const start = process.cpuUsage();
      work(text);
      const { user, system } = process.cpuUsage(start);
      return (user + system) / 1000;
    });
    console.log(JSON.stringify(times));`);
  // An earlier trace would be kept.
  rmSync(join(folder, "main.hat"), { force: true });
  const { stdout, stderr, status, file } = runIn(folder, "main.js", { env: { HOPSTAGE_TRACE: "main.hat" } });
  if (status !== 0) throw new Error(stderr);
  const all = JSON.parse(stdout);
  return { first: all[0], warm: median(all.slice(times >> 1)), file };
}

/** The same calls in the nodes of Hat's format of 2001, without the source and without contents. */
function oldSize(file) {
  const payload = (value) =>
    typeof value === "number" ? (Number.isInteger(value) ? 5 : 9) : typeof value === "string" ? value.length + 2 : 0;
  // A value that exists already is a pointer. An object is named only where it is made.
  const isNew = (value, [, from] = []) =>
    !["parameter", "call", "this"].includes(from) && !(value?.id && from !== undefined);
  const named = (value, occurrence) => (isNew(value, occurrence) ? 13 + payload(value) : 0);
  let bytes = 0;
  const { definitions } = decodeTrace(readFileSync(file), ({ site, receiver, args, result, occurrence }) => {
    bytes += 14 + 13 + 5; // the application, the function's name and the Sat
    if (receiver !== undefined) bytes += 4;
    args.forEach((value, index) => (bytes += 4 + (site?.arguments ? named(value, site.arguments[index]) : 0)));
    bytes += named(result, occurrence) || (occurrence[1] === "call" ? 0 : 9);
  });
  for (const { name, sites = [] } of definitions.slice(1)) bytes += name.length + 11 + 9 * (1 + sites.length);
  return bytes;
}

const sizes = [];
const speeds = [];
for (const [program, source] of Object.entries(programs)) {
  writeFileSync(join(folder, "untraced.js"), source);
  for (const [level, pipeline] of Object.entries(levels)) writeTraced(folder, `${level}.js`, source, pipeline);

  const { file } = work("calls.js", 1);
  const [{ calls, bytes }, old] = [view("check", file), oldSize(file)];
  const withObjects = statSync(work("objects.js", 1).file).size;
  sizes.push({
    program,
    calls: String(calls),
    "old bytes/call": old / calls,
    "calls: bytes/call": bytes / calls,
    "calls: times smaller": old / bytes,
    "objects: bytes/call": withObjects / calls,
    "objects: times smaller": old / withObjects,
  });

  const runs = await inTurns(3, {
    untraced: () => work("untraced.js", 60),
    calls: () => work("calls.js", 30),
    objects: () => work("objects.js", 14),
  });
  const times = (level, which) => runs[level].map((run) => run[which]);
  const slower = (level, which) => withSpread(ratios(times(level, which), times("untraced", which)));
  speeds.push({
    program,
    "untraced ms": median(times("untraced", "warm")),
    "calls: times slower": slower("calls", "warm"),
    "objects: times slower": slower("objects", "warm"),
    "first run, untraced ms": median(times("untraced", "first")),
    "first run, calls": slower("calls", "first"),
    "first run, objects": slower("objects", "first"),
  });
}
printTable(sizes);
console.log();
printTable(speeds);

function measure(...command) {
  const start = performance.now();
  const { stderr, status } = spawnSync("/usr/bin/time", ["-f", "%M", ...command], { encoding: "utf8" });
  if (status !== 0) throw new Error(stderr);
  return { ms: performance.now() - start, bytes: parseInt(stderr) * 1024 };
}

const queries = [];
for (const [program, source, level, times, asked] of [
  ["fib(33)", `${fib} exports.work = () => fib(33);`, "calls", 1, ["", "fib", "fib(_) = 55 in fib"]],
  ["acorn", programs["acorn parsing underscore"], "calls", 30, ["isIdentifierChar"]],
  ["acorn", programs["acorn parsing underscore"], "objects", 30, ["finishNode(_, 'WithStatement')"]],
]) {
  writeTraced(folder, "long.js", source, levels[level]);
  const { file } = work("long.js", times);
  const { calls, bytes } = view("check", file);
  for (const query of asked) {
    const rounds = [0, 1, 2].map(() => [measure("sha256sum", file), measure(binary, "trace", "observe", file, query)]);
    const [hash, observe] = [0, 1].map((side) => median(rounds.map((round) => round[side].ms)));
    queries.push({
      trace: `${program}, ${level}`,
      "million calls": calls / 1e6,
      MB: bytes / 1e6,
      query: query || "(none)",
      ms: observe,
      "times sha256sum": observe / hash,
      "memory bytes/call": rounds[0][1].bytes / calls,
    });
  }
}
console.log();
printTable(queries);
