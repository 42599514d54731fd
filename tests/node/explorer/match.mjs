// The Match view.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { Explorer, MARKUP, assertQuiet, marked, overflows } from "../../support/explorer.mjs";
import { captures } from "../../support/hopstage.mjs";

export function testMatch(shared) {
  it("shows what a pattern matches and what its fix changes, as they are typed", async () => {
    const explorer = await Explorer.open(shared.tab, `${shared.server.url}/#match`);
    const { page, errors } = explorer;
    const texts = (selector) => page.locator(`#matches ${selector}`).allTextContents();
    const fill = async (label, text) => {
      await page.getByLabel(label, { exact: true }).fill(text);
      await explorer.settled();
    };
    const check = async (label) => {
      await page.getByLabel(label).check();
      await explorer.settled();
    };
    await explorer.type('"é😀";\r\nlog(n  +  1);\nlog(next() + 1);\nlog(n + 2);\n');
    await fill("Pattern", "log($A + 1);");
    assert.deepEqual(await texts("header"), ["2 matches"]);
    assert.equal(await marked(page, "site"), "log(n  +  1);log(next() + 1);");
    await page.getByRole("button", { name: "3:1" }).click();
    assert.equal(await marked(page, "token"), "log(next() + 1);");

    await fill("Fix", "log($A + $A % 2);");
    assert.deepEqual(await texts(".added"), ["log(n + n % 2);"]);
    assert.match(String(await texts(".badge")), /^fixed,unsafe: /);
    await check("Apply unsafe fixes too");
    await explorer.reload();
    assert.deepEqual(await texts(".added"), ["log(n + n % 2);", "log(next() + next() % 2);"]);
    await check("Remove the matches");
    assert.deepEqual([(await texts(".removed")).length, await texts(".added")], [2, []]);
    await page.getByLabel("Remove the matches").uncheck();
    await fill("Fix", `log(${JSON.stringify(MARKUP)}, $A);`);
    await page.setViewportSize({ width: 360, height: 700 });
    assert.ok((await texts(".added"))[0].includes("<img id=planted"));
    assert.deepEqual([await page.locator("#planted").count(), await overflows(page)], [0, false]);
    await explorer.view("Try");
    assert.equal(await marked(page, "site"), "");
    await explorer.view("Match");
    assert.notEqual(await marked(page, "site"), "");
    assertQuiet(errors);

    await fill("Pattern", "log($A +");
    assert.match(await page.textContent("#match-notice"), /^pattern:1:\d+ bad-pattern/);
    assert.deepEqual([await page.isVisible("#matches"), await marked(page, "site")], [false, ""]);

    await fill("Pattern", "$A * $B");
    await fill("Fix", "");
    await explorer.choose(
      "f.request",
      readFileSync(join(captures, "3.7/graph-symbol/factorial.request")),
    );
    await page.setViewportSize({ width: 1000, height: 640 });
    assert.deepEqual(await texts(".messages span"), ["n * factorial(n - 1)"]);
    assertQuiet(errors, [400]);
  });
}
