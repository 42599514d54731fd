// Sends tc39/test262's `language` and `annexB/language` through stages that should change nothing,
// and runs what comes back. It exits with 1 if a test that Node passes then fails.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import http from "node:http";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { harmlessFolder, harmlessStages } from "../support/harmless_stages.mjs";
import { root, serve } from "../support/hopstage.mjs";
import { multiplies, readCase, testPaths } from "./test262/cases.mjs";
import { Runner } from "./test262/runner.mjs";
import { Tally } from "./test262/tally.mjs";

const USAGE = `usage: node tests/bench/test262.mjs FOLDER [FLAG...]
  --stages A,B   pipelines to try (default: identity, js2http, cover, trace and all of tests/stages)
  --only REGEXP  tests whose path matches
  --every N      every Nth test
  --strict       as strict code, where a test allows both
  --emit A,B     the printers to try (default: js,formatted)
  --examples N   tests to name for each refusal (default: 2); wrong ones are all named
  --jobs N       tests at once (default: one per core)`;

const text = (value) => ({ type: "string", default: String(value) });
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    stages: text(["identity", "js2http", "cover", "trace", ...harmlessStages]),
    only: text("."),
    every: text(1),
    strict: { type: "boolean" },
    emit: text("js,formatted"),
    examples: text(2),
    jobs: text(availableParallelism()),
  },
});
if (positionals.length !== 1) {
  console.error(USAGE);
  process.exit(2);
}
const [folder] = positionals;
// Each is a pipeline and a printer, such as `cover formatted`.
const forms = flags.emit.split(",");
const throughEachForm = (pipelines) => pipelines.flatMap((pipeline) => forms.map((form) => `${pipeline} ${form}`));
const stages = throughEachForm(flags.stages.split(","));

const verdictsFile = join(root, `build/test262-node-${process.version}.json`);
const verdicts = existsSync(verdictsFile) ? JSON.parse(readFileSync(verdictsFile, "utf8")) : {};

/** Node's own verdict on a test, as { fault, imports }. */
async function verdictOf(runner, test) {
  const key = createHash("sha1").update(test.path).update(test.source).digest("base64");
  if (verdicts[key]) return verdicts[key];
  const { fault, imports, isLost } = await runner.run({ test });
  if (!isLost) verdicts[key] = { fault, imports };
  return { fault, imports };
}

const server = await serve(["--stages", harmlessFolder, "--log", "off", "--max-runs", "0"]);
const agent = new http.Agent({ keepAlive: true });

/** Gives { text } or { refusal }. This client takes a fraction of the time of `fetch`. */
function transform(stage, path, source, isModule) {
  const [pipeline, emit] = stage.split(" ");
  const query = new URLSearchParams({ emit, file: isModule ? path.replace(/js$/, "mjs") : path });
  const headers = { "content-type": "text/javascript", accept: "application/json" };
  return new Promise((resolve, reject) => {
    const request = http.request(`${server.url}/hop/${pipeline}?${query}`, { method: "POST", agent, headers }, (reply) => {
      let text = "";
      reply.setEncoding("utf8").on("data", (chunk) => (text += chunk));
      reply.on("end", () => {
        if (reply.statusCode === 200) return resolve({ text });
        const { code, detail } = JSON.parse(text);
        resolve({ refusal: `${code}: ${detail.split("\n")[0]}` });
      });
    });
    request.on("error", (error) => reject(new Error(`${stage} on ${path}: ${error.message}\n${server.output()}`)));
    request.end(source);
  });
}

/** `results` holds those of the programs already run for this test: many stages find nothing to edit. */
async function outcomeOf(runner, stage, test, imports, results) {
  const files = [test, ...imports.map((path) => ({ path, source: readFileSync(join(folder, path), "utf8"), isModule: true }))];
  if (stage.includes("js2http") && files.some(({ source, isModule }) => multiplies(source, isModule))) {
    return { outcome: "multiplies" };
  }
  const texts = [];
  for (const { path, source, isModule } of files) {
    const { text, refusal } = await transform(stage, path, source, isModule);
    if (refusal) return { outcome: "refused", cause: refusal };
    texts.push(text);
  }
  const key = texts.join("\0");
  if (!results.has(key)) {
    const imported = Object.fromEntries(imports.map((path, index) => [path, texts[index + 1]]));
    results.set(key, await runner.run({ test: { ...test, source: texts[0] }, texts: imported }));
  }
  const { fault } = results.get(key);
  if (fault === undefined) return { outcome: "passes" };
  const { readsText } = await runner.run({ test, watchText: true });
  return { outcome: readsText ? "text" : "wrong", cause: fault.split("\n")[0].slice(0, 160) };
}

const tally = new Tally();

async function runTest(runner, path) {
  const test = readCase(folder, path, flags.strict);
  const { fault, imports } = await verdictOf(runner, test);
  if (fault !== undefined) return void tally.failInNode++;
  const results = new Map();
  // Whether source parses does not depend on the stage.
  const isIllegal = test.failure?.phase === "parse";
  for (const stage of isIllegal ? [`identity ${forms[0]}`] : stages) {
    const outcome = await outcomeOf(runner, stage, test, imports, results);
    (isIllegal ? tally.illegal : tally.legal).push({ path, stage, ...outcome });
  }
}

const matching = testPaths(folder).filter((path) => new RegExp(flags.only).test(path));
const pending = matching.filter((_, index) => index % Number(flags.every) === 0).values();
const runners = Array.from({ length: Number(flags.jobs) }, () => new Runner(folder));
try {
  await Promise.all(
    runners.map(async (runner) => {
      for (const path of pending) await runTest(runner, path);
    }),
  );
} finally {
  for (const runner of runners) runner.stop();
  agent.destroy();
  await server.stop();
  mkdirSync(dirname(verdictsFile), { recursive: true });
  writeFileSync(verdictsFile, JSON.stringify(verdicts));
}
tally.print(stages, Number(flags.examples));
process.exitCode = tally.wrong.length > 0 ? 1 : 0;
