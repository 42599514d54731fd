import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launchBrowser, openPage } from "../support/browser.mjs";
import { folderWith, hopstage, root, run, scratchFolder, serve } from "../support/hopstage.mjs";

const sample = join(root, "tests/fixtures/highlight/site");
const account = join(sample, "lib/account.mjs");
const folder = scratchFolder();
const urlOf = (name) => pathToFileURL(join(folder, name)).href;
const DEPOSIT_USE = '#L23 a[href="#Account.deposit"]:not([id])';

const PHONE = { viewport: { width: 390, height: 700 }, isMobile: true, hasTouch: true };
const WIDTHS = { "1280 px": {}, "390 px": PHONE };
const LONG_NAME = "rules/deeply/nested/no-mixed-spaces-and-tabs-in-any-file-whatsoever.js";
const WIDE_NAME = `wide${"AndWider".repeat(12)}`;
const packageFolder = folderWith({
  "_Map.js": "var Map = 1;\nmodule.exports = Map;\n",
  "map.js": "function map() {}\nmodule.exports = map;\n",
  "parse.js": "module.exports = function () {};\n",
  "many.js": Array.from({ length: 120 }, (_, n) => `function many${n}() {}\n`).join(""),
  "methods.mjs": "export default { first() {} };\nObject.freeze({ second() {} });\nfunction X() {}\nObject.assign(X.prototype, { third() {} });\njQuery.extend({ fourth: function () {} });\n",
  "long.js": `${"// A line.\n".repeat(700)}function ${WIDE_NAME}() {} /*${" wide".repeat(60)} */ require("./map")();${"\n".repeat(700)}`,
  [LONG_NAME]: `const map = require("../../../map");\nfunction ${WIDE_NAME}(unused) { return map(/a/, "b", 1, Math.PI, some); }\n${WIDE_NAME}() || ${WIDE_NAME}.never;\n`,
  "docs/guide.md": `# map\n\n![dot](dot.png) [bad](javascript:alert(1)) [self](#map-1) <img src=x onerror="alert(1)">\n\n<script>alert(1)</script>\n\n## "><b>bold\n\n| ${WIDE_NAME} |\n| - |\n\n\`\`\`js\nconst map = require("../map"), ${WIDE_NAME} = 1;\n\`\`\`\n\n\`\`\`"><script>\n</code><script>alert(1)</script>\n\`\`\`\n`,
  "docs/dot.png": readFileSync(join(root, "docs/highlight.png")),
  "my.css": "body { color: rgb(1, 2, 3); }",
});
const inPackage = (url) => urlOf("package/") + url;

let browser;
before(async () => {
  const cwd = packageFolder;
  assert.equal(hopstage(["site", ".", "-o", join(folder, "package")], { cwd }).status, 0);
  const covered = folderWith({ [LONG_NAME]: `function ${WIDE_NAME}(a) {\n  if (a) return "a"; // Partly.\n  throw new Error(a, 1); // Never.\n}\n${WIDE_NAME}(1);\n` });
  spawnSync("node", { cwd: covered, input: run("cover", LONG_NAME, { cwd: covered }) });
  assert.equal(hopstage(["cover", "report", "--format", "html", "-o", join(folder, "coverage")], { cwd: covered }).status, 0);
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
    assert.deepEqual(await page.locator(".occurrence").allTextContents(), ["deposit", "deposit", "deposit"]);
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
    await page.click("text=Theme");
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
    await page.click('main a[href="#𠮷"]:not([id])');
    await page.click('[id="𠮷"]');
    assert.match(await page.innerText(".results"), /𠮷 is used on 1 line/);
  });
});

test("among its dependencies, the definition that was asked for stands out", () => {
  const input = "const two = 2;\nconst other = 0;\nconst twice = (n) =>\n  n * two;\n";
  writeFileSync(join(folder, "excerpt.html"), run("highlight;definition=twice;dependencies=true", "-", { input, emit: "html" }));
  return withPage(urlOf("excerpt.html"), async (page) => {
    const marked = await page.evaluate(`[...document.querySelectorAll(".line")]
      .filter((line) => getComputedStyle(line).backgroundColor !== "rgba(0, 0, 0, 0)").map((line) => line.textContent)`);
    assert.deepEqual(marked, ["const twice = (n) =>\n", "  n * two;\n"]);
  });
});

const resultsOf = (page) => page.locator(".results:visible li > * > :first-child").allTextContents();

