// `hopstage hopc`, with a stand-in for the compiler.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { binary, captures, hopstage, run, scratchFolder, serve } from "../support/hopstage.mjs";
import { installStandInHopc, writeStage } from "../support/stage_folder.mjs";

const capturePath = (release, tree) => join(captures, release, `graph-${tree}/factorial.request`);

/** A user's folders, with a space in every path, and hopc in PATH. */
function machine(release = "3.7") {
  const top = join(scratchFolder(), "my files");
  const [bin, cwd, temporary, home] = ["bin", "work", "tmp", "home;a+b,100%"].map((name) => join(top, name));
  for (const folder of [bin, cwd, temporary, home]) fs.mkdirSync(folder, { recursive: true });
  const logFile = writeStage(top, "log", "");
  const env = {
    PATH: `${bin}:${dirname(binary)}:${process.env.PATH}`,
    HOME: home,
    TMPDIR: temporary,
    STAND_IN_RELEASE: release,
    STAND_IN_LOG: logFile,
  };
  const logged = (key) => {
    const lines = fs.readFileSync(logFile, "utf8").split("\n").slice(0, -1);
    return lines.map((line) => JSON.parse(line)[key]).filter(Boolean);
  };
  const launch = (command, args, variables) => {
    const child = spawn(command, args, { cwd, env: { ...env, ...variables }, detached: true });
    const text = async (stream) => Buffer.concat(await stream.toArray()).toString();
    const ended = Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]).then(
      ([[status, signal], stdout, stderr]) => ({ status, signal, stdout, stderr }),
    );
    return Object.assign(ended, { child });
  };
  const start = (args, variables) =>
    launch(binary, ["hopc", ...(Array.isArray(args) ? args : args.split(" "))], variables);
  return {
    hopc: installStandInHopc(bin),
    cache: join(home, ".cache/hopstage"),
    top,
    cwd,
    logged,
    launch,
    start,
    builds: () => logged("args").filter((args) => args.includes("-y")),
    leftovers: () => fs.readdirSync(temporary),
    read: (name) => fs.readFileSync(join(cwd, name), "utf8"),
    async succeed(args, variables) {
      const result = await start(args, variables);
      assert.equal(result.status, 0, result.stderr);
      return result;
    },
    async waiting() {
      while (logged("waiting").length === 0) await pause(20);
      return logged("waiting")[0];
    },
  };
}

const runtimesIn = ({ path }) => [...path.matchAll(/;runtime=([^;+]*)/g)].map(([, file]) => decodeURIComponent(file));
const assertGone = (pid) => assert.throws(() => process.kill(pid, 0), { code: "ESRCH" });

