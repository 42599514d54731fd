// Starts headless Chromium for the tests of the pages.

import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const PROGRAM_NAMES = ["chromium", "chromium-browser", "google-chrome"];

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = PROGRAM_NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = process.env.CHROMIUM ?? candidates.find(isExecutable);
  if (!path) throw new Error("Chromium is not on PATH: install it, or set CHROMIUM to its path");
  return path;
}

/** A Playwright browser, which the caller closes. */
export function launchBrowser() {
  return chromium.launch({
    executablePath: findChromium(),
    // Playwright would ask for the old headless mode, which current Chromium no longer has.
    headless: false,
    args: [
      "--headless",
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
    timeout: 180_000,
  });
}

/**
 * A new page, and the list into which its uncaught errors and console errors go.
 * `options` are Playwright's, such as `colorScheme`, `viewport` and `javaScriptEnabled`.
 */
export async function openPage(browser, options = {}) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(60_000);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => {
    // Chromium asks for this by itself, some time after it has shown anything but our pages.
    const isBrowsersOwn = message.location().url.endsWith("/favicon.ico");
    if (message.type() === "error" && !isBrowsersOwn) errors.push(message.text());
  });
  return { page, errors };
}
