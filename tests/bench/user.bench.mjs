// Stages in JavaScript over HTTP: against the server that one would write in Node, which only
// parses and writes the request, and against the time that Node takes to start.
//
//   node tests/bench/user.bench.mjs [FILE...]
import { spawnSync } from "node:child_process";
import { binary, scratchFolder } from "../support/hopstage.mjs";
import { writeStage } from "../support/stage_folder.mjs";
import { printTable, requestFiles } from "./inputs.mjs";
import { isLarge, label, measureInTurns, milliseconds, start, startNodeStage } from "./servers.mjs";
import { median, medianTime, ratios, withSpread } from "./timing.mjs";

const handlers = {
  // Reads a field of every node of a common class, in Hop's style.
  visit: `walker.J2SBinary = (node) => { count += node.op.__symbol__.length; return walker.walk(node); };`,
  // Wraps every one of them in a new node.
  edit: `walker.J2SBinary = (node) => new ast.J2SParen(node, { expr: walker.walk(node) });`,
  template: "walker.J2SBinary = (node) => expression(node)`(seen++, ${walker.walk(node)})`;",
  // Tries three patterns on every node.
  match: `const patterns = ["$A + 0", "$A.indexOf($B) !== -1", "$F.call($$$)"];
    walker.J2SNode = (node) => { for (const each of patterns) if (match(node, each)) count++; return walker.walk(node); };`,
};
const stages = scratchFolder();
for (const [name, handler] of Object.entries(handlers)) {
  const stage = `import hopc from "hopc";
    export default function ({ ast, expression, match }) {
      const walker = new hopc.HopcAstWalker();
      let count = 0;
      ${handler}
      walker.walk(ast);
      console.log(count);
    }`;
  writeStage(stages, `${name}.mjs`, stage);
}
writeStage(stages, "cat", "#!/bin/sh\nexec cat\n");

const hopstage = await start(binary, ["serve", "--stages", stages, "--port"]);
const urls = Object.fromEntries(["identity", ...Object.keys(handlers), "cat"].map((name) => [name, `${hopstage.url}/hop/${name}`]));
const peer = await startNodeStage();

const [small, large] = [[], []];
for (const file of requestFiles(process.argv.slice(2))) {
  if (isLarge(file)) {
    const times = await measureInTurns(11, milliseconds, { ...urls, node: peer.url }, file);
    large.push({
      request: label(file),
      "visit, times faster than Node": withSpread(ratios(times.node, times.visit)),
      ...Object.fromEntries(Object.keys(urls).map((name) => [`${name} ms`, median(times[name])])),
    });
  } else {
    const times = await measureInTurns(51, milliseconds, { identity: urls.identity, visit: urls.visit }, file);
    const [identity, visit] = [times.identity, times.visit].map(median);
    const startUp = medianTime(() => spawnSync("node", ["--eval", "0"]), 0.5);
    small.push({
      request: label(file),
      "identity ms": identity,
      "visit ms": visit,
      "Node's start ms": startUp,
      "added / start": (visit - identity) / startUp,
    });
  }
}
for (const rows of [large, small].filter(({ length }) => length > 0)) {
  console.log();
  printTable(rows);
}
process.exit();
