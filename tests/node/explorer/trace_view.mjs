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

function record(file, name, program) {
  const input = run("trace", "-", { input: program, args: ["--file", name] });
  spawnSync(process.execPath, ["-"], { input, env: { ...process.env, HOPSTAGE_TRACE: file } });
}

/** Traces a program under Node, and serves its trace until the test ends. */
async function viewTrace(t, name, program, file = join(scratchFolder(), "run.hat")) {
  record(file, name, program);
  const child = spawn(binary, ["trace", "view", file], { stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  t.after(() => (child.kill("SIGINT"), closed));
  const [line] = await Promise.race([once(child.stdout, "data"), closed]);
  return /http:\/\/127\.0\.0\.1:\d+\/\w+\//.exec(line)[0];
}

/** Whether an equation of buggy-sort.js is what a correct program would give. */
function isRight(equation) {
  const [, name, given, result] = /^(\w+)\((.*)\) = (.*)$/.exec(equation);
  const items = JSON.parse(`[${given}]`).flat();
  const expected = name === "last" ? items.at(-1) : items.sort((a, b) => a - b);
  return JSON.stringify(JSON.parse(result)) === JSON.stringify(expected);
}

const selected = (page, name) => page.getByRole("treeitem", { name, selected: true }).waitFor();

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
    assert.equal(await page.textContent("#finding h3"), "The fault is in insert:");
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
    await followGap(["Home", "ArrowDown"], /^↑ 290 callers above$/, "deep(12) = 0");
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
    assert.equal(await code("calls?parent=-1"), "bad-query");
    assert.equal(await code("path?call=99999"), "no-such-call");
    assert.equal(await code("source?module=1"), "no-such-module");
    for (const body of ["", "[[1]]", '[[2, "maybe"]]', "[".repeat(100_000)]) {
      assert.equal(await code("detect", { method: "POST", body }), "bad-answers");
    }
    const [foreign] = await once(
      get(`${url}summary`, { headers: { Host: "elsewhere.example" } }),
      "response",
    );
    assert.equal(foreign.resume().statusCode, 403);

    const notATrace = hopstage(["trace", "view", join(programs, "buggy-sort.js")]);
    assert.deepEqual([notATrace.status, notATrace.stdout], [1, ""]);
    assert.match(notATrace.stderr, /not a .*trace/);
  });

  it("opens on the error that ended the run, and tells it from one that was caught", async (t) => {
    const check = `function check(n) { if (n === 349 || n === 350) throw new RangeError("record " + n); }
      function load(n) { try { check(n); } catch (error) { if (n === 350) throw error; } }`;
    const endings = [
      "for (let n = 0; n < 400; n++) load(n);",
      "for (let n = 100; n < 400; n++) setImmediate(() => load(n));",
      "(async () => { load(349); await null; load(350); })();",
    ];
    for (const ending of endings) {
      const { page, errors } = await open(await viewTrace(t, "died.js", `${check}\n${ending}`));
      assert.equal(await page.textContent("#ending p"), 'Uncaught RangeError("record 350")');
      assert.match(await selectedRow(page), /^uncaught check\(350\) throws/);
      await page.fill("#query", "check(349)");
      await page.locator("#found").getByRole("button", { name: "check(349)" }).click();
      await selected(page, /^caught check\(349\) throws/);
      await page.getByRole("button", { name: "The call that threw" }).click();
      await selected(page, /^uncaught check\(350\) throws/);
      assertQuiet(errors);
    }
  });

  it("opens a stack overflow where its cycle begins, one click from either end", async (t) => {
    const { page, errors } = await open(
      await viewTrace(t, "deep.js", "function down(n) { down(n + 1); }\ndown(0);"),
    );
    assert.match(await page.textContent("#ending p"), /^Uncaught RangeError\("Maximum call stack/);
    assert.match(await selectedRow(page), /down\(0\)/);
    await page.getByRole("button", { name: "The call that threw" }).click();
    await selected(page, /down\(\d{3,}\)/);
    const name = await page.locator("[aria-selected=true] .callee").boundingBox();
    const tree = await page.locator("#call-tree").boundingBox();
    assert.ok(name.x >= tree.x && name.x + name.width <= tree.x + tree.width);
    await page.focus("#call-tree");
    await page.keyboard.press("Home");
    await page.getByText("To the top").click();
    await selected(page, /<deep.js>/);
    assertQuiet(errors);
  });

  it("lists the calls of any function, marks callbacks and getters, and opens values in place", async (t) => {
    const program = `const shape = { get area() { return 6; }, new() {}, "a b"(deep) {} };
      shape.new(); [Math.abs][0](-1); [1].map((n) => n + shape.area);
      shape["a b"]({ text: "x".repeat(400) + "end", list: [{ inner: [4, 5] }] });`;
    const { page, errors } = await open(await viewTrace(t, "names.js", program));
    const choose = async (name, equation) => {
      await page.getByRole("button", { name: "Functions" }).click();
      await page.locator("#found button", { has: page.locator("code", { hasText: name }) }).click();
      await page.locator("#found .equation", { hasText: equation }).click();
      await page.locator("#call-details h3", { hasText: name }).waitFor();
    };
    const extent = (text) =>
      page.waitForFunction(
        (wanted) =>
          [...document.querySelectorAll("#source .mark-extent")]
            .map((mark) => mark.textContent)
            .join("")
            .endsWith(wanted),
        text,
      );
    await choose(/<function>/, "(-1) = 1");
    await choose(/\bnew\b/, "new()");
    await choose(/callback of map/, "(1) = 7");
    await extent("(n) => n + shape.area");
    await choose(/area/, "= 6");
    await extent("area() { return 6; }");

    await choose(/a b/, "a b(");
    const part = (name) =>
      page.locator(".part > :first-child", { has: page.locator(".part-name", { hasText: name }) });
    for (const name of [/^argument 1$/, /^list$/, /^0$/, /^text$/]) await part(name).click();
    assert.equal(
      await part(/^inner$/)
        .locator(".part-value")
        .textContent(),
      "[4, 5]",
    );
    await page.getByText(`"${"x".repeat(400)}end"`).waitFor();
    assertQuiet(errors);
  });

  it("takes a double click as one answer, keeps answers, and shows a new run on reloading", async (t) => {
    const file = join(scratchFolder(), "run.hat");
    const program = (name) =>
      `function ${name}(n) { return n; }\nfor (const n of [1, 2, 3, 4]) ${name}(n);`;
    const url = await viewTrace(t, "again.js", program("first"), file);
    const { page, errors, asked } = await open(url);
    const answers = () => page.locator("#call-tree .badge").allTextContents();
    await page.click("#right");
    await asked();
    // As in a double click, when the next question has come between the two.
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await asked();
    assert.deepEqual(await answers(), ["right"]);

    await open(url);
    assert.deepEqual(await answers(), ["right"]);
    await page.getByRole("button", { name: "detect from here" }).click();
    await asked();
    assert.deepEqual(await answers(), ["wrong"]);
    await page.click("#undo");
    await asked();
    assert.deepEqual(await answers(), ["right"]);

    const { edition } = await (await fetch(`${url}summary`)).json();
    record(file, "again.js", program("second"));
    await open(url);
    assert.match(await page.textContent("#notices"), /has run again/);
    assert.deepEqual([await selectedRow(page), await answers()], ["second(1) = 1", []]);
    assert.equal((await fetch(`${url}calls?edition=${edition}`)).status, 409);
    assertQuiet(errors);
  });

  it("serves a trace only under its secret address", async (t) => {
    const url = await viewTrace(t, "login.js", `function login(password) {} login("secret");`);
    const { origin, pathname } = new URL(url);
    assert.match(pathname, /^\/[0-9a-f]{32}\/$/);
    assert.match(await (await fetch(`${url}observe?query=login`)).text(), /login\(\\"secret/);
    for (const folder of ["/", `/${"0".repeat(32)}/`, `${pathname.slice(0, -2)}/`]) {
      for (const route of ["", "summary", "observe?query=login", "source?module=0"]) {
        const response = await fetch(origin + folder + route);
        assert.equal(response.status, 403);
        assert.doesNotMatch(await response.text(), new RegExp(`login|${pathname}`));
      }
    }
  });
}
