// `hopstage run` on folders: which files it takes, the diff, --write and --out-dir.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { binary, folderWith, hopstage, root, scratchFolder, seededRandom } from "../support/hopstage.mjs";
import { examples, writeStage } from "../support/stage_folder.mjs";

const empty = (names) => Object.fromEntries(names.map((name) => [name, ""]));
const read = (...path) => fs.readFileSync(join(...path), "utf8");
const runIn = (cwd, ...args) => hopstage(["run", ...args], { cwd });
const nodeIn = (cwd, ...args) => spawnSync(process.execPath, args, { cwd, encoding: "utf8" });
const git = (cwd, args, input) => execFileSync("git", ["-c", "core.excludesFile=", ...args], { cwd, input, encoding: "utf8" });
const taken = (cwd, ...args) =>
  [...runIn(cwd, "identity", "--emit", "js", ...args).stdout.matchAll(/^==> (.*) <==$/gm)].map((match) => match[1]);
const toAdd = ["multiply-to-add", "--stages", examples];

test("a folder gives its JavaScript, each file once, in byte order", () => {
  const wanted = ["B.js", "[id]/p.js", "a.cjs", "a/z.mjs", "b c.js", "é.js"];
  const folder = folderWith(empty([...wanted, "a.json", ".hidden.js", ".cache/a.js", "a/node_modules/m.js"]));
  fs.symlinkSync(".", join(folder, "loop"));
  fs.symlinkSync("nowhere", join(folder, "broken.js"));
  fs.symlinkSync("a.cjs", join(folder, "A.cjs"));
  assert.deepEqual(taken(folder, "."), wanted);
  assert.deepEqual(taken(folder, "a/", "[id]", "a/z.mjs", ".hidden.js"), [".hidden.js", "[id]/p.js", "a/z.mjs"]);
  assert.deepEqual(taken(folder, "a/node_modules"), ["a/node_modules/m.js"]);
});

test("--include and --exclude take globs from the current folder", () => {
  const folder = folderWith(empty(["a.js", "src/a.js", "src/a.test.js", "src/b.mjs", "src/gen/c.js"]));
  for (const [flags, expected] of [
    ["--exclude *.test.js --exclude gen", "src/a.js src/b.mjs"],
    ["--include src/*.{mjs,{test,spec}.js}", "src/a.test.js src/b.mjs"],
    ["--include ./src/gen/", "src/gen/c.js"],
    ["--include src/**/*.js --exclude a.*", "src/gen/c.js"],
  ]) {
    assert.deepEqual(taken(folder, ...flags.split(" "), "src"), expected.split(" "), flags);
  }
  assert.match(runIn(folder, "identity", ".", "--include", "none").stderr, /no-sources/);
});

test("random .gitignore files leave what git leaves", () => {
  const random = seededRandom(15);
  const pick = (...choices) => choices[random(choices.length)];
  const folders = ["", "a/", "b/", "a/a/", "a/b/", "b/a.js/", "a/b/a/"];
  const names = folders.flatMap((at) => ["b.js", "ab.js", "#.js", "!.js", "a b.js"].map((name) => at + name));
  const part = () => pick("a", "b", "*", "**", "?", "*.js", "b.js", "a*", "[ab].js", "[!a]*", "\\#.js", "\\!.js", "a\\ b.js", "?**", "#.js");
  const line = () =>
    pick("", "", "!") + pick("", "", "/") + Array.from({ length: 1 + random(3) }, part).join("/") + pick("", "", "/", "  ", "\r");
  const cases = Array.from({ length: 150 }, (_, index) => `${index}/`);
  const folder = folderWith(empty(cases.flatMap((at) => names.map((name) => at + name))));
  git(folder, ["init", "--quiet"]);
  folderWith({ ".git/info/exclude": "1*/**/ab.js\n" }, folder);
  for (const at of cases.flatMap((top) => [top, top + pick("a/", "b/", "a/b/")])) {
    folderWith({ [`${at}.gitignore`]: pick("", "\uFEFF") + Array.from({ length: 4 }, line).join("\n") }, folder);
  }
  const kept = git(folder, ["ls-files", "-z", "--others", "--exclude-standard", "*.js"]).split("\0").slice(0, -1);
  const share = kept.length / cases.length / names.length;
  assert.ok(share > 0.2 && share < 0.9, `git keeps ${share}`);
  assert.deepEqual(taken(folder, "."), kept);
});

