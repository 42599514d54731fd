// The CPU time that the page's main thread spends on each action of the Tree view, painting
// included, on a small program and on large ones. A frame lasts 16.7 ms.
//
//   ./dev bench explorer [FILE...]
import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { launchBrowser, openPage } from "../support/browser.mjs";
import { Explorer } from "../support/explorer.mjs";
import { programs, root, serve } from "../support/hopstage.mjs";
import { printTable } from "./inputs.mjs";

const libraries = ["underscore/underscore.js", "lodash/lodash.js"];
const given = process.argv.slice(2);
const files = [
  join(programs, "buggy-sort.js"),
  ...(given.length > 0 ? given : libraries.map((name) => join(root, "tests/node_modules", name))),
];

const ROUNDS = 30;

/** Runs in the page: one action a frame, at places spread over the program. */
async function repeat([action, rounds]) {
  const editor = document.querySelector("#source .CodeMirror").CodeMirror;
  const tree = document.querySelector("#graph-tree");
  const { length } = editor.getValue();
  editor.focus();
  for (let round = 0; round < rounds; round++) {
    const caret = Math.floor((length * round) / rounds);
    if (action === "select")
      editor.setCursor(editor.posFromIndex(caret), undefined, { scroll: false });
    if (action === "arrow") tree.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowUp" }));
    if (action === "scroll") tree.scrollBy(0, round % 10 < 5 ? -100 : 100);
    if (action === "type") document.execCommand("insertText", false, " ");
    if (action === "page") editor.execCommand("goPageUp");
    await new Promise(requestAnimationFrame);
  }
}

async function cpuClock(page) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const now = async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return metrics.find(({ name }) => name === "TaskDuration").value * 1000;
  };
  return async (work) => {
    const start = await now();
    await work();
    return (await now()) - start;
  };
}

const server = await serve(["--log", "off"]);
const browser = await launchBrowser();
try {
  const rows = [];
  for (const file of files) {
    const explorer = await Explorer.open(await openPage(browser), `${server.url}/#tree`);
    await explorer.useStages("identity");
    const { page } = explorer;
    const time = await cpuClock(page);
    const row = { file: basename(file), kB: statSync(file).size / 1e3 };
    row["open ms"] = await time(async () => {
      await page.setInputFiles("#file-picker", file);
      await explorer.settled();
      if (!/no source/.test(await page.textContent("#source-note"))) await explorer.coloured();
    });
    for (const action of ["select", "arrow", "scroll", "page", "type"]) {
      row[`${action} ms`] = (await time(() => page.evaluate(repeat, [action, ROUNDS]))) / ROUNDS;
    }
    rows.push(row);
    await explorer.page.close();
  }
  printTable(rows);
} finally {
  await browser.close();
  await server.stop();
}
