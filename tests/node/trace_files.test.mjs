// Which file a trace goes to. None is lost, and no other file is harmed.
import assert from "node:assert/strict";
import { chmodSync, existsSync, mkdirSync, readFileSync, readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { filesIn, scratchFolder } from "../support/hopstage.mjs";
import { equations, runIn, traced, view, writeTraced } from "../support/traced_programs.mjs";

const who = "function who(name) { return name; }";

function folderWith(source, name = "main.js") {
  const folder = scratchFolder();
  writeTraced(folder, name, `${who} ${source}`);
  return folder;
}

const namesIn = (file) => view("observe", file, "who").calls.map((call) => JSON.parse(call.arguments[0])).join();
const allNames = (folder) => filesIn(folder, ".hat").map(namesIn).sort();

test("a forked child leaves its parent's trace alone, whatever the last byte of that is", () => {
  const folder = folderWith(`if (process.argv[2]) who("child");
    else {
      who("parent");
      const { spawnSync } = require("child_process"), args = [__filename, "1"], node = process.execPath;
      const { pid } = Function("run", "a", "b", "process.stdout.write('src/'); return run(a, b)")(spawnSync, node, args);
      console.log(pid);
    }`);
  const { file, stdout } = runIn(folder, "main.js");
  assert.equal(namesIn(file), "parent");
  assert.equal(namesIn(file.replace(/hat$/, `${parseInt(stdout.slice(4))}.hat`)), "child");
});

test("processes that start at once each keep a trace", () => {
  const folder = folderWith("who(process.argv[2] ?? 'earlier');");
  runIn(folder, "main.js");
  writeFileSync(join(folder, "all.js"), `for (const name of "abcdef") require("child_process").fork("main.js", [name]);`);
  runIn(folder, "all.js");
  assert.deepEqual(allNames(folder), ["a", "b", "c", "d", "e", "earlier", "f"]);
});

test("workers of an ES module keep their traces, also where Node has no getBuiltinModule", () => {
  const folder = folderWith(`import { Worker, isMainThread } from "node:worker_threads";
    who(isMainThread ? "parent" : "worker");
    if (isMainThread) for (let i = 0; i < 2; i++) new Worker(new URL(import.meta.url));`, "main.mjs");
  writeFileSync(join(folder, "older.cjs"), "delete process.getBuiltinModule;");
  const { file, stderr } = runIn(folder, "main.mjs", { flags: ["--require", "./older.cjs"] });
  assert.equal(namesIn(file), "parent", stderr);
  assert.deepEqual(allNames(folder), ["parent", "worker", "worker"]);
});

for (const [host, onHop] of [["Node", false], ["Hop 3.7", true], ["Hop 3.3", ["--release", "3.3"]]]) {
  test(`${host}: the latest run has the name, and earlier ones are kept`, () => {
    const folder = folderWith("who(process.env.WHO); console.log(); if (process.env.WHO === 'b') process.kill(process.pid, 'SIGKILL');");
    for (const WHO of "abc") {
      const { file, stderr } = runIn(folder, "main.js", { onHop, env: { WHO } });
      assert.deepEqual([namesIn(file), stderr, statSync(file).mode & 0o777], [WHO, "", 0o600]);
      chmodSync(file, 0o644);
    }
    assert.deepEqual(allNames(folder), ["a", "b", "c"]);
  });

  test(`${host}: a file that is no trace stays as it is, and a link is not followed`, () => {
    const folder = folderWith("who('me');");
    const kept = { "keep.js": "// This is no trace, but a program.", empty: "", "real.bin": readFileSync(traced("").file, "latin1") };
    for (const [name, text] of Object.entries(kept)) writeFileSync(join(folder, name), text, "latin1");
    mkdirSync(join(folder, "folder"));
    const links = { "w.hat": "keep.js", "to-trace.hat": "real.bin", "dangling.hat": "absent" };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));
    for (const name of ["keep.js", "empty", "folder", ...Object.keys(links)]) {
      const { stderr, status } = runIn(folder, "main.js", { onHop, env: { HOPSTAGE_TRACE: name } });
      const [, refused, used] = /^hopstage trace: (\S+) is not a trace, so the trace goes to (\S+)\n$/.exec(stderr);
      assert.deepEqual([refused, status, namesIn(join(folder, used))], [name, 0, "me"]);
    }
    for (const [name, text] of Object.entries(kept)) assert.equal(readFileSync(join(folder, name), "latin1"), text);
    assert.ok(!existsSync(join(folder, "absent")));
  });

  test(`${host}: a trace that cannot be written is reported, and the program runs`, () => {
    const folder = folderWith("console.error = null; console.log(1);");
    for (const [path, message] of [
      ["absent/x.hat", /^hopstage trace: cannot write absent\/x.hat: ENOENT.*\n$/],
      ["/dev/full", /^hopstage trace: cannot write \/dev\/full: ENOSPC.*\n$/],
      ["/dev/null", /^$/],
    ]) {
      const { stdout, stderr, status } = runIn(folder, "main.js", { onHop, env: { HOPSTAGE_TRACE: path } });
      assert.deepEqual([stdout, status], ["1\n", 0]);
      assert.match(stderr, message);
    }
    assert.deepEqual(readdirSync(folder), ["main.js"]);
  });
}

test("a file that can no longer be written is reported", () => {
  const { stderr, file } = traced(`${who} who("early"); console.log();
    const fs = require("fs"), isTrace = (fd) => { try { return fs.readlinkSync("/proc/self/fd/" + fd).endsWith(".hat"); } catch { return false; } };
    fs.closeSync(Number(fs.readdirSync("/proc/self/fd").find(isTrace)));`);
  assert.match(stderr, /^hopstage trace: cannot write main.hat: EBADF.*\n$/);
  assert.deepEqual(equations(file, "who"), ['who("early") = "early"']);
});
