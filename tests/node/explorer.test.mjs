// The pages, in one Chromium, against the real server.
import { after, afterEach, before, describe } from "node:test";
import { launchBrowser, openPage } from "../support/browser.mjs";
import { serve } from "../support/hopstage.mjs";
import { testAccess } from "./explorer/access.mjs";
import { testDrafts } from "./explorer/drafts.mjs";
import { testLinks } from "./explorer/links.mjs";
import { testMatch } from "./explorer/match.mjs";
import { testStaleness } from "./explorer/staleness.mjs";
import { testTraceView } from "./explorer/trace_view.mjs";
import { testTree } from "./explorer/tree.mjs";
import { testViews } from "./explorer/views.mjs";

describe("the explorer", () => {
  const shared = {};
  before(async () => {
    shared.server = await serve(["--max-runs", "8"]);
    shared.browser = await launchBrowser();
    shared.tab = await openPage(shared.browser);
  });
  after(() => Promise.all([shared.browser?.close(), shared.server?.stop()]));

  // Starting a tab costs more than most of the tests, so they share one. It waits on a page that
  // makes no requests.
  afterEach(async () => {
    const { page, errors } = shared.tab;
    await page.unrouteAll({ behavior: "ignoreErrors" });
    page.removeAllListeners("dialog");
    await page.goto(`${shared.server.url}/page/shared/icon.svg`);
    await page.evaluate(
      () => new Promise((resolve) => (indexedDB.deleteDatabase("hopstage").onsuccess = resolve)),
    );
    await page.setViewportSize({ width: 1000, height: 640 });
    errors.length = 0;
  });

  testViews(shared);
  testTree(shared);
  testLinks(shared);
  testMatch(shared);
  testDrafts(shared);
  testStaleness(shared);
  testAccess(shared);
  testTraceView(shared);
});