// As git's manual says. Debian 12's git lets these cross folders, which later releases have mended.
test("two stars that do not make a whole name are one star", () => {
  const folder = folderWith({ ".gitignore": "a**/b.js\n", ...empty(["a/b.js", "a/x/b.js", "ab.js", "ax/b.js"]) });
  assert.deepEqual(taken(folder, "."), ["a/x/b.js", "ab.js"]);
});

test("rules from above apply, unless they leave out the named folder", () => {
  const folder = folderWith({ ".gitignore": "dist\n*.min.js\n", ...empty([".git/HEAD", "src/a.js", "src/a.min.js", "dist/a.min.js"]) });
  assert.deepEqual(taken(join(folder, "src"), "."), ["a.js"]);
  assert.deepEqual(taken(folder, "dist"), ["dist/a.min.js"]);
  assert.deepEqual(taken(folder, "src", "--no-ignore"), ["src/a.js", "src/a.min.js"]);
});

test("the diff is the same on any number of workers, and git applies it to give what --write does", () => {
  const files = Object.fromEntries(
    Array.from({ length: 30 }, (_, n) => [`src/${n % 4}/f ${n}.js`, `${n % 5 ? "" : "\uFEFF"}f(${n} ${"*-"[n % 2]} 2);${["\n", "\r\n", ""][n % 3]}`]),
  );
  const [patched, written] = [folderWith(files), folderWith(files)];
  const diff = runIn(patched, ...toAdd, "src", "--workers", "1").stdout;
  assert.equal(runIn(patched, ...toAdd, "src", "--workers", "4", "--emit", "diff").stdout, diff);
  git(patched, ["apply", "--whitespace=nowarn"], diff);
  assert.match(runIn(written, ...toAdd, "src", "--write").stderr, /^Changed 15 of 30 files$/m);
  for (const [name, text] of Object.entries(files)) {
    assert.equal(read(written, name), text.replace("*", "+"));
    assert.equal(read(patched, name), read(written, name));
  }
});

