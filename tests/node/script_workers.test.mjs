// One request's stage cannot fail another's, and a debugger can reach a stage.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { binary, scratchFolder } from "../support/hopstage.mjs";
import { serveStages, writeStage } from "../support/stage_folder.mjs";
import { eventually } from "../support/http_client.mjs";

test("workers", async (t) => {
  const server = await serveStages();
  t.after(server.stop);
  const { succeed, write } = server;
  let count = 0;
  /** The first request runs `first`, and any other `later`. Each gives its lines and its process. */
  const twice = async (first, later = "", loading = "") => {
    const name = `stage${++count}`;
    write(
      `${name}.js`,
      `const fs = require("fs"), { spawn } = require("child_process"), { once } = require("events");
      ${loading}
      module.exports = async ({ source }) => {
        if (source === "first;") { ${first} } else { ${later} }
        console.log(process.pid);
      };`,
    );
    const replies = [];
    for (const body of ["first;", "second;", "third;"])
      replies.push(await succeed(`${name}?emit=messages`, body));
    for (const reply of replies) assert.match(reply, /^\d+\n$/);
    return replies;
  };

  await t.test("one with work left over serves no one else", async () => {
    for (const code of [
      "setTimeout(() => { throw new Error('late'); }, 60000);",
      "setInterval(() => { for (;;); }, 60000).unref();",
      "require('timers/promises').setTimeout(60000).then(() => process.exit(1));",
      "(function again() { setImmediate(again); })();",
      "spawn('sleep', ['60'], { stdio: 'ignore' }).unref();",
      "fs.watch(__dirname, { persistent: false }, () => null.x);",
      "(function again() { fs.stat('.', again); })();",
      "new (require('worker_threads').Worker)('setInterval(() => {}, 1000)', { eval: true }).unref();",
    ]) {
      const [first, second, third] = await twice(code);
      assert.ok(first !== second && second === third, code);
    }
    assert.match(server.output(), /stage1\.js left work under way \(Timeout\)/);
  });

  await t.test("one whose work is over, or began while it loaded, stays warm", async () => {
    const tidy = `clearTimeout(setTimeout(() => {}, 60000));
      await new Promise((end) => setTimeout(end, 1));
      await fs.promises.readFile(__filename);
      await once(fs.createReadStream(__filename).resume(), "close");
      await once(spawn("true"), "close");
      await import("node:os");
      fs.watch(__dirname).close();
      require("crypto").randomBytes(4);`;
    assert.equal(new Set(await twice(tidy, tidy, "setInterval(() => {}, 60000);")).size, 1);
  });

  await t.test("a callback that cannot be seen coming neither fails nor prints into a request", async () => {
    const gate = "let open; const gate = new Promise((resolve) => (open = resolve));";
    for (const late of ["throw new Error('late');", "process.exit(3);", "queueMicrotask(() => null.x);"]) {
      const [first, second, third] = await twice(
        `gate.then(() => { console.log(source); ${late} });`,
        "open(); await new Promise(setImmediate);",
        gate,
      );
      assert.ok(first === second && second !== third, late);
    }
  });

  await t.test("a replaced worker may first finish writing a file", async () => {
    const file = join(scratchFolder(), "written");
    await twice(`setTimeout(() => fs.writeFileSync(${JSON.stringify(file)}, ""), 20);`);
    await eventually(() => existsSync(file));
  });

  await t.test("one that is killed just before a request is replaced", async () => {
    write("pid.js", "module.exports = () => console.log(process.pid);");
    let id = Number(await succeed("pid?emit=messages"));
    for (const signal of ["SIGKILL", "SIGTERM", "SIGKILL"]) {
      process.kill(id, signal);
      const next = Number(await succeed("pid?emit=messages"));
      assert.notEqual(next, id);
      id = next;
    }
    // One that has been dead for a while.
    process.kill(id, "SIGKILL");
    await eventually(() => readFileSync(`/proc/${id}/stat`, "latin1").includes(") Z "));
    id = Number(await succeed("pid?emit=messages"));
    // Stopped, it looks alive and is sent the job. The stage before it says when that is near.
    const reached = join(scratchFolder(), "reached");
    write("marks", `#!/bin/sh\ntouch '${reached}'\n`);
    process.kill(id, "SIGSTOP");
    const reply = succeed("marks+pid?emit=messages");
    await eventually(() => existsSync(reached));
    await sleep(200);
    process.kill(id, "SIGKILL");
    assert.notEqual(Number(await reply), id);
  });

  await t.test("one that dies with a request fails it, and the stage does not run twice", async () => {
    write(
      "dies.js",
      'module.exports = ({ source }) => void (source === "die;" && process.kill(process.pid, "SIGKILL"));',
    );
    await succeed("dies");
    const { text } = await server.post("dies", "die;");
    assert.match(text, /stage-crashed/);
    write("once.js", "let count = 0; module.exports = () => void (count++ && process.exit(4));");
    await succeed("once");
    assert.match((await server.post("once")).text, /exited with status 4/);
  });
});

/** Gives a function that waits until the child has printed a match. */
function reader(child) {
  let text = "";
  const streams = [child.stdout, child.stderr];
  for (const stream of streams) stream.on("data", (chunk) => (text += chunk));
  const closed = once(child, "close").then(() => true);
  return async (pattern) => {
    for (let ended = false; !pattern.test(text); ended = await Promise.race([closed, sleep(20)])) {
      assert.ok(!ended, `${pattern} is not in:\n${text}`);
    }
    const found = pattern.exec(text);
    text = text.slice(found.index + found[0].length);
    return found;
  };
}

test(
  "Node's own debugger stops in a stage, for longer than the time limit",
  { timeout: 120000 },
  async (t) => {
    const folder = scratchFolder();
    writeStage(folder, "seen.mjs", "export default function (given) {\n  console.log(given.file);\n}\n");
    mkdirSync(join(folder, "seen.cases"));
    const input = join(folder, "seen.cases/a.js");
    writeFileSync(input, "1;\n");
    writeFileSync(join(folder, "seen.cases/a.messages"), "a.js\n");
    const common = ["--stages", folder, "--stage-timeout", "0.001"];
    for (const [args, variables, stop, result] of [
      [["test", "--inspect=0"], {}, /in .*seen\.mjs:2/, /1 passed, 0 failed/],
      [["run", "seen", input, "--inspect=0"], {}, /in .*seen\.mjs:2/, /a\.js\n/],
      [["test"], { NODE_OPTIONS: "--inspect-brk=127.0.0.1:0" }, /Break on start/, /1 passed, 0 failed/],
    ]) {
      const child = spawn(binary, [...args, ...common], { env: { ...process.env, ...variables } });
      t.after(() => child.kill());
      const exited = once(child, "exit");
      const printed = reader(child);
      const [, address] = await printed(/ws:\/\/(127\.0\.0\.1:\d+)\//);
      const client = spawn(process.execPath, ["inspect", address]);
      t.after(() => client.kill());
      const shown = reader(client);
      await shown(stop);
      await shown(/debug> /);
      client.stdin.write("cont\n");
      await printed(result);
      client.kill();
      assert.deepEqual(await exited, [0, null]);
    }
  },
);
