import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { checkPage, readPage } from "../support/highlighted.mjs";
import { binary, hopstage, programs, root, scratchFolder } from "../support/hopstage.mjs";

const sample = join(root, "tests/fixtures/highlight/site");

function site(...inputs) {
  const folder = join(scratchFolder(), "site");
  return { folder, ...hopstage(["site", ...inputs, "-o", folder]) };
}

function folderWith(files) {
  const folder = scratchFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

function pagesIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? pagesIn(path) : path.endsWith(".html") ? [path] : [];
  });
}

/** Every page shows its file, and every link of every page has a target. Gives their number. */
function checkSite(folder, sources) {
  const pages = new Map(pagesIn(folder).map((path) => [path, readFileSync(path, "utf8")]));
  for (const [path, html] of pages) {
    const text = checkPage(html, path);
    const name = path.slice(folder.length, -".html".length);
    if (name !== "/index") assert.equal(text, readFileSync(join(sources, name), "utf8"), path);
    for (const link of readPage(html).links.filter((href) => !href.startsWith("#"))) {
      const url = new URL(link, pathToFileURL(path));
      assert.ok(existsSync(fileURLToPath(url)), `${path}: ${link}`);
      const anchor = decodeURIComponent(url.hash.slice(1));
      if (anchor) assert.ok(readPage(pages.get(fileURLToPath(url))).ids.includes(anchor), `${path}: ${link}`);
    }
  }
  return pages.size - 1;
}

/** Where the last link with each text leads. */
function linksOf(folder, file) {
  const code = readFileSync(join(folder, `${file}.html`), "utf8").split("<main>")[1];
  const links = [...code.matchAll(/<a class=[^>]* href="([^"]*)">([^<]*)</g)];
  return Object.fromEntries(links.map(([, href, text]) => [text.replaceAll("&quot;", ""), href]));
}

test("imports lead to the definition, through re-exports", () => {
  const { folder, status, stdout, stderr } = site(sample);
  assert.deepEqual([status, stdout, stderr], [0, `Wrote 8 pages and ${folder}/index.html\n`, ""]);
  assert.equal(checkSite(folder, sample), 8);
  assert.deepEqual(linksOf(folder, "main.mjs"), {
    "./lib/index.mjs": "lib/index.mjs.html",
    "./lib/rates.mjs": "lib/rates.mjs.html",
    open: "lib/account.mjs.html#open",
    Account: "lib/account.mjs.html#Account",
    interest: "lib/rates.mjs.html#compound",
    yearly: "lib/rates.mjs.html#compound",
    rates: "lib/rates.mjs.html",
    BASE: "lib/rates.mjs.html#BASE",
    readFileSync: "#readFileSync",
    account: "#account",
    deposit: "lib/account.mjs.html#Account.deposit",
  });
});

test("a relative require leads to what the file exports", () => {
  assert.deepEqual(linksOf(site(join(sample, "legacy")).folder, "app.js"), {
    ".": "index.js.html",
    "./counter.cjs": "counter.cjs.html",
    "./text": "text.js.html",
    "./text.js": "text.js.html",
    text: "text.js.html#exports",
    shout: "text.js.html#shout",
    whisper: "text.js.html#lower",
    quiet: "text.js.html#lower",
    pad: "text.js.html#exports.pad",
    Counter: "counter.cjs.html#Counter",
    trim: "index.js.html#exports.trim",
  });
});

test("the shared programs, and a real library of modules", () => {
  assert.ok(checkSite(site(programs).folder, programs) > 50);
  const modules = join(root, "tests/node_modules/underscore/modules");
  const { folder } = site(modules);
  assert.ok(checkSite(folder, modules) > 150);
  assert.equal(linksOf(folder, "filter.js").each, "each.js.html#each");
});

test("odd file names, cycles of re-exports, and folders that are passed over", () => {
  const sources = folderWith({
    'a <b> & "c" #?%.mjs': "export * from './é:/b.mjs'; import { none, x } from './é:/b.mjs'; none, x;",
    "é:/b.mjs": `export * from '../a <b> & "c" #?%.mjs'; export let x; export { loop } from './b.mjs';`,
    "node_modules/left.js": "",
    ".hidden/left.js": "",
    "notes.txt": "",
  });
  const { folder } = site(sources);
  assert.equal(checkSite(folder, sources), 2);
  assert.equal(linksOf(folder, 'a <b> & "c" #?%.mjs').x, "%C3%A9%3A/b.mjs.html#x");
});

test("a file that does not parse is reported, and the others get their pages", () => {
  const sources = folderWith({ "good.js": "require('./bad')", "bad.js": "let a;\nlet = ;" });
  const { folder, status, stderr } = site(sources);
  assert.equal(status, 1);
  assert.match(stderr, /bad\.js:2:/);
  assert.equal(checkSite(folder, sources), 1);
  assert.match(site(join(sources, "missing.js")).stderr, /cannot read .*missing\.js: No such file/);
  assert.match(site(folderWith({})).stderr, /no \.js, \.mjs or \.cjs file/);
});

test("it replaces an earlier site, even among the sources, but no other file", () => {
  const sources = folderWith({ "a.js": "1" });
  for (let round = 0; round < 2; round++) assert.match(hopstage(["site", sources, "-o", sources]).stdout, /Wrote 1 page /);
  const taken = folderWith({ "index.html": "mine" });
  assert.match(hopstage(["site", join(sources, "a.js"), "-o", taken]).stderr, /index\.html exists/);
  assert.deepEqual([readdirSync(taken), readFileSync(join(taken, "index.html"), "utf8")], [["index.html"], "mine"]);
});

test("a terminal shows progress", () => {
  const onTerminal = ["-c", "import pty, sys; pty.spawn(sys.argv[1:])", binary, "site", sample, "-o", scratchFolder()];
  assert.match(spawnSync("python3", onTerminal, { encoding: "utf8" }).stdout, /Reading 1\/8 legacy\/app\.js[^]*Writing 8\/8 main\.mjs/);
});
