import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { checkPage, readPage } from "../support/highlighted.mjs";
import { binary, folderWith, hopstage, programs, root, run, scratchFolder } from "../support/hopstage.mjs";

const sample = join(root, "tests/fixtures/highlight/site");

function site(...inputs) {
  const folder = join(scratchFolder(), "site");
  return { folder, ...hopstage(["site", ...inputs, "-o", folder]) };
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
  assert.match(readFileSync(join(folder, "index.html"), "utf8"), /Left out[^]*<b>bad\.js<\/b> <small>line 2: /);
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

test("what git ignores is not published, and a page that outlives its file is named", () => {
  const cwd = folderWith({ ".gitignore": "*.local.*\n", "a.js": "1", "lib/keys.local.js": "2", "notes.local.md": "3" });
  const write = (...flags) => hopstage(["site", ".", "-o", "site", ...flags], { cwd });
  assert.deepEqual([write().stderr, pagesIn(join(cwd, "site")).length], ["", 2]);
  assert.deepEqual([write("--no-ignore").stderr, pagesIn(join(cwd, "site")).length], ["", 4]);
  assert.equal(write().stderr, "Still there from an earlier site: site/lib/keys.local.js.html and 1 other page\n");
});

test("it replaces no edited page, no page from `run highlight`, and no link", () => {
  const sources = folderWith({ "a.js": "1", "precious": "mine" });
  const spoilers = {
    "a.js.html": [
      (path) => writeFileSync(path, run("highlight", join(sources, "a.js"), { emit: "html" })),
      (path) => writeFileSync(path, readFileSync(path, "utf8").replace("<main>", "<main>Mine")),
    ],
    "hopstage.css": [(path) => appendFileSync(path, "body { color: red }")],
    "hopstage-uses.js": [(path) => writeFileSync(path, "")],
  };
  for (const [name, ways] of Object.entries(spoilers)) {
    for (const spoil of ways) {
      const { folder } = site(sources);
      spoil(join(folder, name));
      const before = readFileSync(join(folder, name), "utf8");
      assert.match(hopstage(["site", sources, "-o", folder]).stderr, new RegExp(`${name} exists`));
      assert.equal(readFileSync(join(folder, name), "utf8"), before);
    }
  }
  for (const [name, status] of [[".hopstage-draft", 0], ["a.js.html", 1]]) {
    const folder = scratchFolder();
    symlinkSync(join(sources, "precious"), join(folder, name));
    assert.equal(hopstage(["site", sources, "-o", folder]).status, status);
    assert.equal(readFileSync(join(sources, "precious"), "utf8"), "mine");
  }
  const unsealed = folderWith({
    "index.html": '<meta name="generator" content="hopstage"><header data-root=""><a href="index.html">Index</a><h1>',
    "hopstage.js": "/* Written by hopstage site. */\n",
  });
  assert.equal(hopstage(["site", sources, "-o", unsealed]).status, 0);
});

test("after two runs at once into one folder, each page shows its own file", async () => {
  const files = (letter) => Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`${letter}${n}.js`, `let ${letter}${n};`]));
  const folder = scratchFolder();
  await Promise.all(["a", "b"].map((letter) => promisify(execFile)(binary, ["site", folderWith(files(letter)), "-o", folder])));
  for (const [name, text] of Object.entries({ ...files("a"), ...files("b") })) {
    assert.equal(readPage(readFileSync(join(folder, `${name}.html`), "utf8")).text, text);
  }
  assert.equal(readdirSync(folder).length, 604);
});

test("from a root, all that it imports gets a page or is named", () => {
  const sources = folderWith({
    "app/app.js": "require('../lib');\nrequire('./data.json');\nrequire('./gone'); require('fs'); require('dep');",
    "app/data.json": "{}",
    "app/unused.js": "",
    "lib/index.js": "require('../app/app'); require('./again/index'); import('./late.mjs');",
    "lib/late.mjs": "export * from './deep/end.mjs';",
    "lib/deep/end.mjs": "",
    "node_modules/dep/index.js": "",
  });
  symlinkSync(".", join(sources, "lib/again"));
  const { folder, status, stderr } = site(join(sources, "app/app.js"));
  assert.deepEqual([status, checkSite(folder, sources)], [0, 4]);
  for (const text of [stderr, readFileSync(join(folder, "index.html"), "utf8")]) {
    assert.match(text, /app\/data\.json.*app\/app\.js:2 imports it, but it is not JavaScript/);
    assert.match(text, /app\/gone.*app\/app\.js:3 imports it, but there is no such file/);
  }
  const alone = site(join(sources, "app/app.js"), "--only-named");
  assert.match(alone.stdout, /Wrote 1 page /);
  assert.match(alone.stderr, /No page for \.\.\/lib\/index\.js/);
});

test("a document links to its modules, and a README whose blocks are no program does no harm", () => {
  const { folder, status } = site(join(root, "tests/fixtures/literate/savings.md"));
  const page = readFileSync(join(folder, "savings.md.html"), "utf8");
  checkPage(page, "savings.md");
  assert.deepEqual([status, linksOf(folder, "savings.md").interest], [0, "rates.mjs.html#interest"]);
  assert.match(page, /<a href="rates\.mjs\.html#interest">interest<\/a>[^]*<td><code>plain/);
  assert.doesNotMatch(page, /title: Savings|in a comment/);

  const sources = folderWith({ "a.js": "", "README.md": "```js\nconst a = 1;\n```\n```js\nconst a = 2;\n```\n" });
  const walked = site(sources);
  assert.deepEqual([walked.status, walked.stderr], [0, ""]);
  assert.match(readFileSync(join(walked.folder, "README.md.html"), "utf8"), /do not form one program[^]*"keyword">const/);
  assert.match(site(join(sources, "README.md")).stderr, /README\.md:5:7/);
});

test("a terminal shows progress", () => {
  const onTerminal = ["-c", "import pty, sys; pty.spawn(sys.argv[1:])", binary, "site", sample, "-o", scratchFolder()];
  assert.match(spawnSync("python3", onTerminal, { encoding: "utf8" }).stdout, /Reading 1\/8 legacy\/app\.js[^]*Writing 8\/8 main\.mjs/);
});
