// A long reply in the URL dialect is made as it is sent. The command line makes it whole.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { writeRequests } from "../bench/as_hopc.mjs";
import { hopstage, scratchFolder, seededRandom } from "../support/hopstage.mjs";
import { ask, assertRefused, assertServes, connect, metricBecomes, post, serveDuring } from "../support/http_client.mjs";

const requestFor = (source) => readFileSync(writeRequests(scratchFolder(), "long", source).url, "utf8");

// A function expression that uses its own name gets text put around it once its end is known.
const random = seededRandom(20);
const calls = (count) => "g(1);".repeat(count);
const selfNamed = () => `x = function f() { ${calls(random(4) === 0 ? random(800) : random(20))} return function h() { return f(h, 12345); }; };\n`;
const body = requestFor(Array.from({ length: 60 }, selfNamed).join("")).replaceAll('"val": 12345,', '"val": +nan.0,');

test("a long reply", async (t) => {
  const server = await serveDuring(t);
  const whole = hopstage(["run", "identity", "-"], { input: body }).stdout;

  await t.test("is the one that the command line gives, with each repair", async () => {
    const reply = await ask(server, "/hop/identity", { body });
    assert.ok(reply.body.length > 2e6, reply.text.slice(0, 300));
    assert.equal(Number(reply.headers["content-length"]), reply.body.length);
    assert.ok(reply.text === whole);
    const counts = { J2SDeclFun: 0, J2SBinary: 0 };
    JSON.parse(reply.text, (key, value) => (key === "__node__" && value in counts && counts[value]++, value));
    assert.deepEqual(counts, { J2SDeclFun: 120, J2SBinary: 60 });
    const run = JSON.parse((await ask(server, `/runs/${reply.headers["hopstage-run"]}`)).text);
    assert.equal(run.reply_bytes, reply.body.length);
  });

  await t.test("is refused, with none of it sent, for a fault at its end", async () => {
    const reply = await ask(server, "/hop/identity", { body: requestFor(`${calls(2000)} x = service s() { return s; };`) });
    assert.equal(reply.status, 422);
    assert.match(reply.text, /^error\[needs-bridge\]/);
  });

  await t.test("holds no memory once its client has left", async () => {
    const client = await connect(server);
    client.socket.once("data", () => client.socket.destroy());
    await client.send(post("/hop/identity", Buffer.from(body)));
    await metricBecomes(server, "bytes_in_flight", 0);
    await assertServes(server);
  });

  await t.test("counts whole towards --max-reply", async (t) => {
    const limited = (bytes) => serveDuring(t, ["--max-reply", String(bytes)]);
    assert.equal((await ask(await limited(whole.length), "/hop/identity", { body })).status, 200);
    assertRefused(await ask(await limited(whole.length - 1), "/hop/identity", { body }), 422, "--max-reply");
  });
});