describe("hopstage hopc", { concurrency: 3, timeout: 240_000 }, () => {
  for (const release of ["3.3", "3.7"]) {
    for (const [flags, after] of [[[], "syntax"], [[], "symbol"], [["-Ox"], "syntax"]]) {
      test(`${release} gets the right driver after ${after} with [${flags}]`, async () => {
        const user = machine(release);
        const given = [...flags, "factorial.js", "-o", "[a, b]", "--", "-static", "--", ""];
        const place = after === "syntax" ? [] : ["--after", after];
        const { stdout, stderr } = await user.succeed(["js2http", ...place, "--", ...given]);
        assert.deepEqual([stdout, stderr], ["factorial.js:\n", "factorial.js:4:1: scanning function factorial\n"]);

        const [{ file }] = user.logged("bridge");
        // A capture's driver is one that the real compiler took.
        const captured = /":driver-name":"(.*?)"/.exec(fs.readFileSync(capturePath(release, after), "latin1"))[1];
        let line = captured.replace(/[^,]*\.hop/, file);
        if (flags.length > 0) line = line.replace("cps,tyflow", "inline,cps,tyflow,range");
        assert.deepEqual(user.logged("args").at(-1), ["--js-driver", line, ...given]);
        assert.equal(user.read("[a, b]"), run("js2http", capturePath(release, after)));
        assert.deepEqual(user.leftovers(), []);
        assert.ok(!fs.existsSync(user.cache));
      });
    }
  }

  test("a user's own driver gets the bridge, or a refusal where it has no room", async () => {
    const user = machine();
    await user.succeed("identity --after symbol -- factorial.js --js-driver syntax,symbol,scheme");
    const line = `syntax,symbol,${user.logged("bridge")[0].file},scheme`;
    assert.deepEqual(user.logged("args").at(-1), ["--js-driver", line, "factorial.js"]);
    const full = await user.start("identity -- --js-driver ...,symbol,mine.hop factorial.js");
    assert.equal(full.status, 1);
    assert.match(full.stderr, /driver-not-extensible/);
    const wrong = await user.start("identity -- --js-driver syntax,nonsense factorial.js");
    assert.match(wrong.stderr, /exited with status 1\n.*Cannot find builtin stage -- nonsense/);
  });

  test("what compiles no JavaScript goes straight to hopc, with its input", async () => {
    const user = machine();
    assert.equal((await user.succeed("cover -- --version")).stdout, "Hopc-3.7.0\n");
    const linking = user.start("cover -- a.o b.o -o program");
    linking.child.stdin.end("from the input");
    assert.equal((await linking).stdout, "linked from the input\n");
    assert.deepEqual(user.logged("args"), [["--version"], ["a.o", "b.o", "-o", "program"]]);
  });

  test("mistakes are named before anything is compiled", async () => {
    const user = machine();
    const other = writeStage(user.top, "other", "#!/bin/sh\necho cc 12\n");
    const again = writeStage(user.top, "again", '#!/bin/sh\nexec hopstage hopc identity --hopc "$0" -- "$@"\n');
    for (const [args, status, expected, variables] of [
      ["cover -- a.js", 1, /there is no `hopc` in PATH\n.*--hopc FILE/, { PATH: user.cwd }],
      ["cover --hopc ./none -- a.js", 1, /\.\/none is not an executable file/],
      [["cover", "--hopc", other, "--", "a.js"], 1, /is not hopc: its --version is `cc 12`/],
      [["cover", "--hopc", again, "--", "a.js"], 1, /calls `hopstage hopc` again/],
      ["covr -- a.js", 1, /Did you mean `cover`/],
      ["cover --after inline -- a.js", 1, /no place after `inline`\n.*syntax, sourcemap/],
      ["cover --after scheme -- a.js", 1, /no place after `scheme`/],
      ["cover a.js", 2, /a\.js: hopc's arguments must follow `--`/],
      ["cover", 2, /`--`, followed by hopc's arguments, is required/],
      ["cover --url http://127.0.0.1:1 --reports out -- a.js", 2, /--reports: give it to the server/],
      ["identity -- a.js", 1, /cannot make a folder in .*none/, { TMPDIR: join(user.top, "none") }],
    ]) {
      const result = await user.start(args, variables);
      assert.match(result.stderr, expected);
      assert.equal(result.status, status, result.stderr);
    }
    assert.ok(user.logged("args").every((args) => /^--(version|js-show-driver)$/.test(args.at(-1))));
  });

  test("a user's stage, its messages and reports, with commas in the paths", async () => {
    const user = machine();
    const commas = join(user.top, "a,b");
    fs.mkdirSync(commas);
    writeStage(commas, "say.mjs", "export default ({ options, message }) => { message(options.text); };");
    const args = ["say;text=x, \"y\"+highlight", "--stages", commas, "--reports", "out", "--", "factorial.js"];
    const { stderr } = await user.succeed(args, { TMPDIR: commas });
    assert.match(stderr, /^x, "y"\nreports: out\n$/m);
    assert.ok(fs.readdirSync(join(user.cwd, "out")).some((name) => /^factorial.*\.html$/.test(name)));
    assert.ok(!fs.existsSync(dirname(user.logged("bridge")[0].file)));
    assert.match((await user.succeed("highlight -- factorial.js")).stderr, /^reports: give --reports DIR/);
  });

  test("--url uses that server and its token, and no runtime from here", async (t) => {
    const server = await serve(["--token", "secret"]);
    t.after(server.stop);
    const user = machine();
    await user.succeed(`cover --url ${server.url} -- factorial.js`, { HOPSTAGE_TOKEN: "secret" });
    const [{ port, path }] = user.logged("bridge");
    assert.deepEqual([port, path, user.builds(), user.leftovers()], [server.port, "/hop/cover", [], []]);
  });

  test("a failing stage, a failing compile and a crash reach the user", async () => {
    const user = machine();
    writeStage(user.cwd, "picky.mjs", 'export default () => { throw new Error("not today"); };');
    const stage = await user.start("picky --stages . -- factorial.js");
    assert.equal(stage.status, 1);
    assert.match(stage.stderr, /stage failed \(500.*not today/s);
    assert.deepEqual(await user.start("identity -- factorial.js", { STAND_IN_COMPILE: "fail" }), {
      status: 3,
      signal: null,
      stdout: "factorial.js:\n",
      stderr: "*** ERROR:the C compiler failed\n",
    });
    assert.equal((await user.start("identity -- factorial.js", { STAND_IN_COMPILE: "crash" })).signal, "SIGKILL");
    assert.deepEqual(user.leftovers(), []);
  });

  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    test(`the server is private, and ${signal} ends everything`, async () => {
      const user = machine();
      const running = user.start("identity -- factorial.js", { STAND_IN_COMPILE: "wait" });
      const pid = await user.waiting();
      const [{ host, port, authorization, modes }] = user.logged("bridge");
      assert.deepEqual([host, modes], ["127.0.0.1", [0o700, 0o600]]);
      assert.equal((await fetch(`http://${host}:${port}/stages`)).status, 401);
      const token = atob(authorization.slice("Basic ".length)).split(":")[1];
      assert.match(token, /^[0-9a-f]{32}$/);
      for (const part of ["cmdline", "environ"]) {
        assert.ok(!fs.readFileSync(`/proc/${pid}/${part}`, "latin1").includes(token));
      }
      running.child.kill(signal);
      assert.deepEqual(await running, { status: null, signal, stdout: "factorial.js:\n", stderr: "" });
      assertGone(pid);
      assert.deepEqual(user.leftovers(), []);
    });
  }

  test("Ctrl-C on a terminal reaches hopc once, and hopc decides the status", async () => {
    const user = machine();
    const command = "exec hopstage hopc identity -- factorial.js";
    const running = user.launch("script", ["-qec", command, "/dev/null"], { STAND_IN_COMPILE: "catch" });
    await user.waiting();
    running.child.stdin.write("\x03");
    assert.equal((await running).status, 41);
    assert.deepEqual(user.leftovers(), []);
  });

  test("Ctrl-C ends a stage that would never answer", async () => {
    const user = machine();
    const announce = 'appendFileSync(process.env.STAND_IN_LOG, `{"waiting":${process.pid}}\\n`)';
    const stage = `import { appendFileSync } from "node:fs"; export default () => { ${announce}; for (;;); };`;
    writeStage(user.cwd, "spin.mjs", stage);
    const running = user.start("spin --stages . -- factorial.js");
    await user.waiting();
    process.kill(-running.child.pid, "SIGINT");
    assert.equal((await running).signal, "SIGINT");
    assert.deepEqual(user.leftovers(), []);
  });

  test("eight at once under make build the runtime once", async () => {
    const user = machine();
    const targets = [1, 2, 3, 4, 5, 6, 7, 8].map((number) => `${number}.o`);
    writeStage(user.cwd, "Makefile", `.PHONY: all\nall: ${targets.join(" ")}\n%.o:\n\t$(HOPC) -c factorial.js -o $@\n`);
    const { status, stderr } = await user.launch("make", ["-j8", "HOPC=hopstage hopc cover --"]);
    assert.equal(status, 0, stderr);
    assert.equal(stderr.match(/compiling the runtime of cover/g).length, 1);
    assert.deepEqual(user.builds(), [["-y", "--js-no-module-main", "hopstage_cover.js", "-o", "hopstage_cover.so"]]);
    const [library, ...others] = user.logged("bridge").flatMap(runtimesIn);
    assert.deepEqual(others, Array(7).fill(library));
    assert.equal(dirname(dirname(library)), user.cache);
    assert.equal(fs.statSync(user.cache).mode & 0o777, 0o700);
    assert.equal(fs.readFileSync(library, "utf8"), hopstage(["runtime", "cover"]).stdout);
    for (const target of targets) assert.ok(user.read(target).includes(JSON.stringify(library)));
    assert.deepEqual(user.leftovers(), []);
  });

  test("each runtime and each compiler has its own library", async () => {
    const user = machine();
    const variables = { XDG_CACHE_HOME: join(user.top, "xdg") };
    const libraries = async (pipeline, more) => {
      await user.succeed(`${pipeline} -- factorial.js`, { ...variables, ...more });
      return runtimesIn(user.logged("bridge").at(-1));
    };
    const [cover, trace] = await libraries("cover+stats+trace");
    assert.ok(cover.startsWith(join(user.top, "xdg/hopstage/")));
    assert.equal(fs.readFileSync(trace, "utf8"), hopstage(["runtime", "trace"]).stdout);
    assert.deepEqual([await libraries("cover"), user.builds().length], [[cover], 2]);
    fs.rmSync(cover);
    assert.deepEqual([await libraries("cover"), user.builds().length], [[cover], 3]);
    assert.notDeepEqual(await libraries("cover", { STAND_IN_RELEASE: "3.3" }), [cover]);
    fs.appendFileSync(user.hopc, "# another build\n");
    assert.notDeepEqual(await libraries("cover"), [cover]);
  });

  test("a step's own runtime option stands, and code for a browser gets no library", async () => {
    const user = machine();
    for (const args of ["cover;runtime= --", "cover;runtime=/mine.so --", "cover -- -j"]) {
      await user.succeed(`${args} factorial.js`);
    }
    assert.deepEqual(user.logged("bridge").map(runtimesIn), [[""], ["/mine.so"], []]);
    assert.deepEqual(user.builds(), []);
  });

  test("a build that fails or is interrupted leaves nothing, and one that is killed is redone", async () => {
    const user = machine();
    for (const [mode, expected] of [
      ["fail", /runtime of cover: `hopc -y` exited with status 4\n.*gcc is missing/],
      ["nothing", /wrote no library/],
    ]) {
      const { status, stderr } = await user.start("cover -- factorial.js", { STAND_IN_LIBRARY: mode });
      assert.match(stderr, expected);
      assert.deepEqual([status, fs.readdirSync(user.cache)], [1, []]);
    }
    const interrupted = user.start("cover -- factorial.js", { STAND_IN_LIBRARY: "wait" });
    const pid = await user.waiting();
    interrupted.child.kill("SIGINT");
    assert.deepEqual([(await interrupted).signal, fs.readdirSync(user.cache)], ["SIGINT", []]);
    assertGone(pid);

    const killed = user.start("cover -- factorial.js", { STAND_IN_LIBRARY: "wait" });
    while (user.logged("waiting").length < 2) await pause(20);
    killed.child.kill("SIGKILL");
    await killed;
    await user.succeed("cover -- factorial.js");
    const [library] = runtimesIn(user.logged("bridge")[0]);
    assert.equal(fs.readFileSync(library, "utf8"), hopstage(["runtime", "cover"]).stdout);

    fs.chmodSync(user.cache, 0o777);
    assert.match((await user.start("cover -- factorial.js")).stderr, /another user can write to/);
  });
});
