// A user's stage that goes wrong fails one request, says why, and leaves nothing behind.
import assert from "node:assert/strict";
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, readdirSync, readlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { binary, hopstage, scratchFolder } from "../support/hopstage.mjs";
import { capture, serveStages, writeStage } from "../support/stage_folder.mjs";

const factorial = capture("3.7/graph-symbol/factorial");

async function eventually(check) {
  for (const end = Date.now() + 30000; ; await sleep(20)) {
    try {
      return check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

function readOrEmpty(read, path) {
  try {
    return read(path, "latin1");
  } catch {
    return ""; // it has just gone
  }
}

/** Every process under a server inherits its mark, whoever its parent is now. */
function markedProcesses(mark) {
  const ids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return ids.filter((id) => readOrEmpty(readFileSync, `/proc/${id}/environ`).includes(`MARK=${mark}\0`));
}

/** Its children, dead ones too, its marked processes, and its descriptors but for the clients'. */
function holdings(server, mark) {
  const folder = `/proc/${server.child.pid}`;
  const ids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  const isChild = (id) =>
    readOrEmpty(readFileSync, `/proc/${id}/stat`).split(") ").at(-1).split(" ")[1] ===
    String(server.child.pid);
  const tcp = readFileSync(`${folder}/net/tcp`, "latin1");
  const descriptors = readdirSync(`${folder}/fd`)
    .map((number) => readOrEmpty(readlinkSync, `${folder}/fd/${number}`))
    .filter((target) => target && !tcp.includes(` ${/^socket:\[(\d+)/.exec(target)?.[1]} `));
  return { children: ids.filter(isChild), marked: markedProcesses(mark), descriptors: descriptors.sort() };
}

async function failingServer(t, args = []) {
  const mark = scratchFolder();
  const server = await serveStages(args, { env: { ...process.env, MARK: mark } });
  t.after(server.stop);
  server.write("good", "#!/bin/sh\necho fine >&2\n");
  const fails = async (file, text, status, ...patterns) => {
    const before = holdings(server, mark);
    const name = file.split(".")[0];
    const path = server.write(file, text);
    const reply = await server.post(name, factorial);
    assert.equal(reply.status, status, reply.text);
    for (const pattern of patterns) assert.match(reply.text, pattern);
    assert.ok(reply.text.includes(`in stage ${name}\n`) && reply.text.includes(path), reply.text);
    assert.equal(await server.succeed("good?emit=messages"), "fine\n");
    await eventually(() => assert.deepEqual(holdings(server, mark), before));
  };
  return { ...server, mark, fails };
}

// Each first starts a process that would outlive it.
const script = (body) =>
  `export default async function ({ ast, program, expression }) {
  require("node:child_process").spawn("sleep", ["60"], { stdio: "inherit" }).unref();
  ${body}
}\n`;
const common = (body) => script(body).replace("export default", "module.exports =");
const shell = (body) => `#!/bin/sh\nsleep 60 &\n${body}\n`;

test("scripts that go wrong", async (t) => {
  const { fails, post, succeed, write, stop, mark } = await failingServer(t);
  const cases = {
    throws: [
      'console.log("so far"); null.x;',
      500,
      /stage-failed.*TypeError/,
      /throws\.js:3:\d+\n.*null\.x/,
      /so far/,
    ],
    "throws-text": ['throw "plain";', 500, /threw 'plain'/],
    rejects: ['Promise.reject(new Error("forgotten"));', 500, /forgotten/, /rejects\.js:3/],
    "throws-later": [
      'await new Promise(() => setTimeout(() => { throw new Error("late"); }));',
      500,
      /late/,
      /later\.js:3/,
    ],
    unsettled: ["await new Promise(() => {});", 500, /can never settle/],
    overflows: ["(function down() { down(); })();", 500, /Maximum call stack/, /overflows\.js:3/],
    exits: ["process.exit(3);", 500, /stage-crashed.*exited with status 3/],
    crashes: ['process.kill(process.pid, "SIGKILL");', 500, /stage-crashed.*SIGKILL/],
    floods: ['for (;;) console.log("line\\n".repeat(1000));', 500, /stage-output-too-large.*100000 messages/],
    "floods-raw": ['for (;;) require("fs").writeSync(1, "x".repeat(65536));', 500, /stage-output-too-large/],
    garbles: [
      'require("fs").writeSync(4, new Uint32Array([7, 0, 9, 9, 9, 9, 9])); for (;;);',
      500,
      /garbled/,
    ],
    "returns-junk": ["return 42;", 500, /returned 42/],
    "wrong-value": ["program.nodes[0].loc = 5;", 500, /loc takes a position, not 5/, /value\.js:3/],
    "wrong-field": ["new ast.J2SNull(program, { vall: 1 });", 500, /no field `vall`/, /field\.js:3/],
    "wrong-item": ["program.nodes.push(() => {});", 500, /cannot be stored.*J2SProgram\.nodes/],
    "wrong-template": ["expression(program)`(`;", 500, /template\.js:3/],
    incomplete: [
      "program.nodes.push(new ast.J2SStmtExpr(program));",
      422,
      /missing-field.*J2SStmtExpr\.expr/,
    ],
    cyclic: ["program.nodes.push(program);", 422, /error\[cycle\]/],
    dangling: ["program.nodes.shift();", 422, /dangling-reference/],
  };
  for (const [name, [body, ...expected]] of Object.entries(cases)) {
    await t.test(name, () => fails(`${name}.js`, common(body), ...expected));
  }
  await t.test("a module that throws", () => fails("module.mjs", script("null.x;"), 500, /module\.mjs:3:/));
  await t.test("syntax errors, in each form", async () => {
    await fails("broken1.mjs", script("let 1;"), 500, /SyntaxError/, /broken1\.mjs:3:/);
    await fails("broken2.js", script("let 1;"), 500, /SyntaxError/, /broken2\.js:3:/);
    await fails("broken3.js", "service broken3() {\n  let 1;\n}", 500, /SyntaxError/, /broken3\.js:2:/);
    await fails("typo.js", script('require("hopc").rewrite([], { J2SBinnary() {} });'), 500, /J2SBinnary would never run/);
    await fails("empty.js", "", 500, /has no stage/);
  });
  await t.test("scripts that go wrong while they load", async () => {
    const stage = "\nmodule.exports = () => {};";
    await fails("early1.js", `console.log("so far"); null.x;${stage}`, 500, /early1\.js:1:/, /so far/);
    await fails("early2.js", `Promise.reject(new Error("forgotten"));${stage}`, 500, /forgotten/);
    await fails("early3.mjs", "await new Promise(() => {});", 500, /can never settle/);
    await fails("early4.js", `new (require("hopc/ast").J2SNull)("a:1");${stage}`, 500, /nodes exist only/);
  });
  await t.test("the same script works on the next request, in a new worker", async () => {
    write("moody.js", "let kept; module.exports = ({ program }) => { kept?.loc; kept = program; };");
    await succeed("moody");
    assert.match((await post("moody")).text, /belongs to a request that has ended/);
    await succeed("moody");
  });
  assert.equal(await stop(), 0);
  await eventually(() => assert.deepEqual(markedProcesses(mark), []));
});

test("executables that go wrong", async (t) => {
  const { fails } = await failingServer(t, ["--max-growth", "0"]);
  const cases = {
    fails: ["echo why >&2; exit 3", 500, /stage-failed.*exited with status 3/, /why/],
    crashes: ["kill -KILL $$", 500, /stage-crashed.*SIGKILL/],
    floods: ["yes", 500, /stage-output-too-large/],
    "floods-messages": ["yes >&2", 500, /stage-output-too-large/],
    babbles: ["echo hello", 422, /bad-stage-output/],
    truncates: ["head -c 5000", 422, /bad-stage-output/],
    mistypes: [`sed 's/{"sym":"\\*"}/"*"/'`, 422, /wrong-type.*J2SBinary\.op/],
  };
  for (const [name, [body, ...expected]] of Object.entries(cases)) {
    await t.test(name, () => fails(name, shell(body), ...expected));
  }
  await t.test("no interpreter", () => fails("lost", "#!/no/such/thing\n", 500, /stage-not-started/));
  await t.test("no shell is tried", () => fails("bare", "echo hello >&2\n", 500, /Exec format error/));
});

test("stages that hang", { concurrency: true }, async (t) => {
  const LOOP = "while (Date.now()) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);";
  // On a busy machine, a short limit can pass before Node has reached the script's line.
  const hang =
    (...expected) =>
    async (t) => {
      for (let seconds = 2; ; seconds *= 3) {
        const server = await failingServer(t, ["--stage-timeout", String(seconds)]);
        try {
          return await server.fails(...expected);
        } catch (error) {
          if (seconds > 10 || !error.message.includes("stage-timeout")) throw error;
        }
      }
    };
  await Promise.all([
    t.test(
      "a loop, with its line",
      hang(
        "loops.js",
        common(LOOP),
        503,
        /stage-timeout/,
        /loops\.js:3:/,
      ),
    ),
    t.test(
      "a long wait",
      hang("waits.js", common("await new Promise((end) => setTimeout(end, 60000));"), 503, /stage-timeout/),
    ),
    t.test("a script that never loads", hang("slow.js", LOOP, 503, /stage-timeout/, /slow\.js:1:/)),
    t.test("an executable", hang("sleeps", shell("sleep 60"), 503, /stage-timeout/)),
  ]);
});

test("a client that leaves, Ctrl-C and a killed hopstage all end the stage's processes", async (t) => {
  const server = await failingServer(t);
  const started = join(server.mark, "started");
  // It writes more than a pipe holds, so that by the time it has started, hopstage is watching it.
  server.write("slow", shell('head -c 200000 /dev/zero; touch "$MARK/started"; sleep 60'));
  const leaving = new AbortController();
  const request = fetch(`${server.url}/hop/slow`, {
    method: "POST",
    body: factorial,
    signal: leaving.signal,
  });
  await eventually(() => assert.ok(existsSync(started)));
  leaving.abort();
  await assert.rejects(request);
  await eventually(() => assert.deepEqual(markedProcesses(server.mark), [String(server.child.pid)]));

  for (const signal of ["SIGINT", "SIGKILL"]) {
    const mark = scratchFolder();
    const child = spawn(binary, ["run", "slow", "-", "--stages", server.folder], {
      env: { ...process.env, MARK: mark },
    });
    child.stdin.end("1;");
    await eventually(() => assert.ok(existsSync(join(mark, "started"))));
    child.kill(signal);
    await once(child, "exit");
    await eventually(() => assert.deepEqual(markedProcesses(mark), []));
  }
});

test("children inherit neither the token nor a descriptor", async (t) => {
  const token = "a-secret-of-this-test";
  const headers = { authorization: `Bearer ${token}` };
  const server = await serveStages([], { env: { ...process.env, HOPSTAGE_TOKEN: token }, headers });
  t.after(server.stop);
  server.write("variables", "#!/bin/sh\nenv >&2\n");
  server.write("variables-js.js", "module.exports = () => console.log(process.env);");
  for (const name of ["variables", "variables-js"]) {
    const text = await server.succeed(`${name}?emit=messages`);
    assert.ok(text.includes("PATH") && !text.includes(token));
  }
  // `ls` opens descriptor 3 itself, and the shell here leaves 7 open for hopstage to inherit.
  server.write("descriptors", "#!/bin/sh\nexec ls /proc/self/fd >&2\n");
  assert.equal(await server.succeed("descriptors?emit=messages"), "0\n1\n2\n3\n");
  const command = `echo '1;' | '${binary}' run descriptors - --emit messages --stages '${server.folder}' 7</dev/null`;
  assert.equal(execSync(command, { encoding: "utf8" }), "0\n1\n2\n3\n");
});

test("--keep-failures gives a command that fails in the same way", async (t) => {
  const server = await serveStages(["--keep-failures", scratchFolder()]);
  t.after(server.stop);
  server.write(
    "picky.js",
    "module.exports = ({ file, options }) => { throw new Error(`${file} ${options.a}`); };",
  );
  const { text } = await server.post("picky;a=it's", factorial);
  const env = { ...process.env, PATH: `${dirname(binary)}:${process.env.PATH}` };
  assert.throws(
    () => execSync(/^ *(hopstage run .*)$/m.exec(text)[1], { cwd: "/", env, stdio: "pipe" }),
    ({ stderr }) => stderr.toString().startsWith("error[stage-failed]: Error: factorial.js it's\n"),
  );
});

test("Node is needed only by a stage in JavaScript", () => {
  const folder = scratchFolder();
  writeStage(folder, "script.js", "module.exports = () => {};");
  writeStage(folder, "command", "#!/bin/sh\n");
  const attempt = (name) =>
    hopstage(["run", name, "-", "--stages", folder], { input: "1;", env: { PATH: folder } });
  assert.equal(attempt("command").stdout, "1;");
  assert.match(attempt("script").stderr, /cannot run node.*Install Node/s);
});
