// The page with a token, with a user's stage, and where runs are not listed.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { Explorer, MARKUP, assertQuiet, marked } from "../../support/explorer.mjs";
import { scratchFolder, serve } from "../../support/hopstage.mjs";

const TOKEN = "open-sesame";

const REPORT = `<body><script>
  const attempt = async (work) => { try { await work(); return "allowed"; } catch { return "refused"; } };
  Promise.all([attempt(() => parent.document.title), attempt(() => fetch("/runs"))])
    .then((results) => document.body.append(Object.assign(document.createElement("p"), { textContent: results })));
</script>`;

const STAGE = `export default function ({ options, message, report }) {
  if (options.fail) throw new Error(options.fail);
  message(${JSON.stringify(MARKUP)});
  report("html", ${JSON.stringify(REPORT)}, "text/html");
}`;

export function testAccess(shared) {
  it("shows nothing before signing in, and everything after", async (t) => {
    const server = await serve(["--token", TOKEN]);
    t.after(server.stop);
    for (const path of ["/", "/page/explorer/explorer.js", "/server", "/stages", "/runs"]) {
      assert.equal((await fetch(server.url + path)).status, 401, path);
    }
    const stranger = await shared.browser.newPage({
      httpCredentials: { username: "me", password: "guess" },
    });
    t.after(() => stranger.close());
    assert.equal((await stranger.goto(server.url)).status(), 401);
    assert.equal(await stranger.locator("textarea, [role=tab], script").count(), 0);

    // Credentials in the address fill the same cache as the browser's prompt does.
    const explorer = await Explorer.open(shared.tab, server.url.replace("//", `//me:${TOKEN}@`));
    const { page, errors } = explorer;
    assert.match(await explorer.result(), /price \+/);
    await explorer.useStages("highlight");
    await explorer.view("Effect");
    assert.match(
      await page.frameLocator("iframe").locator("pre.hopstage").textContent(),
      /price \* rates/,
    );

    await explorer.useStages("identity");
    await explorer.view("Use it");
    assert.ok(!(await page.content()).includes(TOKEN));
    const cwd = scratchFolder();
    writeFileSync(join(cwd, "example.js"), "signedIn();\n");
    const script = `hopc() { echo "$2"; }\n${(await page.locator(".command code").allTextContents()).join("\n")}`;
    const env = { ...process.env, HOPSTAGE_TOKEN: TOKEN };
    assert.equal(
      spawnSync("sh", ["-c", script], { cwd, env, encoding: "utf8" }).stdout,
      `signedIn();\n...,syntax,stage.hop\n...,syntax,http://hopc:${TOKEN}@127.0.0.1:${server.port}/hop/identity\n`,
    );
    assert.match(readFileSync(join(cwd, "stage.hop"), "utf8"), /\/hop\/identity/);

    // Without the token, or with a wrong one, nothing is saved and hopc is not run.
    for (const HOPSTAGE_TOKEN of ["", "wrong"]) {
      const empty = scratchFolder();
      const pasted = `hopc() { touch compiled; }\n${await page.textContent("#bridge-lines code")}`;
      const { status, stderr } = spawnSync("sh", ["-c", pasted], {
        cwd: empty,
        env: { ...env, HOPSTAGE_TOKEN },
        encoding: "utf8",
      });
      assert.notEqual(status, 0);
      assert.match(stderr, HOPSTAGE_TOKEN ? /401/ : /HOPSTAGE_TOKEN/);
      assert.deepEqual(readdirSync(empty), []);
    }

    await explorer.view("Runs");
    assert.equal(await page.textContent("#runs-body a"), "example.js");
    assertQuiet(errors);
  });

  it("keeps a stage's messages as text, and its page away from the server", async (t) => {
    const folder = scratchFolder();
    writeFileSync(join(folder, "mine.mjs"), STAGE);
    const server = await serve(["--stages", folder]);
    t.after(server.stop);
    const explorer = await Explorer.open(shared.tab, `${server.url}/#effect`);
    const { page } = explorer;
    await explorer.useStages("mine");
    assert.equal(await page.textContent(".messages"), MARKUP);
    assert.equal(await page.frameLocator("iframe").locator("p").textContent(), "refused,refused");

    await page.getByRole("button", { name: "Options of mine" }).click();
    await page.getByPlaceholder("name=value").fill("other=1;fail=<b id=planted>");
    assert.match(
      await page.textContent("#problem .problem"),
      /mine\.mjs:2:\d+ stage-failed in mine.*<b id=planted>/s,
    );
    assert.equal(await marked(page, "problem"), "");
    assert.equal(await page.locator("#planted").count(), 0);
  });

  it("says why there are no runs behind a proxy, and that the server has gone", async (t) => {
    const server = await serve(["--public-url", "http://stages.example/hopstage"]);
    t.after(server.stop);
    const explorer = await Explorer.open(shared.tab, `${server.url}/#runs`);
    const { page, errors } = explorer;
    assert.equal(await page.isVisible("#runs-refused"), true);
    await explorer.view("Use it");
    assert.match(
      await page.textContent("#hopc-line"),
      /,http:\/\/stages\.example\/hopstage\/hop\/js2http/,
    );
    assertQuiet(errors);

    await server.stop();
    await explorer.type("later();");
    assert.match(await page.textContent("#problem .problem"), /does not answer/);
  });
}