for (const [width, device] of Object.entries(WIDTHS)) {
  test(`at ${width}, search finds files and whole exports, and the query's own case first`, () =>
    withPage(inPackage("index.html"), async (page) => {
      for (const [query, first] of [["parse", "parse.js.html#exports"], ["no-mixed", `${LONG_NAME}.html`], ["deeply/nes", `${LONG_NAME}.html`], ["Map", "_Map.js.html#Map"]]) {
        await page.fill("header input", query);
        assert.equal(await page.getAttribute(".results a", "href"), inPackage(first));
      }
      for (const method of ["first", "second", "third", "fourth"]) {
        await page.fill("header input", method);
        assert.match(await page.getAttribute(".results a", "href"), new RegExp(`methods.mjs.html#.*${method}$`));
      }
      await page.fill("header input", "map");
      await page.keyboard.press("Enter");
      await page.waitForURL(inPackage("map.js.html#map"));
    }, device));

  test(`at ${width}, the results come again after Back and Escape, take more typing, and go past 50`, () =>
    withPage(inPackage("many.js.html"), async (page) => {
      await page.keyboard.type("/many");
      assert.deepEqual([(await resultsOf(page)).length, await page.innerText(".results button")], [50, "71 more"]);
      await page.click(".results button");
      assert.deepEqual([(await resultsOf(page)).length, await page.innerText(".results button")], [100, "21 more"]);
      await page.keyboard.press("ArrowDown");
      await page.keyboard.type("119");
      assert.deepEqual(await resultsOf(page), ["many119"]);
      for (const key of ["ArrowDown", "Enter"]) {
        await page.keyboard.press("Escape");
        assert.deepEqual(await resultsOf(page), []);
        await page.keyboard.press(key);
        assert.deepEqual(await resultsOf(page), ["many119"]);
      }
      for (const [query, target] of [["many7", "many.js.html#many7"], ["map", "map.js.html#map"]]) {
        await page.fill("header input", query);
        for (let round = 0; round < 2; round++) {
          if (round) await page.keyboard.press("ArrowDown");
          await page.keyboard.press("Enter");
          await page.waitForURL(inPackage(target));
          await page.goBack();
          await page.waitForSelector("header input:focus");
          assert.equal((await resultsOf(page))[0], query);
        }
      }
    }, device));

  test(`at ${width}, a definition lists its uses in all files`, () =>
    withPage(inPackage("map.js.html"), async (page) => {
      await page.click("#map");
      await page.waitForSelector(".results a");
      const places = await page.locator(".results a small").allTextContents();
      for (const place of ["line 2", "docs/guide.md:13", `${LONG_NAME}:2`]) assert.ok(places.includes(place), `${place} in ${places}`);
      await page.click('.results a:has-text("Math.PI")');
      await page.waitForURL(inPackage(`${LONG_NAME}.html#L2`));
    }, device));

  test(`at ${width}, following a link opens no card, and the definition is in sight`, () =>
    withPage(inPackage(`${LONG_NAME}.html`), async (page) => {
      for (const [link, target] of [["#L3 a.function", `${LONG_NAME}.html#${WIDE_NAME}`], ['#L1 a:text-is("map")', "map.js.html#map"]]) {
        await page.click(link);
        await page.waitForURL(inPackage(target));
        await page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
        assert.equal(await page.isVisible(".card"), false);
        assert.ok(await page.evaluate(`{ const name = document.querySelector(":target"), [box] = name.getClientRects();
          document.elementFromPoint(box.x + 2, box.y + 5) === name }`));
      }
      await page.keyboard.press("Tab");
      await page.keyboard.press("Shift+Tab");
      assert.equal(await page.isVisible(".card"), true);
    }, device));
}

const EVERY_KIND = ["package/index.html", `package/${LONG_NAME}.html`, "package/long.js.html", "package/docs/guide.md.html", "coverage/index.html", `coverage/${LONG_NAME}.html`];

test("at 390 px, no page is wider than the window, and no text is cut", () =>
  withPage("about:blank", async (page) => {
    for (const name of EVERY_KIND) {
      await page.goto(urlOf(name));
      await page.fill("header input", "wider");
      const cut = await page.$$eval("html, header, header *, main, pre", (all) =>
        all.filter((one) => one.scrollWidth > one.clientWidth + 1 || one.getBoundingClientRect().right > 391).map((one) => one.outerHTML.slice(0, 60)));
      assert.deepEqual(cut, [], name);
      assert.ok(await page.isVisible("header .summary"), name);
    }
  }, PHONE));

