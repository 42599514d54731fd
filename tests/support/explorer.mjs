// Drives the explorer as a person would, for its tests and its benchmark.
import assert from "node:assert/strict";

export class Explorer {
  /** `tab` is what `openPage` gives. */
  static async open(tab, url) {
    const explorer = Object.assign(new Explorer(), tab);
    await explorer.page.goto(url);
    await explorer.settled();
    return explorer;
  }

  /** Waits until the open view shows the current program. */
  settled() {
    return this.page.waitForSelector('#views[aria-busy="false"]');
  }

  /** Waits until the source has the colours of `highlight`. */
  coloured() {
    return this.page.waitForSelector("#source :is(.keyword, .comment)", { state: "attached" });
  }

  async view(name) {
    await this.page.getByRole("tab", { name, exact: true }).click();
    await this.settled();
  }

  async type(text) {
    await this.page.fill("#source textarea", text);
    await this.settled();
  }

  async choose(name, content) {
    const file = { name, mimeType: "application/octet-stream", buffer: Buffer.from(content) };
    await this.page.setInputFiles("#file-picker", file);
    await this.settled();
  }

  /** Replaces the pipeline, which must be at least as long as the new one. */
  async useStages(...names) {
    const removers = this.page.getByRole("button", { name: /^Remove/ });
    while ((await removers.count()) > names.length) await removers.last().click();
    for (const [index, name] of names.entries()) {
      await this.page.getByLabel(`Stage ${index + 1}`).selectOption(name);
    }
    await this.settled();
  }

  /** Puts the caret before the first such text in the source, with an arrow key. */
  async caretAt(text) {
    await this.page.$eval(
      "#source textarea",
      (area, wanted) => {
        area.focus();
        area.setSelectionRange(area.value.indexOf(wanted), area.value.indexOf(wanted) + 1);
      },
      text,
    );
    await this.page.keyboard.press("ArrowLeft");
  }

  result() {
    return this.page.inputValue("#result textarea");
  }
}

/** The source text in sight that has a kind of mark. */
export async function marked(page, kind) {
  return (await page.locator(`#source .mark-${kind}`).allTextContents()).join("");
}

/** The parts of a tree's selected row, with spaces between them. */
export function selectedRow(page) {
  return page.$eval('[role="treeitem"][aria-selected="true"]', (row) =>
    [...row.children]
      .map((part) => part.textContent)
      .join(" ")
      .trim(),
  );
}

/** Chromium itself logs every response with an error status; nothing else may be logged. */
export function assertQuiet(errors, expectedStatuses = []) {
  const statusOf = (error) =>
    Number(/^Failed to load resource: .* status of (\d+)/.exec(error)?.[1]);
  assert.deepEqual(
    errors.filter((error) => !expectedStatuses.includes(statusOf(error))),
    [],
  );
}

/** Whether the page needs scrolling sideways. */
export function overflows(page) {
  return page.evaluate(
    () => document.documentElement.scrollWidth > document.documentElement.clientWidth,
  );
}

/** If a page ever parsed this, it would have an element with the id `planted`. */
export const MARKUP = `"'><img id=planted src=x onerror=alert(1)><script>alert(2)</script>&amp;`;
