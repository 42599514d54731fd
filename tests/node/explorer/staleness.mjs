// Nothing stale looks current, and the page catches up by itself.
import assert from "node:assert/strict";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { openPage } from "../../support/browser.mjs";
import { Explorer, assertQuiet, saved, until } from "../../support/explorer.mjs";
import { captures, scratchFolder, serve } from "../../support/hopstage.mjs";

/** Holds the page's compiles back until the function that this gives is called. */
async function holdCompiles(page) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route("**/hop/**", (route) => released.then(() => route.continue()).catch(() => {}));
  return release;
}

function dimmed(page, selector, isDimmed = true) {
  const test = ([selector, isDimmed]) =>
    getComputedStyle(document.querySelector(selector)).opacity < 0.5 === isDimmed;
  return until(page, test, [selector, isDimmed]);
}

/** A server that can be stopped, and started again at its address. */
async function restartable(t, args) {
  let server = await serve(args);
  t.after(() => server.stop());
  const { url, port } = server;
  return {
    url,
    stop: () => server.stop(),
    start: async (args) => (server = await serve(args, { port })),
  };
}

export function testStaleness(shared) {
  it("dims every view while a compile runs, and has Save wait for it", async () => {
    const explorer = await Explorer.open(shared.tab, shared.server.url);
    const { page, errors } = explorer;
    const views = { Tree: "#graph-tree", Effect: "#effect", "Use it": "#usage", Try: "#result" };
    for (const view of Object.keys(views)) await explorer.view(view);
    const release = await holdCompiles(page);
    await page.setInputFiles("#file-picker", {
      name: "next.js",
      mimeType: "text/plain",
      buffer: Buffer.from("next(1 * 2);"),
    });
    for (const [view, content] of Object.entries(views)) {
      await page.getByRole("tab", { name: view }).click();
      await dimmed(page, content);
    }
    assert.equal(await page.$eval("#usage", (commands) => commands.inert), true);

    const saving = saved(page, page.locator("#save-result"));
    await page.waitForSelector("#save-result >> text=Saving");
    release();
    assert.equal(readFileSync(await (await saving).path(), "utf8"), "next(1 + 2);");
    await dimmed(page, "#result", false);

    await explorer.type("broken(");
    assert.equal(await page.isDisabled("#save-result"), true);
    assertQuiet(errors, [422]);
  });

  it("says that the server has stopped, and goes on when it is back", async (t) => {
    const server = await restartable(t, []);
    const send = (file) =>
      fetch(`${server.url}/hop/identity?file=${file}`, {
        method: "POST",
        body: "1;",
        headers: { Connection: "close" },
      });
    await send("before.js");
    const explorer = await Explorer.open(shared.tab, `${server.url}/#runs`);
    const { page } = explorer;
    await server.stop();
    await page.waitForSelector("#connection >> text=does not answer");
    await dimmed(page, "#runs");

    // A request's source is something that only the server can give.
    await explorer.view("Try");
    await explorer.choose(
      "sent.request",
      readFileSync(join(captures, "3.7/graph-syntax/factorial.request")),
    );
    await server.start([]);
    await send("after.js");
    await page.waitForSelector('#try-panel[data-state="current"]');
    assert.match(await explorer.source(), /^var limits/);
    assert.match(await explorer.result(), /n \+ factorial/);
    assert.equal(await page.isVisible("#connection"), false);
    await explorer.view("Runs");
    assert.deepEqual(await page.locator("#runs-body a").allTextContents(), ["after.js"]);
  });

  it("asks again when one compile was cut off", async () => {
    const explorer = await Explorer.open(shared.tab, shared.server.url);
    const { page } = explorer;
    await page.route("**/hop/**", (route) => route.abort());
    await explorer.type("again(2 * 2);");
    await page.waitForSelector("#problem >> text=unreachable");
    await page.unrouteAll();
    await page.waitForSelector("#result >> text=again");
  });

  it("asks for the new token when the server's has changed", async (t) => {
    const server = await restartable(t, ["--token", "old-token"]);
    const tab = await openPage(shared.browser, {
      httpCredentials: { username: "me", password: "old-token" },
    });
    t.after(() => tab.page.close());
    const explorer = await Explorer.open(tab, server.url);
    const { page } = explorer;
    await server.stop();
    await server.start(["--token", "new-token"]);
    await explorer.type("signed(2 * 2);");
    await page.waitForSelector("#connection >> text=another token");
    await dimmed(page, "#result");
    await page.context().setHTTPCredentials({ username: "me", password: "new-token" });
    await page.getByRole("button", { name: "Sign in" }).click();
    await page.waitForSelector("#result >> text=signed");
    assert.equal(await page.isVisible("#connection"), false);
  });

  it("offers a stage's reports, and follows the files of --stages without filling the log", async (t) => {
    const folder = scratchFolder();
    const write = (text) => {
      const draft = join(scratchFolder(), "tally.mjs");
      writeFileSync(
        draft,
        `export default ({ report }) => report("count", "${text}", "text/plain");`,
      );
      renameSync(draft, join(folder, "tally.mjs"));
    };
    const server = await serve(["--stages", folder]);
    t.after(server.stop);
    const explorer = await Explorer.open(shared.tab, server.url);
    const { page } = explorer;
    const reports = () => page.locator("#emit optgroup option").allTextContents();
    assert.deepEqual(await reports(), ["stats"]);
    await page.selectOption("#emit", "stats");
    await explorer.settled();
    assert.equal(JSON.parse(await explorer.result()).file, "example.js");

    write("first");
    await page.waitForSelector('#steps option[value="tally"]', { state: "attached" });
    await explorer.useStages("tally");
    assert.deepEqual([await reports(), await page.inputValue("#emit")], [["count"], "js"]);
    await page.selectOption("#emit", "count");
    await page.waitForSelector("#result >> text=first");
    write("second");
    await page.waitForSelector("#result >> text=second");
    await server.stop();
    assert.match(server.output(), /GET \/server /);
    assert.doesNotMatch(server.output(), /GET \/stages/);
  });
}
