// Who may use the server, what the bridge may hold, and where the token must never appear.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test, { describe } from "node:test";
import { promisify } from "node:util";
import { hopstage, root, scratchFolder, seededRandom } from "../support/hopstage.mjs";
import {
  ask, assertServes, eventually, exchange, graphRequest, serveDuring, urlRequest,
} from "../support/http_client.mjs";

const token = "s3cret-Xq7";
const bearer = { authorization: `Bearer ${token}` };
const basic = (user, password) => ({ authorization: `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}` });
const template = readFileSync(join(root, "server/bridge/bridge.hop"), "utf8");

const statusOf = async (server, path, headers) => (await ask(server, path, { headers })).status;

function filledIn(host, port, path, authorization = "") {
  const values = { HOST: host, PORT: port, PATH: path, AUTHORIZATION: authorization };
  return template.replace(/@([A-Z]+)@/g, (_, hole) => values[hole]);
}

function withDriver(request, driver) {
  return String(request).replace(/(":driver-name": ?")[^"]*/, (_, key) => key + driver);
}

describe("access", { concurrency: 4 }, () => {
  test("on loopback, only loopback names are answered", async (t) => {
    const server = await serveDuring(t);
    for (const host of ["localhost", "LOCALHOST:1", "127.0.0.1:8888", "[::1]:8888", "app.localhost"]) {
      assert.equal(await statusOf(server, "/stages", { host }), 200, host);
    }
    for (const host of ["other.test", "localhost.other.test", "127.0.0.1.other.test", "notlocalhost"]) {
      assert.equal(await statusOf(server, "/stages", { host }), 403, host);
    }
    for (const host of ['x") (system "y.localhost', "a@localhost", "localhost:99999", "a%22.localhost", "a(b).localhost"]) {
      assert.equal(await statusOf(server, "/bridge/identity", { host }), 400, host);
    }
  });

  test("a foreign Origin is refused, and no CORS header is ever sent", async (t) => {
    const server = await serveDuring(t);
    await assertServes(server, { headers: { origin: server.url } });
    for (const origin of ["http://other.test", "null", "http://127.0.0.1:1", server.url.replace("http", "https")]) {
      for (const method of ["POST", "OPTIONS", "GET"]) {
        const response = await ask(server, "/hop/identity", { method, headers: { origin } });
        assert.equal(response.status, 403, origin);
        assert.doesNotMatch(Object.keys(response.headers).join(), /access-control/);
      }
    }
  });

  test("beyond loopback a token is made and printed, unless --no-token is given", async (t) => {
    const server = await serveDuring(t, ["--host", "0.0.0.0"]);
    const [, made] = /token: ([0-9a-f]{32})$/m.exec(server.output());
    assert.equal(await statusOf(server, "/stages"), 401);
    await assertServes(server, { headers: { host: "builds.test", ...basic("me", made) } });

    const open = await serveDuring(t, ["--host", "0.0.0.0", "--no-token"]);
    for (const host of ["builds.test", "build_1", "192.0.2.1.builds.test:80"]) await assertServes(open, { headers: { host } });
    assert.equal(await statusOf(open, "/stages", { origin: "http://other.test" }), 403);
    assert.equal(await statusOf(open, "/runs", { host: "builds.test" }), 403);
    assert.equal(await statusOf(open, "/runs", { "x-forwarded-for": "192.0.2.1" }), 403);
    assert.equal(await statusOf(open, "/runs"), 200);
  });

  test("--token guards all but /healthz and /readyz, as a password or a Bearer token", async (t) => {
    const server = await serveDuring(t, [], { env: { ...process.env, HOPSTAGE_TOKEN: token } });
    for (const path of ["/healthz", "/readyz"]) assert.equal(await statusOf(server, path), 200);
    for (const path of ["/", "/page/x.js", "/stages", "/schema", "/metrics", "/runs", "/runs/x", "/bridge/identity", "/hop/identity"]) {
      const response = await ask(server, path);
      assert.equal(response.status, 401, path);
      assert.match(response.headers["www-authenticate"], /^Basic /);
    }
    for (const user of ["", "a", "ab"]) await assertServes(server, { headers: basic(user, token) });
    await assertServes(server, { headers: bearer });
    for (const authorization of ["Basic", "Basic !", "Bearer ", token, `Bearer ${token}x`, `Digest ${token}`,
      basic("a", token.slice(0, -1)).authorization, basic("a", `${token.slice(0, -1)}8`).authorization, basic(token, "").authorization]) {
      assert.equal(await statusOf(server, "/stages", { authorization }), 401, authorization);
    }
  });

  test("--public-url is used in links and bridges, is accepted, and makes no client local", async (t) => {
    const server = await serveDuring(t, ["--public-url", "http://Builds.test/tools/"]);
    const headers = { host: "builds.test", origin: "http://builds.test" };
    const response = await ask(server, "/hop/identity", { body: urlRequest, headers });
    const id = response.headers["hopstage-run"];
    assert.ok(response.headers.link.startsWith(`<http://builds.test/tools/runs/${id}>`));
    assert.equal((await ask(server, "/bridge/stats")).text, filledIn("builds.test", 80, "/tools/hop/stats"));
    assert.equal(await statusOf(server, "/runs"), 403);
    assert.equal(await statusOf(server, `/runs/${id}`), 200);
    assert.equal(await statusOf(server, "/stages", { host: "other.test" }), 403);

    const secure = await serveDuring(t, ["--public-url", "https://builds.test", "--token", token]);
    assert.equal(await statusOf(secure, "/runs", { ...bearer, origin: "https://builds.test" }), 200);
    assert.match((await ask(secure, "/bridge/stats", { headers: bearer })).text, /no-bridge-address/);
  });

  test("the bridge is the template with its four holes filled, and carries the credential", async (t) => {
    const server = await serveDuring(t, ["--token", token]);
    const { authorization } = basic("hopc", token);
    const expected = filledIn("127.0.0.1", server.port, "/hop/js2http+stats", authorization);
    assert.equal((await ask(server, "/bridge/js2http+stats", { headers: bearer })).text, expected);
    assert.equal(hopstage(["bridge", "js2http+stats", "--url", server.url, "--token", token]).stdout, expected);
    await assertServes(server, { headers: { authorization } });
    assert.match((await ask(server, "/bridge/stat", { headers: bearer })).text, /`stats`/);
  });

  test("a pipeline stays text inside the bridge", async (t) => {
    const folder = scratchFolder();
    writeFileSync(join(folder, "mine"), "#!/bin/sh\n", { mode: 0o755 });
    const server = await serveDuring(t, ["--stages", folder]);
    const pipeline = 'mine;note=")(display"\\@PORT@é%0A';
    const expected = filledIn("127.0.0.1", server.port, "/hop/mine;note=%22%29%28display%22%5C%40PORT%40%C3%A9%0A");
    assert.equal((await exchange(server, `GET /bridge/${pipeline} HTTP/1.0\r\n\r\n`)).text, expected);
    assert.equal(hopstage(["bridge", pipeline, "--url", server.url, "--stages", folder]).stdout, expected);
  });

  test("the secret reaches no stage, reply, log, report or saved request", async (t) => {
    const [stages, saved] = [scratchFolder(), scratchFolder()];
    writeFileSync(join(stages, "tell"), `#!/bin/sh\n{ cat; env; } >'${saved}/seen-by-a-stage'\n`, { mode: 0o755 });
    writeFileSync(join(stages, "fail"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
    const flags = ["--stages", stages, "--reports", saved, "--keep-failures", saved];
    const env = { ...process.env, HOPSTAGE_TOKEN: token };
    const server = await serveDuring(t, [...flags, "--token", token], { env });
    const outputs = [];
    const note = (response) => outputs.push(JSON.stringify(response.headers), response.text) && response;
    const get = async (path) => note(await ask(server, path, { headers: bearer }));

    const driver = `...,syntax,http://me:${token}@localhost:8888/hop/stats`;
    const request = withDriver(urlRequest, driver);
    for (const body of [request, withDriver(graphRequest, driver), request.slice(0, request.indexOf("@localhost") + 5),
      request.slice(0, request.indexOf("@localhost"))]) {
      for (const path of ["stats+tell", "stats?emit=json", "fail"]) {
        const response = note(await ask(server, `/hop/${path}`, { body, headers: basic("me", token) }));
        for (const part of ["", "/request", "/stats"]) await get(`/runs/${response.headers["hopstage-run"]}${part}`);
        const [pipeline, emit = ""] = path.split("?emit=");
        const { stdout, stderr } = hopstage(["run", pipeline, "-", "--emit", emit, ...flags], { input: body, env });
        outputs.push(stdout, stderr);
      }
    }
    for (const path of ["/runs", "/metrics", "/stages"]) await get(path);
    await eventually(() => server.output().includes("GET /stages"));
    const files = readdirSync(saved).map((name) => readFileSync(join(saved, name), "utf8"));
    assert.ok(files.length >= 5 && files.some((text) => text.includes("http://localhost:8888/hop/stats")));
    outputs.push(server.output(), ...files, readFileSync(`/proc/${server.child.pid}/cmdline`, "utf8"));
    for (const output of outputs) {
      assert.ok(!output.includes(token), output.slice(-1500));
      assert.ok(!output.includes(basic("me", token).authorization.slice(6)));
    }
  });

  test("a token is kept from no damaged request, and from no source or report", async (t) => {
    const saved = scratchFolder();
    const flags = ["--keep-failures", saved, "--reports", saved];
    const [open, guarded] = [await serveDuring(t, flags), await serveDuring(t, [...flags, "--token", token])];
    const request = withDriver(urlRequest, `...,syntax,http://me:${token}@localhost:8888/hop/stats`);
    const damaged = [[request, "text/javascript"], [request + request], [request.slice(1)], [`x${request}`, "application/json"],
      [`{":driver-name": "http://me:${token}@a/", "b": }\n`, "text/javascript"], [`f(":driver-name": "http://me:${token}@a/")\n`]];
    // Only a server that has the token can know it outside a driver line.
    const elsewhere = [[request.replaceAll(":driver-name", ":driver")], [`f("${token}");\n`], [`f("${token}" 1);\n`],
      [`"${basic("hopc", token).authorization}";\n`]];
    const kept = [];
    for (const [server, bodies] of [[open, damaged], [guarded, [...damaged, ...elsewhere]]]) {
      for (const [body, type = "text/plain"] of bodies) {
        const { headers } = await ask(server, "/hop/highlight", { body, headers: { ...bearer, "content-type": type } });
        const [run, copy, page] = await Promise.all(["", "/request", "/html"]
          .map((part) => ask(server, `/runs/${headers["hopstage-run"]}${part}`, { headers: bearer })));
        assert.deepEqual([run.status, copy.body.length], [200, Buffer.byteLength(body)]);
        kept.push(run.text, copy.text, page.text);
      }
      kept.push((await ask(server, "/runs", { headers: bearer })).text);
      await ask(server, server === guarded ? `/last/${token}` : "/last", { headers: bearer });
      await eventually(() => server.output().includes("GET /last"));
      kept.push(server.output());
    }
    const files = readdirSync(saved).map((name) => readFileSync(join(saved, name), "utf8"));
    assert.ok(files.length > damaged.length);
    for (const text of [...kept, ...files]) {
      assert.ok(!text.includes(token) && !text.includes(basic("hopc", token).authorization), text.slice(-1500));
    }
  });

  const skip = process.getuid() !== 0 && "only root can act as another user";
  test("another user of the machine reads only the runs that they sent, unless they have the token", { skip }, async (t) => {
    const asNobody = async (...words) => (await promisify(execFile)("curl", ["-qs", ...words], { uid: 65534, gid: 65534 })).stdout;
    const server = await serveDuring(t);
    const id = (await ask(server, "/hop/stats", { body: "secret();\n" })).headers["hopstage-run"];
    assert.match(await asNobody(`${server.url}/runs`), /^error\[runs-not-listed\]/);
    assert.equal(JSON.parse(await asNobody(`${server.url}/server`)).lists_runs, false);
    for (const part of ["", "/request", "/stats"]) {
      assert.equal(await statusOf(server, `/runs/${id}${part}`), 200);
      assert.match(await asNobody(`${server.url}/runs/${id}${part}`), /^error\[foreign-run\]/);
      assert.match(await asNobody("-H", "X-Forwarded-For: a", `${server.url}/runs/${id}${part}`), /^error\[foreign-run\]/);
    }
    const [, own] = /^Hopstage-Run: (\w+)/m.exec(await asNobody("-i", "--data-binary", "f();\n", `${server.url}/hop/stats`));
    assert.equal(await asNobody(`${server.url}/runs/${own}/request`), "f();\n");

    const shared = await serveDuring(t, ["--token", token]);
    assert.deepEqual(JSON.parse(await asNobody("-u", `me:${token}`, `${shared.url}/runs`)), { runs: [] });
  });

  test("only the credentials go, however the request is laid out, and offsets stay", async (t) => {
    const server = await serveDuring(t);
    const kept = async (body, headers) => {
      const id = (await ask(server, "/hop/identity", { body, headers })).headers["hopstage-run"];
      return (await ask(server, `/runs/${id}/request`)).text;
    };
    const random = seededRandom(5);
    const letters = 'ab9@/:"\\é%?# ';
    for (let round = 0; round < 40; round++) {
      const password = Array.from({ length: 1 + random(12) }, () => letters[random(letters.length)]).join("");
      const driver = (user) => `syntax,http://${user}a.test/hop/x,b@c.hop,http://${user}b.test:1/hop/y`;
      const { ast, config } = JSON.parse(urlRequest);
      const secret = { ...config, ":driver-name": driver(`me:${password}@`) };
      let body = JSON.stringify(random(2) ? { ast, config: secret } : { config: secret, ast }, null, random(3));
      if (random(2)) body = body.replaceAll("://", ":\\/\\/");
      const text = await kept(body);
      assert.deepEqual(JSON.parse(text), { ast, config: { ...config, ":driver-name": driver("") } });
      assert.equal(Buffer.byteLength(text), Buffer.byteLength(body));
    }
    const repeated = String(urlRequest).replaceAll('":debug": 0', `":driver-name": "http://a:${token}@b/"`);
    assert.ok(!(await kept(repeated)).includes(token));
    const source = 'f({ ":driver-name": "http://a:b@c/" });\n';
    assert.equal(await kept(source), source);
    assert.equal(await kept(`{ ${source} }`), `{ ${source} }`);
  });
});
