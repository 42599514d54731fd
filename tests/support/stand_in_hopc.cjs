// Acts as hopc 3.3 or 3.7 on the command line, and posts a captured request to the address in each
// bridge of its driver. Its "program" is the reply, and its "library" a copy of the source.
//
//   STAND_IN_RELEASE  3.3 or 3.7
//   STAND_IN_LOG      a file that gets a line of JSON for each call
//   STAND_IN_REQUEST  a request to post in place of the capture
//   STAND_IN_LIBRARY  what `-y` does in place of succeeding: fail, nothing or wait
//   STAND_IN_COMPILE  the same for a compile, after its stages: fail, crash, wait or catch
"use strict";
const fs = require("node:fs");
const { connect } = require("node:net");
const { basename, dirname, join } = require("node:path");

const { STAND_IN_RELEASE: release, STAND_IN_LOG, STAND_IN_LIBRARY, STAND_IN_COMPILE } = process.env;
const all = process.argv.slice(2);
const args = all.includes("--") ? all.slice(0, all.indexOf("--")) : all;
const valueOf = (words, flag) => (words.includes(flag) ? words[words.lastIndexOf(flag) + 1] : undefined);
const log = (entry) => fs.appendFileSync(STAND_IN_LOG, `${JSON.stringify(entry)}\n`);

// The plain drivers are the real ones. The others only differ from them as the real ones do.
const plain =
  "syntax,sourcemap,hopscript-header,loopexit,bestpractice,module,symbol,letfusion,this,use,ronly," +
  `${release === "3.3" ? "uninit,cspecs" : "uninit.force,cspecs,topasync"},return,cps,any,constant,cast,newtarget,scheme`;
const drivers = {
  plain,
  optimised: plain.replace("uninit.force", "uninit").replace("cps,any", "inline,cps,tyflow,range"),
  client: "syntax,symbol,javascript",
};

function fail(text, status = 1) {
  fs.writeSync(2, `*** ERROR:${text}\n`);
  process.exit(status);
}

function driverFor(words) {
  const optimised = words.some((word) => word.startsWith("-O"));
  const builtIn = drivers[words.includes("-j") ? "client" : optimised ? "optimised" : "plain"].split(",");
  const names = valueOf(words, "--js-driver")?.split(",");
  if (!names) return builtIn;
  if (names[0] === "..." && release === "3.7") {
    if (names.length !== 3 || !builtIn.includes(names[1])) fail(`bad driver -- ${names}`);
    builtIn.splice(builtIn.indexOf(names[1]) + 1, 0, names[2]);
    return builtIn;
  }
  const known = [...drivers.optimised.split(","), "javascript"];
  const unknown = names.find((name) => !known.includes(name) && !fs.existsSync(name));
  return unknown === undefined ? names : fail(`Cannot find builtin stage -- ${unknown}`);
}

async function post(bridgePath, body) {
  const bridge = fs.readFileSync(bridgePath, "utf8");
  const [host, port, path, authorization] = ["host", "port", "path", "authorization"].map((name) =>
    JSON.parse(new RegExp(`\\(${name} (".*"|\\d+)\\)`).exec(bridge)[1]),
  );
  const modes = [dirname(bridgePath), bridgePath].map((file) => fs.statSync(file).mode & 0o777);
  log({ bridge: { file: bridgePath, host, port, path, authorization, modes } });
  const socket = connect(port, host);
  socket.write(
    `POST ${path} HTTP/1.0\r\nHost: ${host}:${port}\r\n${authorization && `Authorization: ${authorization}\r\n`}` +
      `Content-Type: application/json\r\nContent-Length: ${body.length}\r\n\r\n`,
  );
  socket.write(body);
  const reply = Buffer.concat(await socket.toArray()).toString();
  const content = reply.slice(reply.indexOf("\r\n\r\n") + 4);
  if (!reply.startsWith(" 200", 8)) fail(`stage failed (${reply.slice(9, reply.indexOf("\r"))}) -- ${content}`);
  for (const message of JSON.parse(content).messages) console.error(message);
  return content;
}

function wait() {
  log({ waiting: process.pid });
  setTimeout(() => fail("no signal came"), 60_000);
}

function buildLibrary(source, output) {
  if (STAND_IN_LIBRARY === "nothing") return;
  fs.writeFileSync(output, "half a library");
  if (STAND_IN_LIBRARY === "fail") fail("gcc is missing", 4);
  if (STAND_IN_LIBRARY === "wait") wait();
  else setTimeout(() => fs.copyFileSync(source, output), 200);
}

async function compile(source, output) {
  const driver = driverFor(args);
  const replies = [];
  for (const stage of driver.filter((name) => name.endsWith(".hop"))) {
    const tree = driver.indexOf(stage) < driver.indexOf("symbol") ? "graph-syntax" : "graph-symbol";
    const capture = join(__dirname, "../fixtures/hopc/captures", release, tree, `${basename(source, ".js")}.request`);
    replies.push(await post(stage, fs.readFileSync(process.env.STAND_IN_REQUEST ?? capture)));
  }
  console.log(`${source}:`);
  if (STAND_IN_COMPILE === "fail") fail("the C compiler failed", 3);
  if (STAND_IN_COMPILE === "crash") process.kill(process.pid, "SIGKILL");
  if (STAND_IN_COMPILE === "catch") {
    let count = 0;
    process.on("SIGINT", () => ++count === 1 && setTimeout(() => process.exit(40 + count), 200));
  }
  if (STAND_IN_COMPILE) wait();
  else fs.writeFileSync(output, replies.join("\n"));
}

log({ args: all });
const source = args.find((word) => word.endsWith(".js"));
const output = valueOf(args, "-o") ?? "a.out";
if (args.includes("--version")) console.log(`Hopc-${release}.0`);
else if (args.includes("--js-show-driver")) {
  console.log(driverFor(args.slice(0, args.indexOf("--js-show-driver"))).join(","));
} else if (source === undefined) console.log(`linked ${fs.readFileSync(0, "utf8")}`);
else if (args.includes("-y")) buildLibrary(source, output);
else compile(source, output);
