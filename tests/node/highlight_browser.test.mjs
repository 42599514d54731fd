import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launchBrowser, openPage } from "../support/browser.mjs";
import { hopstage, root, run, scratchFolder, serve } from "../support/hopstage.mjs";

const sample = join(root, "tests/fixtures/highlight/site");
const account = join(sample, "lib/account.mjs");
const folder = scratchFolder();
const urlOf = (name) => pathToFileURL(join(folder, name)).href;
const DEPOSIT_USE = 'main a[href="#Account.deposit"]:not([id])';

let browser;
before(async () => {
  assert.equal(hopstage(["site", sample, "-o", folder]).status, 0);
  writeFileSync(join(folder, "single.html"), run("highlight", account, { emit: "html" }));
  browser = await launchBrowser();
});
after(() => browser.close());

/** Runs `use` on a new page, which must log no error. */
async function withPage(url, use, options) {
  const { page, errors } = await openPage(browser, options);
  await page.goto(url);
  await use(page);
  assert.deepEqual(errors, []);
  await page.close();
}

const targetLine = (frame) => frame.locator("main .line:has(:target)").textContent();

test("links, line links and the outline work without JavaScript", () =>
  withPage(urlOf("single.html"), async (page) => {
    await page.click(DEPOSIT_USE);
    assert.equal(await targetLine(page), "  deposit(cents) {\n");
    await page.click('nav >> text="#cents"');
    assert.equal(await targetLine(page), "  #cents = 0;\n");
    await page.click('[data-line="4"]');
    assert.equal(await page.textContent(":target"), "let opened = 0;\n");
  }, { javaScriptEnabled: false }));

test("hovering marks a name's occurrences and shows its definition", () =>
  withPage(urlOf("single.html"), async (page) => {
    await page.hover(DEPOSIT_USE);
    assert.deepEqual(await page.locator(".occurrence").allTextContents(), ["deposit", "deposit"]);
    assert.match(await page.innerText(".card"), /Account\.deposit · method · line 16[^]*Adds money[^]*deposit\(cents\)/);
    // Of the two parameters named `owner`, and the property, only one is marked.
    await page.hover('a[id="open.owner"]');
    assert.equal(await page.locator(".occurrence").count(), 2);
    await page.hover("h1");
    assert.deepEqual([await page.locator(".occurrence").count(), await page.isVisible(".card")], [0, false]);
  }));

test("a long page scrolls to a definition that it has yet to lay out", () => {
  const source = `far();${"\n".repeat(999)}// Leads far.\nfunction far() {}${"\n".repeat(500)}`;
  writeFileSync(join(folder, "long.js"), source);
  writeFileSync(join(folder, "long.html"), run("highlight", join(folder, "long.js"), { emit: "html" }));
  return withPage(urlOf("long.html"), async (page) => {
    assert.equal(await page.textContent("main code"), source);
    await page.hover("#L1 .function");
    assert.match(await page.innerText(".card"), /line 1001[^]*Leads far/);
    await page.click("#L1 .function");
    const { y } = await page.locator("#far").boundingBox();
    assert.ok(y > 50 && y < page.viewportSize().height, `it is at ${y}`);
  });
});

test("the theme follows the system, and the button switches it", async () => {
  const isDark = (page) => page.evaluate(`Number(/\\d+/.exec(getComputedStyle(document.body).backgroundColor)) < 128`);
  await withPage(urlOf("single.html"), async (page) => {
    assert.equal(await isDark(page), true);
    await page.click("header button");
    assert.equal(await isDark(page), false);
  }, { colorScheme: "dark" });
});

test("in a site, hovering and links reach other modules", () =>
  withPage(urlOf("index.html"), async (page) => {
    await page.click("text=main.mjs");
    await page.waitForLoadState();
    await page.hover("#L6 >> text=yearly");
    assert.match(await page.innerText(".card"), /compound · function · in lib\/rates\.mjs[^]*function compound\(cents, rate\)/);
    await page.click("#L6 >> text=yearly");
    await page.waitForURL(`${urlOf("lib/rates.mjs.html")}#compound`);
    assert.equal(await targetLine(page), "function compound(cents, rate) {\n");
  }));

test("search finds a name in the site, and in a single page", async () => {
  for (const [name, found] of [["legacy/app.js.html", "lib/account.mjs.html"], ["single.html", "single.html"]]) {
    await withPage(urlOf(name), async (page) => {
      await page.keyboard.type("/DEPO");
      assert.match(await page.innerText(".results li"), /Account\.deposit\s+method/);
      await page.keyboard.press("Enter");
      await page.waitForURL(`${urlOf(found)}#Account.deposit`);
    });
  }
});

test("links stay within a sandboxed frame made from a string", () =>
  withPage("about:blank", async (page) => {
    await page.setContent('<iframe sandbox="allow-scripts" width="1000" height="600"></iframe>');
    await page.$eval("iframe", (frame, html) => (frame.srcdoc = html), run("highlight", account, { emit: "html" }));
    const frame = page.frameLocator("iframe");
    await frame.locator("header input").waitFor();
    await frame.locator(DEPOSIT_USE).click();
    assert.equal(await targetLine(frame), "  deposit(cents) {\n");
  }));

test("from the server, awkward text and file names stay text", async (context) => {
  const server = await serve();
  context.after(() => server.stop());
  const file = '</script></title><script>alert("{{body}}")</script>é.js';
  const source = '\uFEFF// </script><!-- é\r\n\tvar 𠮷 = "</script>&amp;😀", t = `\r</pre>\u2028`;\r\n/* a\n\n*/ 𠮷 < t';
  const reply = await fetch(`${server.url}/hop/highlight?emit=html&file=${encodeURIComponent(file)}`, { method: "POST", body: source });
  const response = { headers: Object.fromEntries(reply.headers), body: Buffer.from(await reply.arrayBuffer()) };
  await withPage("about:blank", async (page) => {
    // A browser cannot POST this body by navigating, so it gets the reply, headers and all.
    await page.route("**/*", (route) => route.fulfill(response));
    await page.goto(`${server.url}/report`);
    assert.deepEqual([await page.textContent("main code"), await page.title()], [source, file]);
    assert.equal(await page.locator("script").count(), 1);
    await page.hover('a[href="#𠮷"]:not([id]):not(nav a)');
    assert.equal(await page.locator(".occurrence").count(), 2);
  });
});