test("at 390 px, a button opens the outline, with or without JavaScript", async () => {
  for (const javaScriptEnabled of [true, false]) {
    await withPage(urlOf("single.html"), async (page) => {
      assert.equal(await page.isVisible("nav"), false);
      await page.tap("button:text('Outline')");
      await page.tap("nav >> text=deposit");
      assert.equal(await targetLine(page), "  deposit(cents) {\n");
      assert.equal(await page.isVisible("nav"), !javaScriptEnabled);
    }, { ...PHONE, javaScriptEnabled });
  }
});

test("the window scrolls a long line of a long file, and Back keeps the position", () =>
  withPage(inPackage("long.js.html#L701"), async (page) => {
    await page.locator("#L701 a.string").scrollIntoViewIfNeeded();
    const [left, top] = await page.evaluate("[scrollX, scrollY]");
    assert.ok(left > 1000 && top > 10_000, `at ${left}, ${top}`);
    assert.equal((await page.locator("header").boundingBox()).x, 0);
    await page.click("#L701 a.string");
    await page.waitForURL(inPackage("map.js.html*"));
    await page.goBack();
    await page.waitForFunction(`scrollX === ${left} && Math.abs(scrollY - ${top}) < 100`);
  }));

test("--css styles the pages of every folder", () =>
  withPage("about:blank", async (page) => {
    const sheet = readFileSync(join(packageFolder, "my.css"));
    for (const [css, files] of [["my.css", {}], ["style/own.css?v=2", { "style/own.css": sheet }], [pathToFileURL(join(packageFolder, "my.css")).href, {}]]) {
      const out = folderWith(files);
      assert.equal(hopstage(["site", LONG_NAME, "-o", out, "--css", css], { cwd: packageFolder }).stderr, "");
      for (const name of ["index.html", `${LONG_NAME}.html`]) {
        await page.goto(pathToFileURL(join(out, name)).href);
        assert.equal(await page.evaluate("getComputedStyle(document.body).color"), "rgb(1, 2, 3)", `${css} on ${name}`);
      }
    }
    assert.match(hopstage(["site", sample, "-o", scratchFolder(), "--css", "typo.css"]).stderr, /typo\.css, which is not there/);
  }));

// By WCAG's formula: each text, and each colour of code on each background that it can get.
const FAINT_TEXTS = `{
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((part) => part / 255)
    .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4))
    .reduce((sum, part, index) => sum + part * [0.2126, 0.7152, 0.0722][index], 0.05);
  const behind = (one) => { const colour = getComputedStyle(one).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(one.parentElement) : colour; };
  for (const background of ["paper", "panel", "occurrence", "target"]) {
    for (const ink of "ink faint keyword string number function class parameter constant property global".split(" ")) {
      document.body.insertAdjacentHTML("beforeend", \`<i style="color: var(--\${ink}); background: var(--\${background})">a</i>\`);
    }
  }
  [...document.body.querySelectorAll("*")].filter((one) => {
    const { color, opacity } = getComputedStyle(one);
    const ratio = light(color) / light(behind(one));
    return opacity !== "1" || (!one.matches("meter") && Math.max(ratio, 1 / ratio) < 4.5);
  }).map((one) => one.outerHTML.slice(0, 90));
}`;

for (const colorScheme of ["light", "dark"]) {
  test(`in the ${colorScheme} theme, all text has a contrast of 4.5, and all controls have names`, () =>
    withPage("about:blank", async (page) => {
      for (const name of EVERY_KIND.filter((other) => !other.includes("long.js"))) {
        await page.goto(urlOf(name));
        await page.fill("header input", "wide");
        await page.keyboard.press("ArrowDown");
        assert.deepEqual(await page.evaluate(FAINT_TEXTS), [], name);
        const unnamed = await page.$$eval("a, button, input, meter", (all) => all.filter((one) => !one.textContent && !one.ariaLabel).map((one) => one.outerHTML));
        assert.deepEqual(unnamed, [], name);
      }
      assert.equal(await page.getAttribute("#L3 > a", "aria-label"), "Line 3");
    }, { colorScheme }));
}

test("a document's page shows its pictures, and runs nothing that the document holds", () =>
  withPage(inPackage("docs/guide.md.html"), async (page) => {
    assert.ok(await page.$eval("article img", (image) => image.naturalWidth > 100));
    assert.deepEqual([await page.locator("script, [onerror], b").count(), await page.getAttribute("text=bad", "href")], [1, ""]);
    assert.equal(await page.textContent("article pre >> nth=1"), "</code><script>alert(1)</script>\n");
    await page.click("text=self");
    assert.equal(await page.textContent("h1:has(> :target)"), "map");
    await page.hover("#L13 >> text=map");
    assert.match(await page.innerText(".card"), /in map\.js[^]*function map/);
  }));
