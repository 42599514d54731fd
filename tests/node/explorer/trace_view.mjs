// `hopstage trace view`.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { it } from "node:test";
import { MARKUP, assertQuiet, marked, overflows, selectedRow } from "../../support/explorer.mjs";
import { binary, hopstage, programs, run, scratchFolder } from "../../support/hopstage.mjs";

/** Traces a program under Node, and serves its trace until the test ends. */
async function viewTrace(t, name, program) {
  const file = join(scratchFolder(), "run.hat");
  const input = run("trace", "-", { input: program, args: ["--file", name] });
  spawnSync(process.execPath, ["-"], { input, env: { ...process.env, HOPSTAGE_TRACE: file } });
  const child = spawn(binary, ["trace", "view", file], { stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  t.after(() => (child.kill("SIGINT"), closed));
  const [line] = await Promise.race([once(child.stdout, "data"), closed]);
  return /http:\/\/127\.0\.0\.1:\d+/.exec(line)[0];
}

/** Whether an equation of buggy-sort.js is what a correct program would give. */
function isRight(equation) {
  const [, name, given, result] = /^(\w+)\((.*)\) = (.*)$/.exec(equation);
  const items = JSON.parse(`[${given}]`).flat();
  const expected = name === "last" ? items.at(-1) : items.sort((a, b) => a - b);
  return JSON.stringify(JSON.parse(result)) === JSON.stringify(expected);
}

export function testTraceView(shared) {
  async function open(url) {
    const { page, errors } = shared.tab;
    const asked = () => page.waitForSelector('#detect[aria-busy="false"]');
    await page.goto(url);
    await asked();
    return { page, errors, asked };
  }

  it("observes a trace, and finds the fault in buggy-sort.js by right and wrong", async (t) => {
    const url = await viewTrace(t, "buggy-sort.js", readFileSync(join(programs, "buggy-sort.js")));
    const { page, errors, asked } = await open(url);
    assert.equal(await page.locator("#source .function").first().textContent(), "insert");

    await page.getByRole("button", { name: "Functions" }).click();
    await page.locator("#found").getByRole("button", { name: /^last/ }).click();
    await page.getByRole("button", { name: "last([false]) = false" }).click();
    await page.getByRole("treeitem", { name: "last([false]) = false", selected: true }).waitFor();
    await page.waitForSelector("#call-details >> text=last call");
    assert.match(await marked(page, "extent"), /^function last\(items\).*\}$/);
    assert.equal(await marked(page, "site"), "last");
    await page.fill("#query", "insert(1, _) = [_, _]");
    await page
      .locator("#found")
      .getByRole("button", { name: "insert(1, [2, 3, 4]) = [1, 2]" })
      .waitFor();

    const question = () => page.textContent("#finding .equation");
    const first = await question();
    await page.focus("#call-tree");
    await page.keyboard.press("s");
    await asked();
    assert.notEqual(await question(), first);
    await page.keyboard.press("u");
    await asked();
    assert.equal(await question(), first);

    for (let round = 0; round < 10 && (await page.isVisible("#right")); round++) {
      assert.equal(await selectedRow(page), await question());
      await page.click(isRight(await question()) ? "#right" : "#wrong");
      await asked();
    }
    assert.equal(await page.textContent("#finding h3"), "The fault is in insert");
    assert.match(await selectedRow(page), /^wrong insert\(/);
    assert.match(await marked(page, "extent"), /^function insert/);
    assertQuiet(errors);

    await page.fill("#query", "insret");
    assert.match(await page.textContent("#found .problem"), /unknown-function.*insert/s);
    assertQuiet(errors, [404]);
  });

  it("reaches calls deep down and among many, and keeps markup as text", async (t) => {
    const name = `${MARKUP}.js`;
    const program = [
      `function wide(n) { return n === 450 ? ${JSON.stringify(MARKUP)} : n; }`,
      "function deep(n) { return n === 0 ? 0 : deep(n - 1); }",
      "for (var n = 0; n < 700; n++) wide(n);",
      "class Box { size() { return this.width; } }",
      "Object.assign(new Box(), { width: 100, height: 200, depth: 300 }).size();",
      "deep(300);",
    ];
    const url = await viewTrace(t, name, program.join("\n"));
    const { page, errors } = await open(url);
    await page.setViewportSize({ width: 360, height: 800 });
    const reveal = async (query) => {
      await page.fill("#query", query);
      await page.locator("#found").getByRole("button", { name: query }).click();
      await page.getByRole("treeitem", { name: query, selected: true }).waitFor();
    };
    const followGap = async (key, label, expected) => {
      await page.focus("#call-tree");
      for (const name of key) await page.keyboard.press(name);
      assert.match(await selectedRow(page), label);
      await page.keyboard.press("Enter");
      await page.getByRole("treeitem", { name: expected, selected: true }).waitFor();
    };
    await reveal("deep(0)");
    await followGap(["Home"], /^↑ 254 callers above$/, "deep(48) = 0");
    await reveal("wide(450)");
    await page.waitForSelector("#call-details >> text=onerror");
    assert.equal(await page.textContent("#module-name"), name);
    assert.equal(await page.locator("#planted").count(), 0);
    assert.equal(await overflows(page), false);
    await followGap(["End"], /^… \d+ later calls$/, "wide(600) = 600");
    await page.keyboard.press("End");
    await page.getByRole("treeitem", { name: "Box {…}.size() = 100" }).waitFor();
    await followGap(["Home", "ArrowDown"], /^… 400 earlier calls$/, "200 earlier calls");
    assertQuiet(errors);

    const code = async (path, options) =>
      (
        await (
          await fetch(url + path, { ...options, headers: { Accept: "application/json" } })
        ).json()
      ).code;
    assert.equal(await code("/calls?parent=-1"), "bad-query");
    assert.equal(await code("/path?call=99999"), "no-such-call");
    assert.equal(await code("/source?module=1"), "no-such-module");
    for (const body of ["", "[[1]]", '[[2, "maybe"]]', "[".repeat(100_000)]) {
      assert.equal(await code("/detect", { method: "POST", body }), "bad-answers");
    }
    const [foreign] = await once(
      get(`${url}/summary`, { headers: { Host: "elsewhere.example" } }),
      "response",
    );
    assert.equal(foreign.resume().statusCode, 403);

    const notATrace = hopstage(["trace", "view", join(programs, "buggy-sort.js")]);
    assert.deepEqual([notATrace.status, notATrace.stdout], [1, ""]);
    assert.match(notATrace.stderr, /not a .*trace/);
  });
}
