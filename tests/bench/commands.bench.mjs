// Every command that everything.bench.mjs leaves out, and users' stages through each interface: on a
// small input, a large one that nothing was tuned to, and ten times that.
//
//   ./dev bench commands
//   node tests/bench/commands.bench.mjs [WORD...]     only the jobs whose names hold one of them
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { hopstage, scratchFolder, serve } from "../support/hopstage.mjs";
import { examples, installStandInHopc } from "../support/stage_folder.mjs";
import { printTable } from "./inputs.mjs";
import { timeCommand, timeHttp } from "./interfaces.mjs";
import { oneProgram, projects, quotations, stagesWithCases, traces } from "./workloads.mjs";

const home = scratchFolder();
const env = {
  ...process.env,
  HOPSTAGE_STAGES: examples,
  HOPSTAGE_HOPC: installStandInHopc(home),
  XDG_CACHE_HOME: home,
  STAND_IN_RELEASE: "3.7",
  STAND_IN_LOG: join(home, "log"),
  STAND_IN_REQUEST: "main.graph.request",
};
const rules = "modern-calls+prefer-const+short-defaults";
const counted = { first: "exec cover -- node main.cjs" };

// A job is a command line, with the `status` that it must end with, its `input`, and a command to run
// `first`; or it posts a file to a `route`.
const groups = [
  {
    about: "factorial, moment, and ten times moment",
    inputs: oneProgram,
    jobs: {
      "three rule files": `run ${rules} main.js`,
      "three rule files, HTTP": { route: rules, file: "main.js" },
      "three rule files, HTTP, graph": { route: rules, file: "main.graph.request" },
      "a script with bindings": "run unused main.js --emit findings",
      "a script with bindings, HTTP": { route: "unused?emit=findings", file: "main.js" },
      "match": "match $A.$B($$$C) main.js",
      "match --fix": "match $A===$B main.js --fix Object.is($A,$B)",
      "check": "check cover main.js",
      "hopc js2http": "hopc js2http -- main.js",
      "hopc cover": "hopc cover -- main.js",
      "site": "site main.js -o site",
      "Markdown to js": "run identity guide.md",
      "Markdown, edited": "run js2http guide.md --emit diff",
      "Markdown to html": "run highlight guide.md --emit html",
      "Markdown to markdown": "run highlight guide.md --emit markdown",
    },
  },
  {
    about: "one module, semver, and ten copies of semver",
    inputs: projects,
    jobs: {
      "run on a folder": "run js2http src",
      "run --out-dir": "run cover src --out-dir covered",
      "rule files on a folder": `run ${rules} src --emit sarif`,
      "a script on a folder": "run multiply-to-add src",
      "match on a folder": "match $A.$B($$$C) src",
      "site of a folder": "site src -o site",
      "exec identity": "exec identity -- node main.cjs",
      "exec cover": "exec cover --include src -- node main.cjs",
      "exec trace": "exec trace -- node main.cjs",
      "cover report": { line: "cover report --include src", ...counted },
      "cover report, lcov": { line: "cover report --include src --format lcov", ...counted },
      "cover report, json": { line: "cover report --include src --format json", ...counted },
      "cover report, html": { line: "cover report --include src --format html", ...counted },
    },
  },
  {
    about: "1, 30 and 300 excerpts of moment",
    inputs: quotations,
    jobs: { "excerpts --check": { line: "excerpts --check notes.md", first: "excerpts notes.md" } },
  },
  {
    about: "1, 20 and 200 cases",
    inputs: () => stagesWithCases(examples),
    jobs: {
      "test, a rule file": { line: "test modern-calls --stages .", first: "test --update --stages ." },
      "test, a script": { line: "test multiply-to-add --stages .", first: "test --update --stages ." },
    },
  },
  {
    about: "moment formatting 1, 200 and 2,000 dates",
    inputs: traces,
    jobs: {
      "trace check": "trace check good.hat",
      "trace observe": "trace observe good.hat",
      "trace observe zeroFill": "trace observe good.hat zeroFill",
      "trace show": "trace show good.hat 2",
      "trace trail": "trace trail good.hat",
      "trace stack": "trace stack endless.hat",
      "trace nonterm": "trace nonterm endless.hat",
      "trace diff": "trace diff good.hat bad.hat",
      "trace detect": { line: "trace detect good.hat", input: "n\n".repeat(200) },
    },
  },
];

const server = await serve(["--stages", examples]);

async function measure(job, cwd) {
  const { line, first, route, file, ...options } = typeof job === "string" ? { line: job } : job;
  if (route) return { ms: await timeHttp(`${server.url}/hop/${route}`, readFileSync(join(cwd, file))) };
  if (first) hopstage(first.split(" "), { cwd, env });
  return timeCommand(line.split(" "), { cwd, env, ...options });
}

const words = process.argv.slice(2);
try {
  for (const { about, inputs, jobs } of groups) {
    const chosen = Object.entries(jobs).filter(([name]) => words.length === 0 || words.some((word) => name.includes(word)));
    if (chosen.length === 0) continue;
    const folders = inputs();
    const rows = [];
    for (const [name, job] of chosen) {
      const figures = [];
      for (const folder of folders) figures.push(await measure(job, folder));
      const [small, large, tenfold] = figures;
      rows.push({
        job: name,
        "small ms": small.ms,
        "large ms": large.ms,
        "peak MB": large.megabytes ?? "-",
        "x10: time": tenfold.ms / large.ms,
        "x10: peak": tenfold.megabytes / large.megabytes || "-",
      });
    }
    console.log(`\nOn ${about}\n`);
    printTable(rows);
  }
} finally {
  await server.stop();
}
