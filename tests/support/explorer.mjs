// Drives the explorer as a person would, for its tests and its benchmark.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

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
    await this.startTyping(text);
    await this.settled();
  }

  /** Replaces the source, and does not wait for the result. */
  async startTyping(text) {
    await this.page.focus("#source textarea");
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  /** Reloads the page once its drafts are saved, which is when it no longer asks whether to. */
  async reload() {
    await this.saved();
    await this.page.reload();
    await this.settled();
  }

  saved() {
    return until(this.page, () => dispatchEvent(new Event("beforeunload", { cancelable: true })));
  }

  /** The names in the list of programs, the open one first. */
  async programs() {
    const labels = await this.page.locator("#program option").allTextContents();
    return labels.map((label) => label.replace(/ (at )?[\d/, ]*\d:\d\d.*$/, ""));
  }

  async switchTo(name) {
    await this.page.selectOption("#program", { index: (await this.programs()).lastIndexOf(name) });
    await this.settled();
  }

  pipeline() {
    return this.page.$$eval("#steps select", (steps) => steps.map(({ value }) => value).join("+"));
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
      "#source .CodeMirror",
      ({ CodeMirror: editor }, wanted) => {
        const index = editor.getValue().indexOf(wanted);
        editor.focus();
        editor.setSelection(editor.posFromIndex(index), editor.posFromIndex(index + 1));
      },
      text,
    );
    await this.page.keyboard.press("ArrowLeft");
  }

  /** Selects the node at a text, and follows it as Enter does. Gives the row that it leads to. */
  async follow(text) {
    await this.caretAt(text);
    await this.page.press("#graph-tree", "Enter");
    return selectedRow(this.page);
  }

  source() {
    return textOf(this.page, "#source");
  }

  result() {
    return textOf(this.page, "#result");
  }
}

/** Waits until a function is true in the page. Playwright's own way needs `eval`, which the page forbids. */
export async function until(page, test, argument) {
  const deadline = Date.now() + 60_000;
  while (!(await page.evaluate(test, argument))) {
    assert.ok(Date.now() < deadline, `never true: ${test}, of ${argument}`);
    await sleep(25);
  }
}

/** All the text of a code view, in sight or not. */
export function textOf(page, host) {
  return page.$eval(`${host} .CodeMirror`, (frame) => frame.CodeMirror.getValue());
}

/** The file that a click saves. */
export async function saved(page, control) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return download;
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
