// The Tree view, and the page's reading of positions.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { Explorer, assertQuiet, marked, selectedRow } from "../../support/explorer.mjs";
import { captures, root, seededRandom } from "../../support/hopstage.mjs";

export function testTree(shared) {
  async function open() {
    const explorer = await Explorer.open(shared.tab, `${shared.server.url}/#tree`);
    await explorer.useStages("identity");
    return explorer;
  }

  it("ties the tree to the source both ways, by keyboard, with references and sharing", async () => {
    const explorer = await open();
    const { page, errors } = explorer;
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
      return selectedRow(page);
    };
    const show = async (label) => {
      await page.selectOption("#tree-choice", { label });
      await explorer.settled();
    };
    const lines = [
      "\uFEFF// é😀",
      "let n = 1;",
      'function f(n) { return g("😀)", n * 2); }',
      "++n;",
    ];
    await explorer.choose("windows.js", lines.join("\r\n"));
    await explorer.coloured();

    await explorer.caretAt("* 2");
    assert.equal(await selectedRow(page), "args[1] J2SBinary *");
    assert.equal(await marked(page, "extent"), "n * 2");
    assert.equal(await press("Tab", "Tab", "ArrowLeft", "ArrowLeft"), "expr J2SCall");
    assert.equal(await marked(page, "extent"), 'g("😀)", n * 2)');
    assert.equal(await marked(page, "token"), "(");
    await press("ArrowLeft");
    assert.equal(await page.getByRole("treeitem", { name: /args\[1\]/ }).count(), 0);

    await explorer.caretAt("n * 2");
    assert.equal(await press("Tab", "Tab", "Enter"), "params[0] J2SDecl n");
    assert.match(await page.textContent("#node-details h3"), /at 3:12$/);

    await explorer.caretAt("++n");
    assert.equal(await marked(page, "extent"), "++n");
    const holders = page.getByRole("treeitem", { name: /shared/ });
    assert.equal(await holders.count(), 0);

    // hopc holds the `n` of `++n` twice.
    await show("hopc’s graph");
    await explorer.caretAt("++n");
    assert.equal(await marked(page, "token"), "++");
    assert.equal(await marked(page, "extent"), "++n");
    await page.focus("#graph-tree");
    await page.keyboard.press("End");
    assert.equal(await holders.count(), 2);
    await holders.last().locator(".follow").click();
    assert.match(await selectedRow(page), /^lhs J2SUnresolvedRef n shared #\d+ → declaration$/);
    assert.equal(await press("Enter"), "decls[0] J2SDeclInit n");
    assert.match(await page.textContent("#node-details h3"), /at 2:5$/);

    // After `symbol`, the graph itself says what a name means.
    await explorer.choose(
      "f.request",
      readFileSync(join(captures, "3.7/graph-symbol/factorial.request")),
    );
    await explorer.coloured();
    await explorer.caretAt("};");
    assert.equal(await selectedRow(page), "rhs J2SObjInit");
    await show("the program as written");
    await explorer.caretAt("};");
    assert.equal(await selectedRow(page), "val J2SObjInit");
    assert.equal(await marked(page, "extent"), "{ base: 1 }");
    await explorer.caretAt("limits.base");
    assert.equal(await selectedRow(page), "obj J2SRef limits → declaration");
    await page.locator("#node-details").getByRole("button", { name: "J2SDeclInit limits" }).click();
    assert.equal(await selectedRow(page), "decls[0] J2SDeclInit limits");

    await explorer.choose("pattern.js", "const { a = 1 } = o;");
    await explorer.coloured();
    await explorer.caretAt("= 1");
    assert.equal(await selectedRow(page), "items[0] J2SPatternItem");
    assert.equal(await marked(page, "extent"), "a = 1");

    await page.getByRole("tab", { name: "Tree" }).focus();
    await page.keyboard.press("ArrowRight");
    await page.waitForSelector("#effect .card");
    assertQuiet(errors);
  });

  it("draws only what is in sight of lodash, and of a chain 20,000 deep", async () => {
    const explorer = await open();
    const { page, errors } = explorer;
    const elements = () => page.evaluate(() => document.querySelectorAll("*").length);
    await explorer.choose(
      "lodash.js",
      readFileSync(join(root, "tests/node_modules/lodash/lodash.js")),
    );
    await explorer.coloured();
    await explorer.caretAt("function zipObjectDeep");
    assert.equal((await selectedRow(page)).replace(/^\S+ /, ""), "J2SDeclFun zipObjectDeep");
    assert.ok((await elements()) < 1500);

    await explorer.choose("chain.js", `var sum = first${" +\n1".repeat(20_000)};`);
    await explorer.caretAt("first");
    assert.equal(await selectedRow(page), "lhs J2SUnresolvedRef first");
    const box = await page
      .locator('[role="treeitem"][aria-selected="true"] .node-class')
      .boundingBox();
    const frame = await page.locator("#graph-tree").boundingBox();
    assert.ok(box.x > frame.x && box.x + box.width < frame.x + frame.width);
    assert.ok((await elements()) < 1500);
    assertQuiet(errors);
  });

  it("maps any bytes to an editor's indices", async () => {
    const { page } = await open();
    const random = seededRandom(8);
    const pieces = [
      "a",
      "\r",
      "\n",
      "\r\n",
      "é",
      "€",
      "😀",
      "\uFEFF",
      "\u2028",
      [0xed],
      [0xf0, 0x9f],
      [0x80],
      [0xe0],
      [0xff],
    ];
    const some = (items, most) =>
      Array.from({ length: random(most) }, () => items[random(items.length)]);
    const prefixes = Array.from({ length: 500 }, () =>
      some(pieces, 8).flatMap((piece) => [...Buffer.from(piece)]),
    );
    const misplaced = await page.evaluate(async (prefixes) => {
      const { SourceText } = await import("/page/shared/source_text.js");
      const area = document.createElement("textarea");
      return prefixes.filter((prefix) => {
        const bytes = Uint8Array.from([...prefix, "#".charCodeAt(0)]);
        area.value = new TextDecoder().decode(bytes);
        const source = new SourceText(bytes);
        return (
          source.text !== area.value || source.indexOf(prefix.length) !== area.value.indexOf("#")
        );
      });
    }, prefixes);
    assert.deepEqual(misplaced, []);
  });
}
