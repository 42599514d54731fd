// Try, Effect, Runs and Use it.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import {
  Explorer,
  MARKUP,
  assertQuiet,
  marked,
  overflows,
  saved,
} from "../../support/explorer.mjs";
import { captures, programs, run, scratchFolder, serve } from "../../support/hopstage.mjs";
import { capture } from "../../support/stage_folder.mjs";

export function testViews(shared) {
  const open = () => Explorer.open(shared.tab, shared.server.url);

  it("opens on an example, follows the typing, and puts errors at their place", async () => {
    const explorer = await open();
    const { page, errors } = explorer;
    const example = await explorer.source();
    assert.match(example, /price \* rates/);
    assert.equal(await explorer.result(), run("js2http", "-", { input: example }));
    await explorer.coloured();
    const loaded = await page.evaluate(() =>
      performance.getEntriesByType("resource").map(({ name }) => name),
    );
    assert.deepEqual(
      new Set(loaded.map((name) => new URL(name).origin)),
      new Set([shared.server.url]),
    );
    assertQuiet(errors);

    await explorer.type('"é😀"; f(6 * 7);\n');
    assert.match(await explorer.result(), /f\(6 \+ 7\)/);
    await explorer.type('"é😀"; f(6 * while);\n');
    await page.waitForSelector("#problem .problem");
    assert.equal(await marked(page, "problem"), "w");
    assert.match(await page.textContent("#problem"), /^1:14syntax-error.*`while`/);
    assert.equal(await page.getAttribute("#try-panel", "data-state"), "stale");

    await explorer.type("f(2 * 3);\n");
    await page.waitForSelector("#problem .problem", { state: "detached" });
    await page.selectOption("#emit", "outline");
    await explorer.settled();
    assert.equal(
      await explorer.result(),
      run("js2http", "-", {
        input: "f(2 * 3);\n",
        emit: "outline",
        args: ["--file", "example.js"],
      }),
    );

    await explorer.reload();
    assert.match(await explorer.result(), /f\(2 \+ 3\)/);

    const paper = () => page.$eval(".pane", (pane) => getComputedStyle(pane).backgroundColor);
    const light = await paper();
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await paper(), light);
    assertQuiet(errors, [422]);
  });

  it("takes dropped files and requests, and gives the draft back", async () => {
    const explorer = await open();
    const { page, errors } = explorer;
    await explorer.type("mine();\n");
    const dataTransfer = await page.evaluateHandle(
      (bytes) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([Uint8Array.from(bytes)], "factorial.request"));
        return transfer;
      },
      [...capture("3.3/graph-symbol/factorial")],
    );
    await page.dispatchEvent("#source textarea", "drop", { dataTransfer });
    await explorer.settled();
    assert.equal(await explorer.source(), readFileSync(join(programs, "factorial.js"), "utf8"));
    assert.match(await page.textContent("#source-note"), /hopc 3\.3/);
    assert.match(await explorer.result(), /n \+ factorial\(n - 1\)/);

    // Its bytes are not UTF-8, and must reach the server as they are.
    const halves = join(captures, "3.7/url-syntax/lone-surrogate.request");
    await explorer.choose("halves.request", readFileSync(halves));
    assert.match(await page.textContent("#source-note"), /no source/);
    assert.equal(await explorer.result(), run("js2http", halves, { emit: "js" }));
    assertQuiet(errors);

    await explorer.choose("garbled.request", '{"ast": {"__ast__": wrong}}');
    await page.waitForSelector("#problem .problem");
    assert.equal(await marked(page, "problem"), "w");
    assert.equal(await page.isVisible("#result"), false);

    await explorer.switchTo("example.js · edited");
    assert.equal(await explorer.result(), "mine();\n");
    assertQuiet(errors, [400]);
  });

  it("shows each stage's effect, and keeps markup as text in every view", async () => {
    const explorer = await open();
    const { page, errors } = explorer;
    await page.setViewportSize({ width: 360, height: 700 });
    const name = `${MARKUP.replaceAll("/", "")} $(touch planted).js`;
    const program = `// ${MARKUP}\nfunction twice(n) { return n * 2; }\nfunction other() {}\nlet text = ${JSON.stringify(MARKUP)};\n`;
    await page.getByRole("button", { name: "Add a stage" }).click();
    await explorer.useStages("js2http", "stats", "highlight");
    await explorer.choose(name, program);
    assert.equal((await explorer.programs())[0], name);
    await explorer.view("Effect");

    const card = (stage) => page.getByRole("region", { name: stage, exact: true });
    assert.deepEqual(await card("js2http").locator(".removed, .added").allTextContents(), [
      "function twice(n) { return n * 2; }",
      "function twice(n) { return n + 2; }",
    ]);
    assert.deepEqual(await card("js2http").locator("mark").allTextContents(), ["*", "+"]);
    assert.match(await card("js2http").locator(".time").textContent(), /^\d[\d.]* m?s$/);
    await card("js2http").getByRole("button", { name: "3:1" }).click();
    assert.equal(await marked(page, "token"), "function");
    assert.ok(
      (await card("stats").locator(".messages").textContent()).startsWith(`${name}: nodes`),
    );
    assert.equal(await card("stats").locator(".diff").count(), 0);
    await card("stats").locator("summary b").click();
    assert.equal(JSON.parse(await card("stats").locator("pre").textContent()).file, name);

    const report = page.frameLocator("iframe").locator("pre.hopstage");
    assert.ok((await report.textContent()).includes(`// ${MARKUP}`));
    assert.equal(await report.evaluate(() => window.origin), "null");

    await page.getByRole("button", { name: "Options of highlight" }).click();
    await page.getByLabel(/^definition/).fill("other");
    await explorer.settled();
    assert.match(await report.textContent(), /^\s*function other\(\) \{\}\s*$/);
    await page.getByLabel(/^definition/).fill(`+;=,%${MARKUP}`);
    await page.waitForSelector("#problem .problem");
    assert.match(await page.textContent("#problem"), /in highlight.*\+;=,%"'><img/);
    assert.equal(await page.locator("#planted").count(), 0);
    await page.getByLabel(/^definition/).fill("twice");

    await fetch(
      `${shared.server.url}/hop/${encodeURIComponent(MARKUP)}?file=${encodeURIComponent(name)}`,
      { method: "POST", body: program },
    );
    for (const view of ["Try", "Tree", "Effect", "Runs", "Use it"]) {
      await explorer.view(view);
      assert.equal(await page.locator("#planted").count(), 0, view);
      assert.equal(await overflows(page), false, view);
    }
    assert.equal(await page.locator("#runs-body a").first().textContent(), name);

    // The commands work as pasted, beside the saved file, and run nothing else.
    const cwd = scratchFolder();
    const input = await saved(page, page.locator("#save-input"));
    await input.saveAs(join(cwd, input.suggestedFilename()));
    const lines = await page.locator(".command code").allTextContents();
    const script = `hopc() { printf '%s\\n' "$@"; }\n${lines.join("\n")}\nls | wc -l`;
    const driver = `${shared.server.url}/hop/js2http+stats+highlight;definition=twice`;
    const hopc = (stage) => `--js-driver\n...,syntax,${stage}\n${input.suggestedFilename()}\n`;
    const { stdout } = spawnSync("sh", ["-c", script], { cwd, encoding: "utf8" });
    assert.equal(stdout, `${run("js2http", "-", { input: program })}${hopc("stage.hop")}2\n`);
    const bridge = await saved(page, page.locator("#save-bridge"));
    assert.equal(bridge.suggestedFilename(), "stage.hop");
    assert.deepEqual(readFileSync(await bridge.path()), readFileSync(join(cwd, "stage.hop")));
    assert.ok(readFileSync(join(cwd, "stage.hop"), "utf8").includes(new URL(driver).pathname));

    // hopc can send by URL once `highlight` has gone.
    await explorer.useStages("js2http", "stats");
    const line = `hopc() { printf '%s\\n' "$@"; }\n${await page.textContent("#hopc-line code")}`;
    const byUrl = spawnSync("sh", ["-c", line], { cwd, encoding: "utf8" });
    assert.equal(byUrl.stdout, hopc(`${shared.server.url}/hop/js2http+stats`));
    assertQuiet(errors, [404, 422]);
  });

  it("offers only the routes that the pipeline takes", async (t) => {
    const folder = scratchFolder();
    writeFileSync(
      join(folder, "raw.mjs"),
      'export const tree = "hopc";\nexport default function () {}\n',
    );
    const server = await serve(["--stages", folder]);
    t.after(server.stop);
    const explorer = await Explorer.open(shared.tab, `${server.url}/#use`);
    const { page } = explorer;
    const routes = () =>
      page.$$eval("#curl-line, #bridge-lines, #hopc-line", (lines) =>
        lines.map(
          (line) => line.querySelector(".problem-origin")?.textContent.split(" ")[0] ?? "offered",
        ),
      );
    assert.deepEqual(await routes(), ["offered", "offered", "offered"]);
    await explorer.type("half typed(");
    assert.deepEqual(await routes(), ["offered", "offered", "offered"]);
    await explorer.type("whole();");
    await explorer.useStages("raw");
    assert.deepEqual(await routes(), ["needs-hopc", "offered", "offered"]);
    await explorer.useStages("highlight");
    assert.deepEqual(await routes(), ["offered", "offered", "needs-bridge"]);

    await explorer.useStages("raw");
    rmSync(join(folder, "raw.mjs"));
    await page.waitForSelector("#bridge-lines .problem");
    assert.deepEqual(await routes(), ["unknown-stage", "unknown-stage", "unknown-stage"]);
    assert.equal(await page.isVisible("#save-bridge"), false);
  });

  it("gives a run an address, and a row that can be read and clicked at any width", async () => {
    const { url } = shared.server;
    const [file, pipeline] = ["src/accounts/monthly-report.js", "js2http+stats+identity+highlight"];
    const response = await fetch(`${url}/hop/${pipeline}?file=${file}`, {
      method: "POST",
      body: "sent(2 * 3);\n",
    });
    const explorer = await open();
    const { page, errors } = explorer;
    await explorer.type("mine();\n");
    await explorer.view("Runs");
    const row = page.locator("#runs-body tr").first();
    for (const width of [360, 1920, 1500, 1280, 1024]) {
      await page.setViewportSize({ width, height: 700 });
      const lines = await row
        .locator("a, code")
        .evaluateAll((names) => names.map((name) => name.getClientRects().length));
      assert.ok(Math.max(...lines) <= (width === 1024 ? 1 : 2), `${lines} lines at ${width}`);
      assert.ok(
        await page.$eval("#runs", (list) => list.scrollWidth <= list.clientWidth),
        String(width),
      );
    }

    await row.locator(".badge").click();
    await explorer.settled();
    assert.equal(page.url(), `${url}/#effect/run/${response.headers.get("Hopstage-Run")}`);
    await explorer.reload();
    assert.deepEqual(
      [await explorer.source(), await explorer.pipeline()],
      ["sent(2 * 3);\n", pipeline],
    );
    assert.equal(await page.textContent("#effect .added"), "sent(2 + 3);");

    // Once it is changed it is no longer that run.
    await explorer.useStages("stats");
    assert.match(page.url(), /#effect\/draft\//);
    await page.goBack();
    await page.waitForSelector("#effect .added");
    assert.equal(await explorer.pipeline(), pipeline);
    await page.goBack();
    await page.waitForSelector("#source >> text=mine");
    assert.equal(await page.isVisible("#runs-table"), true);
    assertQuiet(errors);

    for (const [program, code] of [
      ["run/0123", /unknown-run/],
      ["draft/0123", /unknown-draft/],
    ]) {
      await page.goto(`${url}/#try/${program}`);
      await page.locator("#problem .problem").filter({ hasText: code }).waitFor();
      await explorer.settled();
      assert.equal(await explorer.source(), "");
      assert.equal(await page.isVisible("#result"), false);
    }
  });

  it("lists hopc's compiles, which typing does not push out, and opens them", async () => {
    const { url } = shared.server;
    await fetch(`${url}/hop/js2http+stats`, {
      method: "POST",
      body: capture("3.7/graph-symbol/factorial"),
    });
    await fetch(`${url}/hop/stats+highlight`, {
      method: "POST",
      body: capture("3.7/url-syntax/closures"),
    });
    const listed = async () => (await (await fetch(`${url}/runs`)).json()).runs.map(({ id }) => id);
    const ids = await listed();
    const explorer = await open();
    const { page, errors } = explorer;
    for (let count = 0; count < 4; count++) await explorer.type(`typed(${count});\n`);
    assert.deepEqual(await listed(), ids);

    await explorer.view("Runs");
    assert.equal(await page.locator("#runs-body tr").count(), ids.length);
    await page.getByRole("link", { name: "factorial.js" }).click();
    await page.waitForSelector("#effect .added");
    assert.match(
      await page.textContent("#effect"),
      /return n \+ factorial.*scanning function factorial/,
    );
    assert.ok(
      (await page.getAttribute("#effect .report a", "href")).endsWith(`/runs/${ids[1]}/stats`),
    );
    assert.equal(await page.locator("#effect .card").count(), 2);
    assert.match(await page.textContent("#effect > p"), /to read, .* to lift, .* to lower and /);
    assert.match(await explorer.source(), /^var limits/);
    await explorer.view("Tree");
    assert.match(
      await page.textContent("#graph-tree"),
      /^J2SProgram[^[]*nodes.0.J2SVarDecls.*J2SDeclFunfactorial/,
    );
    assertQuiet(errors);

    await explorer.view("Runs");
    await page.getByRole("link", { name: "closures.js" }).click();
    assert.match(
      await page.textContent("#problem .problem"),
      /needs-bridge in highlight.*stage\.hop/s,
    );
    await explorer.settled();
    assert.equal(await explorer.pipeline(), "stats+highlight");
    assert.match(await page.textContent("#effect .messages"), /^closures\.js: nodes/);
    assertQuiet(errors, [422]);
  });
}