test("a file that fails is named, and the rest go on", () => {
  const folder = folderWith({ "a.js": "let = = ;", "b.js": "2 * 3;\n", "c/package.json": "{", "c/c.js": "" });
  const { status, stdout, stderr } = runIn(folder, ...toAdd, ".", "missing", "--write");
  assert.deepEqual([status, stdout, read(folder, "b.js")], [1, "b.js\n", "2 + 3;\n"]);
  assert.match(stderr, /at a\.js:1:[^]*c\/c\.js: error\[bad-package-json[^]*missing: No such file[^]*3 files failed/);
});

test("flags that do not go together are refused before anything is written", () => {
  const folder = folderWith({ "a.js": "2 * 3;" });
  for (const flags of [
    "--write --emit json", "--write --out-dir out", "--write -o out", "--write --source-map inline",
    "--out-dir out --emit diff", "-o out", "--file b.js", "-", "--wirte",
  ]) {
    assert.equal(runIn(folder, ...toAdd, ".", ...flags.split(" ")).status, 2, flags);
  }
  assert.match(runIn(folder, ...toAdd, ".", "--out-dir", ".").stderr, /would-overwrite/);
  assert.deepEqual([fs.readdirSync(folder), read(folder, "a.js")], [["a.js"], "2 * 3;"]);
});

test("--reports saves each file's report beside the diff", () => {
  const folder = folderWith(empty(["a.js", "b.js"]));
  assert.equal(runIn(folder, "stats", ".", "--reports", "out").stdout, "");
  assert.deepEqual(fs.readdirSync(join(folder, "out")).map((name) => name.slice(0, 4)), ["a.js", "b.js"]);
});

test("--write keeps modes and links, edits a file once, and leaves the unchanged alone", () => {
  const folder = folderWith({ "src/mode.js": "a;\n", "src/hard.js": "b;\n", "target.js": "c;\n" });
  const at = (name) => join(folder, name);
  fs.chmodSync(at("src/mode.js"), 0o751);
  fs.linkSync(at("src/hard.js"), at("src/hard2.js"));
  fs.linkSync(at("src/hard.js"), at("outside.js"));
  fs.symlinkSync("../target.js", at("src/soft.js"));
  const identity = () => ["ino", "mtimeMs"].map((field) => fs.statSync(at("src/mode.js"))[field]);
  const before = identity();
  assert.equal(runIn(folder, "identity", "src", "--write").stdout, "");
  assert.deepEqual(identity(), before);

  const covered = runIn(folder, "cover", "src/hard.js").stdout;
  assert.equal(runIn(folder, "cover", "src", "--write").stdout, "src/hard.js\nsrc/mode.js\nsrc/soft.js\n");
  assert.equal(fs.statSync(at("src/mode.js")).mode & 0o777, 0o751);
  assert.deepEqual([read(at("outside.js")), read(at("src/hard2.js"))], [covered, covered]);
  assert.equal(fs.readlinkSync(at("src/soft.js")), "../target.js");
  assert.match(read(at("target.js")), /hopstage\$cover/);
  assert.equal(fs.readdirSync(at("src")).length, 4);
});

test("--write leaves a file that changed while the pipeline ran", () => {
  const folder = folderWith({ "a.js": "2 * 3;", "b.js": "2 * 3;" });
  fs.linkSync(join(folder, "b.js"), join(folder, "b.link"));
  const stages = scratchFolder();
  fs.copyFileSync(join(examples, "multiply-to-add.mjs"), join(stages, "multiply-to-add.mjs"));
  for (const name of ["a.js", "b.js"]) {
    const path = JSON.stringify(join(folder, name));
    writeStage(stages, "edit.js", `module.exports = () => { require("fs").writeFileSync(${path}, "4 * 5;"); };`);
    const { status, stderr } = runIn(folder, "edit+multiply-to-add", name, "--write", "--stages", stages);
    assert.match(stderr, /error\[file-changed\]/);
    assert.deepEqual([status, read(folder, name)], [1, "4 * 5;"]);
  }
  assert.equal(fs.readdirSync(folder).length, 3);
});

test("killing --write at any step leaves each file whole", async () => {
  const old = `f();\n/*${"x".repeat(300_000)}*/\n`;
  const files = Object.fromEntries(Array.from({ length: 8 }, (_, n) => [`${n}.js`, old]));
  const names = Object.keys(files);
  const folder = scratchFolder();
  const pipeline = "cover;runtime=/cover.cjs";
  const restore = () => {
    for (const name of fs.readdirSync(folder)) fs.rmSync(join(folder, name));
    folderWith(files, folder);
    for (const name of names.filter((_, n) => n % 2)) fs.linkSync(join(folder, name), join(folder, `${name}.link`));
  };
  restore();
  const fresh = names.map((name) => runIn(folder, pipeline, name).stdout);
  let halfDone = 0;
  for (let step = 1; step <= 24; step++) {
    restore();
    let events = 0;
    const watcher = fs.watch(folder, () => {
      if (++events !== step || child.exitCode !== null) return;
      process.kill(-child.pid, "SIGKILL");
    });
    const child = spawn(binary, ["run", pipeline, ".", "--write"], { cwd: folder, detached: true });
    child.stdout.resume();
    child.stderr.resume();
    // The output closes when the writer of a hard-linked file has ended too.
    await once(child, "close");
    watcher.close();
    const texts = names.map((name) => read(folder, name));
    texts.forEach((text, n) => assert.ok(text === old || text === fresh[n], `${names[n]} at step ${step}`));
    if (new Set(texts.map((text) => text === old)).size === 2) halfDone++;
  }
  assert.ok(halfDone > 0);
});

const project = {
  "src/main.js": 'console.log(require("./lib/deep/twice.js")(require("./data.json").n));\n',
  "src/lib/deep/twice.js": "module.exports = function (n) {\n  return n * 2;\n};\n",
  "src/data.json": '{ "n": 21 }',
};

test("--out-dir gives a tree that can be moved, and runs on Node and on Hop's runtime", () => {
  const folder = folderWith({ ...project, "src/data.json": "{}", "src/main.js": 'console.log(require("./lib/deep/twice.js")(21));' });
  fs.chmodSync(join(folder, "src/main.js"), 0o700);
  assert.match(runIn(folder, "cover", "src", "--out-dir", "out").stderr, /^Compiled 2 files and copied 1 to out$/m);
  fs.renameSync(join(folder, "out"), join(folder, "moved"));
  assert.equal(fs.statSync(join(folder, "moved/main.js")).mode & 0o777, 0o700);
  assert.ok(read(folder, "moved/lib/deep/twice.js").length < read(folder, "moved/hopstage-runtime/cover.js").length / 3);
  for (const host of [[], [join(root, "tests/support/hop_runtime.cjs")]]) {
    assert.equal(nodeIn(folder, ...host, join(folder, "moved/main.js")).stdout, "42\n");
    const counts = join(folder, ".nyc_output");
    const covered = fs.readdirSync(counts).flatMap((name) => Object.keys(JSON.parse(read(counts, name))));
    assert.deepEqual(covered.map((path) => path.split("/src/")[1]).sort(), ["lib/deep/twice.js", "main.js"]);
    fs.rmSync(counts, { recursive: true });
  }
});

test("--out-dir copies what it does not compile, and does not read its own output", () => {
  const folder = folderWith(project);
  for (let round = 0; round < 2; round++) {
    assert.match(runIn(folder, "trace", ".", "--exclude", "lib", "--out-dir", "out").stderr, /^Compiled 1 file and copied 2 /m);
  }
  assert.equal(read(folder, "out/src/lib/deep/twice.js"), project["src/lib/deep/twice.js"]);
  assert.equal(nodeIn(folder, "out/src/main.js").stdout, "42\n");
});

test("--out-dir does not write through a link to the inputs", () => {
  const folder = folderWith({ ...project, "out/keep": "" });
  fs.symlinkSync("../src/lib", join(folder, "out/lib"));
  assert.match(runIn(folder, "cover", "src", "--out-dir", "out").stderr, /would-overwrite/);
  assert.equal(read(folder, "src/lib/deep/twice.js"), project["src/lib/deep/twice.js"]);
});

test("ES modules keep their type in --out-dir, and their maps lead to the sources", () => {
  const folder = folderWith({
    "app/package.json": '{ "type": "module" }',
    "app/src/main.js": 'import { fail } from "./lib/fail.js";\nfail();\n',
    "app/src/lib/fail.js": 'export function fail() {\n  throw new Error("here");\n}\n',
  });
  assert.equal(runIn(folder, "cover", "app/src", "--out-dir", "out", "--source-map", "file").status, 0);
  assert.match(nodeIn(folder, "--enable-source-maps", "out/main.js").stderr, /app\/src\/lib\/fail\.js:2:9[^]*app\/src\/main\.js:2:1/);
});

test("the findings of all files make one list or one document, and an error gives status 1", () => {
  const folder = folderWith({ "a.js": "debugger;", "b.js": "", "c.js": "\ndebugger;" });
  const stages = folderWith({
    "stop.js": `module.exports = ({ ast, finding }) => {
      require("hopc").rewrite(ast, { J2SDebugger(node) { finding(node, { severity: "error", message: "stops" }); } });
    };`,
  });
  const text = runIn(folder, "stop", ".", "--stages", stages);
  assert.match(text.stderr, /^a\.js:1:1: error\[stop\]: stops\n[^]*\nc\.js:2:1: [^]*\n2 errors\n$/);
  const sarif = runIn(folder, "stop", ".", "--stages", stages, "--emit", "sarif");
  const files = JSON.parse(sarif.stdout).runs[0].results.map((result) => result.locations[0].physicalLocation.artifactLocation.uri);
  assert.deepEqual([text.status, sarif.status, sarif.stderr, files], [1, 1, "", ["a.js", "c.js"]]);
});
