// Nothing that was typed is lost without asking.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { openPage } from "../../support/browser.mjs";
import { Explorer, assertQuiet } from "../../support/explorer.mjs";
import { captures, seededRandom } from "../../support/hopstage.mjs";

export function testDrafts(shared) {
  const open = () => Explorer.open(shared.tab, shared.server.url);

  /** Answers the next question of the browser's, and gives its kind. */
  function answer(page, how) {
    return page.waitForEvent("dialog").then((dialog) => dialog[how]().then(() => dialog.type()));
  }

  it("keeps an opened file with its pipeline and options, beside the draft with its own", async () => {
    const explorer = await open();
    const { page, errors } = explorer;
    await explorer.type("mine();\n");
    await explorer.choose("opened.js", "function kept() {}\n");
    await explorer.reload();
    assert.equal(await explorer.source(), "function kept() {}\n");

    await explorer.useStages("highlight");
    await page.getByRole("button", { name: "Options of highlight" }).click();
    await page.getByLabel(/^definition/).fill("kept");
    await explorer.useStages("stats");
    await explorer.useStages("highlight");
    await explorer.reload();
    assert.equal(await explorer.pipeline(), "highlight");
    await page.getByRole("button", { name: "Options of highlight" }).click();
    assert.equal(await page.getByLabel(/^definition/).inputValue(), "kept");

    await explorer.switchTo("example.js · edited");
    assert.deepEqual(
      [await explorer.source(), await explorer.pipeline()],
      ["mine();\n", "js2http+stats"],
    );
    assertQuiet(errors);
  });

  it("keeps the draft when a file or a request is edited, until it is discarded", async () => {
    const explorer = await open();
    const { page, errors } = explorer;
    const pressKey = async () => {
      await page.press("#source textarea", ";");
      await explorer.settled();
    };
    // The file is opened before the typing has paused.
    await explorer.startTyping("mine();\n");
    await explorer.choose("looked-at.js", "a();");
    await explorer.choose("opened.js", "b();");
    await pressKey();
    await explorer.choose(
      "sent.request",
      readFileSync(join(captures, "3.7/graph-syntax/factorial.request")),
    );
    await pressKey();
    await explorer.reload();
    assert.deepEqual(await explorer.programs(), [
      "sent.js · edited",
      "opened.js · edited",
      "example.js · edited",
      "sent.request",
    ]);
    assert.match(await explorer.source(), /^;var limits/);
    await explorer.switchTo("example.js · edited");
    assert.equal(await explorer.source(), "mine();\n");
    await explorer.switchTo("opened.js · edited");
    await page.press("#source textarea", "ControlOrMeta+z");
    assert.equal(await explorer.source(), ";b();");

    await Promise.all([answer(page, "dismiss"), page.click("#discard")]);
    assert.equal((await explorer.programs())[0], "opened.js · edited");
    await Promise.all([answer(page, "accept"), page.click("#discard")]);
    await explorer.type("after();");
    await explorer.reload();
    assert.deepEqual(await explorer.programs(), [
      "sent.js · edited",
      "example.js · edited",
      "sent.request",
    ]);
    assertQuiet(errors);
  });

  it("keeps the edits to a draft of 6 MB", async () => {
    const explorer = await Explorer.open(shared.tab, `${shared.server.url}/#runs`);
    const { page } = explorer;
    await explorer.useStages("identity");
    const text = `/*\n${`${"long ".repeat(60)}\n`.repeat(20_000)}*/\n`;
    await explorer.choose("large.js", text);
    await page.press("#source textarea", ";");
    await explorer.reload();
    assert.ok(text.length > 6e6 && (await explorer.source()) === `;${text}`);
  });

  it("keeps both versions of a draft that two tabs edit", async (t) => {
    const context = await shared.browser.newContext();
    t.after(() => context.close());
    context.setDefaultTimeout(60_000);
    const openTab = async () => Explorer.open({ page: await context.newPage() }, shared.server.url);
    const [one, other] = [await openTab(), await openTab()];
    await one.type("one();");
    await one.saved();
    await other.type("other();");
    await other.reload();
    assert.equal(await other.source(), "other();");
    await other.switchTo("example.js · edited");
    assert.equal(await other.source(), "one();");
  });

  it("says when the browser cannot keep a draft, and asks before the page goes", async (t) => {
    const tab = await openPage(shared.browser);
    const { page } = tab;
    t.after(() => page.close());
    const session = await page.context().newCDPSession(page);
    await session.send("Storage.overrideQuotaForOrigin", {
      origin: shared.server.url,
      quotaSize: 100_000,
    });
    const explorer = await Explorer.open(tab, `${shared.server.url}/#runs`);
    const random = seededRandom(3);
    const text = Array.from(
      { length: 20_000 },
      () => `//${random(2 ** 30)}${random(2 ** 30)}\n`,
    ).join("");
    await explorer.choose("large.js", text);
    await page.click("#source");
    await page.keyboard.type("precious");
    await explorer.settled();
    await page.waitForSelector("#unsaved >> text=cannot keep large.js");
    const [kind] = await Promise.all([
      answer(page, "dismiss"),
      page.evaluate(() => location.reload()),
    ]);
    assert.equal(kind, "beforeunload");
    assert.ok((await explorer.source()).includes("precious"));

    await session.send("Storage.overrideQuotaForOrigin", { origin: shared.server.url });
    await explorer.type("short();");
    await page.waitForSelector("#unsaved", { state: "hidden" });
  });
}
