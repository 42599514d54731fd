// Stages in JavaScript over HTTP: against the server that one would write in Node, which only
// parses and writes the request, and against the time that Node takes to start.
//
//   node tests/bench/user.bench.mjs [FILE...]
import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { binary, scratchFolder } from "../support/hopstage.mjs";
import { writeStage } from "../support/stage_folder.mjs";
import { printTable, requestFiles } from "./inputs.mjs";
import { best, label, milliseconds, nodeStage, shown, start } from "./servers.mjs";

const SMALLEST_LARGE = 256 << 10;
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

function nodeStartMilliseconds() {
  const times = Array.from({ length: 20 }, () => {
    const before = performance.now();
    spawnSync("node", ["--eval", "0"]);
    return performance.now() - before;
  });
  return Math.min(...times);
}

const hopstage = await start(binary, ["serve", "--stages", stages, "--port"]);
const urls = ["identity", "visit", "edit", "template", "match", "cat"].map((name) => `${hopstage.url}/hop/${name}`);
const peers = existsSync(nodeStage) ? [(await start(process.execPath, [nodeStage])).url] : [];
if (peers.length === 0) console.log(`${nodeStage} is absent, so there is nothing to compare with.`);

const [small, large] = [[], []];
for (const file of requestFiles(process.argv.slice(2))) {
  if (statSync(file).size < SMALLEST_LARGE) {
    const [identity, visit] = await best(Math.min, 50, milliseconds, urls.slice(0, 2), file);
    const startUp = nodeStartMilliseconds();
    small.push({
      request: label(file),
      "identity ms": shown(identity),
      "visit ms": shown(visit),
      "Node's start ms": startUp,
      "added / start": shown((visit - identity) / startUp),
    });
  } else {
    const [identity, visit, edit, template, match, cat, node] = await best(
      Math.min,
      12,
      milliseconds,
      [...urls, ...peers],
      file,
    );
    large.push({
      request: label(file),
      "Node ms": shown(node),
      "visit ms": shown(visit),
      "times faster": shown(node / visit),
      "identity ms": shown(identity),
      "edit ms": shown(edit),
      "template ms": shown(template),
      "match ms": shown(match),
      "cat ms": shown(cat),
    });
  }
}
for (const rows of [large, small].filter(({ length }) => length > 0)) {
  console.log();
  printTable(rows);
}
process.exit();
