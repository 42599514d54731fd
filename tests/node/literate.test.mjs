import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { HtmlRenderer, Parser } from "commonmark";
import { checkPage } from "../support/highlighted.mjs";
import { filesIn, folderWith, hopstage, root, run, scratchFolder, seededRandom, serve } from "../support/hopstage.mjs";

const fixtures = join(root, "tests/fixtures/literate");
const savings = readFileSync(join(fixtures, "savings.md"), "utf8");
const rates = readFileSync(join(fixtures, "rates.mjs"), "utf8");
const EXAMPLES = ["--stages", join(root, "docs/examples/stages")];
const fenced = (code, info = "js") => `\`\`\`${info}\n${code}\n\`\`\`\n`;
const project = (text = savings) => folderWith({ "savings.md": text, "rates.mjs": rates });
const read = (folder, name) => readFileSync(join(folder, name), "utf8");

/** A document's fenced blocks, as the reference implementation of CommonMark reads them. */
function blocksIn(text) {
  const blocks = [];
  const walker = new Parser().parse(text).walker();
  for (let step; (step = walker.next()); ) {
    if (step.node.type === "code_block" && step.node.info !== null) blocks.push(step.node);
  }
  return blocks;
}

const codeIn = (html) =>
  [...html.matchAll(/<pre class="hopstage"><code>([^]*?)<\/code><\/pre>/g)].map(([, code]) =>
    code.replace(/<[^>]*>/g, "").replace(/&(#10|#13|lt|gt|quot|amp);/g, (_, name) => ({ "#10": "\n", lt: "<", gt: ">", quot: '"', amp: "&" })[name] ?? ""));

const SAVED_AS = {
  "as it is": (text) => text,
  "with CRLF and a byte-order mark": (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  "with CR": (text) => text.replaceAll("\n", "\r"),
};

for (const [how, save] of Object.entries(SAVED_AS)) {
  test(`a document saved ${how} runs, is edited in place, and has fresh excerpts`, () => {
    const cwd = project(save(savings));
    writeFileSync(join(cwd, "out.mjs"), run("identity", "savings.md", { cwd }));
    assert.equal(spawnSync("node", ["out.mjs"], { cwd, encoding: "utf8" }).stdout, "é 1630\n");
    assert.equal(hopstage(["excerpts", "--check", "savings.md"], { cwd }).stderr, "Stale: 0 of 1 excerpt\n");
    assert.equal(hopstage(["run", "multiply-to-add", "savings.md", "--write", ...EXAMPLES], { cwd }).status, 0);
    assert.equal(read(cwd, "savings.md"), save(savings.replace("2 * 5", "2 + 5")));
  });
}

test("errors, notes, stack frames and traces have the document's lines and columns", () => {
  const lines = savings.split("\n");
  const line = lines.findIndex((text) => text.includes("2 * 5")) + 1;
  const place = (word) => `savings.md:${line}:${lines[line - 1].indexOf(word) + 1}`;
  const stderr = (text, ...args) => hopstage(["run", ...args, "savings.md"], { cwd: project(text) }).stderr;
  assert.match(stderr(savings, "multiply-to-add", ...EXAMPLES), new RegExp(`^${place("*")}: replaced`));
  assert.match(stderr(savings.replace("2 * 5", "2 * )"), "identity"), new RegExp(`at ${place("5")}\n[^]*js ignore`));
  const unused = stderr(`é\n\n- ${fenced("  function f() { let idle; } f();").replace(/```\n$/, "  ```\n")}`, "unused", ...EXAMPLES);
  assert.match(unused, /savings\.md:4:22: /);

  const cwd = project(savings.replace("grow(1000, 2 * 5)", "grow(1n, 1)"));
  run("trace", "savings.md", { cwd, args: ["-o", "out.mjs", "--source-map", "inline"] });
  const env = { ...process.env, HOPSTAGE_TRACE: "run.hat" };
  assert.match(spawnSync("node", ["--enable-source-maps", "out.mjs"], { cwd, env, encoding: "utf8" }).stderr, /at .*savings\.md:13:45\)/);
  assert.match(hopstage(["trace", "stack", "run.hat"], { cwd }).stdout, new RegExp(`grow\\(1n, 1\\).*\n +at savings.md:13:45[^]*at ${place("grow")}`));
});

test("`check` runs a document in its folder, as a module or as CommonJS", () => {
  const cwd = folderWith({
    "savings.md": savings,
    "rates.mjs": rates,
    "old/package.json": "{}",
    "old/plain.md": `# Old\n${fenced("#!/usr/bin/env node\nif (require.main === module) console.log(3 * require('./four'));")}`,
    "old/four.js": "module.exports = 4;",
    "prose.md": "No code.\n",
  });
  const check = (...args) => hopstage(["check", ...args, "savings.md", "old/plain.md"], { cwd }).stdout;
  assert.equal(check("cover"), "savings.md: same\nold/plain.md: same\n2 of 2 behave the same\n");
  assert.match(check("multiply-to-add", ...EXAMPLES), /before: `é 1630`[^]*before: `12`\n +after: +`7`/);
  assert.match(hopstage(["check", "identity", "prose.md"], { cwd }).stdout, /no `js` block/);
});

test("a walk passes over documents, and only edits that fit go into a named one", () => {
  const readme = fenced("2 * 3") + fenced("...");
  const cwd = folderWith({ "README.md": readme, "a.js": "2 * 3", "savings.md": savings });
  assert.equal(hopstage(["run", "multiply-to-add", ".", "--write", ...EXAMPLES], { cwd }).status, 0);
  const out = scratchFolder();
  assert.equal(hopstage(["run", "cover", ".", "--out-dir", out], { cwd }).status, 0);
  assert.deepEqual([read(cwd, "a.js"), read(cwd, "README.md"), read(out, "README.md")], ["2 + 3", readme, readme]);
  assert.match(hopstage(["run", "identity", "savings.md", "--write", "--emit", "formatted"], { cwd }).stderr, /edit-outside-block/);
  assert.equal(hopstage(["run", "identity", "savings.md", "a.js"], { cwd }).stdout, "");
  assert.equal(read(cwd, "savings.md"), savings);
  const input = run("multiply-to-add", "savings.md", { cwd, emit: "diff", args: EXAMPLES });
  assert.equal(spawnSync("patch", ["-p1"], { cwd, input }).status, 0);
  assert.equal(read(cwd, "savings.md"), savings.replace("2 * 5", "2 + 5"));
});

test("what blanks would change is refused, and so is a document that is sent", async (context) => {
  const refusal = (text) => hopstage(["run", "identity", "savings.md"], { cwd: project(text) }).stderr;
  assert.match(refusal("> ```js\n> `a\n> b`\n> ```\n"), /would gain their margin[^]*at savings\.md:2:3\n/);
  assert.match(refusal(`${fenced("x = `a")}Prose\n${fenced("b`")}`), /past the end of its block[^]*at savings\.md:2:5\n/);
  assert.match(refusal(`${fenced("/* a")}Prose\n${fenced("*/")}`), /past the end of its block[^]*at savings\.md:2:1\n/);
  assert.match(refusal(Buffer.from(`\uFEFF${fenced("1")}`, "utf16le")), /UTF-16/);
  const server = await serve();
  context.after(() => server.stop());
  assert.equal((await fetch(`${server.url}/hop/highlight?file=a.md`, { method: "POST", body: savings })).status, 415);
});

test("as Markdown, only the program's blocks change, and names link across them", () => {
  const cwd = project();
  const markdown = run("highlight", "savings.md", { cwd, emit: "markdown" });
  const blocks = /```js\nimport[^]*?```|~~~javascript[^]*?~~~|```js\n> if[^]*?```|<pre class="hopstage">[^]*?<\/pre>/g;
  assert.equal(markdown.replace(blocks, "CODE"), savings.replace(blocks, "CODE"));
  assert.match(markdown, /id="L12".*id="grow"[^]*id="L36".*href="#grow"/);
  const script = "#!/usr/bin/env node\nlet a;";
  assert.deepEqual(codeIn(run("highlight", "savings.md", { cwd: project(fenced(script)), emit: "html" })), [`${script}\n`]);
  const { tokens } = JSON.parse(run("highlight", "savings.md", { cwd, emit: "tokens" }));
  assert.equal(tokens.map(({ text }) => text).join(""), savings);
  assert.match(run("highlight;definition=grow", "savings.md", { cwd, emit: "text" }), /^\/\/ What an[^]*\n}\n$/);

  assert.equal(hopstage(["site", "savings.md", "--keep-markdown", "-o", "out"], { cwd }).status, 0);
  assert.match(read(cwd, "out/savings.md"), /^---\ntitle[^]*id="L13".*href="rates\.mjs\.html#interest"/);
  assert.match(hopstage(["site", ".", "--keep-markdown", "-o", "out"], { cwd }).stdout, /Wrote 2 pages/);
  assert.match(hopstage(["site", ".", "--keep-markdown", "-o", "."], { cwd }).stderr, /would-overwrite/);
});

test("in random documents, the blocks are those that CommonMark's reference finds", () => {
  const random = seededRandom(18);
  const pick = (choices) => choices[random(choices.length)];
  const files = {};
  for (let number = 0; number < 300; number++) {
    let text = "";
    for (let part = 1 + random(5); part > 0; part--) {
      const [first, margin] = pick([["", ""], ["", ""], ["  ", " "], ["- ", "  "], ["> ", "> "], [">", ">"], ["1. > ", "   > "], ["> - ", ">   "], ["    ", "    "]]);
      const fence = pick(["```", "~~~", "````"]);
      const lines = Array.from({ length: random(4) }, () => pick(["a < b;", "  'é';", "", "// ```", "   c;"]));
      if (random(8)) lines.push(fence + pick(["", "", " ", fence]));
      text += `${first}${fence}${pick(["js", "js", " JavaScript title=a", "sh", ""])}\n${lines.map((line) => `${margin}${line}\n`).join("")}`;
      text += pick(["", "\n", "\nProse é.\n\n", "# Title\n", "<div>\n\n"]);
    }
    files[`${number}.md`] = number % 3 ? text : text.replaceAll("\n", "\r\n");
  }
  const cwd = folderWith(files);
  const [pages, kept] = [scratchFolder(), scratchFolder()];
  assert.equal(hopstage(["site", cwd, "-o", pages]).status, 0);
  assert.equal(hopstage(["site", cwd, "-o", kept, "--keep-markdown"]).status, 0);
  let linked = 0;
  for (const [name, text] of Object.entries(files)) {
    const page = read(pages, `${name}.html`);
    const blocks = blocksIn(text);
    checkPage(page, text);
    assert.deepEqual(codeIn(page), blocks.map(({ literal }) => literal), text);
    if (page.includes("do not form one program")) continue;
    const program = blocks.filter(({ info }) => /^j/i.test(info));
    const numbers = program.flatMap(({ literal, sourcepos }) => literal.split("\n").slice(1).map((_, index) => sourcepos[0][0] + 1 + index));
    assert.deepEqual([...page.matchAll(/data-line="(\d+)"/g)].map(([, line]) => Number(line)), numbers, text);
    const rendered = new HtmlRenderer().render(new Parser().parse(read(kept, name)));
    assert.deepEqual(codeIn(rendered), program.map(({ literal }) => literal), text);
    linked += program.length;
  }
  assert.ok(linked > 200, `${linked} blocks`);
});

test("`excerpts` fills marked blocks, and with --check fails on a stale one", () => {
  const before = `Intro\n\n> 1. \`\`\`js excerpt=../a%20b.js#deposit\n>    old\n>    \`\`\`\n\n${fenced("", "md excerpt=note.md")}${fenced("", "js excerpt=../a%20b.js#twice dependencies")}${fenced("mine")}`;
  const cwd = folderWith({
    "docs/a.md": before,
    "docs/note.md": fenced("no end of line").trim(),
    "a b.js": "class Account {\n  deposit() {\n\n    return 1;\n  }\n  other() {}\n}\nconst two = 2;\nconst twice = (n) => n * two;\n",
  });
  const check = () => hopstage(["excerpts", "docs/a.md", "--check"], { cwd });
  assert.deepEqual([check().status, read(cwd, "docs/a.md")], [1, before]);
  assert.match(check().stderr, /^docs\/a\.md:3:6: \.\.\/a%20b\.js#deposit is stale\n[^]*Stale: 3 of 3/);
  assert.match(check().stdout, /^\+> +deposit\(\) \{$/m);
  assert.equal(hopstage(["excerpts", "docs/a.md"], { cwd }).status, 0);
  const excerpt = (options) => run(`highlight;definition=${options}`, "a b.js", { cwd, emit: "text" });
  assert.deepEqual(
    blocksIn(read(cwd, "docs/a.md")).map(({ literal }) => literal),
    [excerpt("deposit"), fenced("no end of line"), excerpt("twice;dependencies=true"), "mine\n"],
  );
  assert.deepEqual([check().status, check().stdout], [0, ""]);
});

test("an excerpt that cannot be had names its block, and changes nothing", () => {
  const top = folderWith({ "secret.txt": "secret", "repo/.git/config": "secret", "repo/a.js": "let total;", "repo/bad.js": "let = ;" });
  const cwd = join(top, "repo");
  for (const [block, message] of [
    [fenced("", "js excerpt=a.js#totl"), /no definition named `totl`[^]*at d\.md:4:1\n.*total/],
    [fenced("", "js excerpt=b.js#total"), /no file `b\.js`[^]*at d\.md:4:1\n/],
    [fenced("", "js excerpt"), /d\.md:4:1\n.*excerpt=FILE/],
    [fenced("", "js excerpt=bad.js#total"), /bad\.js:1:/],
    [fenced("", "text excerpt=../secret.txt"), /not a file of the project/],
    [fenced("", "text excerpt=.git/config"), /not a file of the project/],
    ["```js excerpt=a.js\nThe rest of the text.\n", /no closing fence[^]*at d\.md:4:1\n/],
    ["```js excerpt=a.js\n\nProse.\n\n```sh\nls\n```\n", /no closing fence[^]*at d\.md:4:1\n/],
    [fenced("", "md excerpt=d.md"), /cannot hold all of itself[^]*at d\.md:4:1\n/],
  ]) {
    const text = fenced("", "js excerpt=a.js") + block;
    writeFileSync(join(cwd, "d.md"), text);
    const { status, stderr } = hopstage(["excerpts", "d.md"], { cwd });
    assert.match(stderr, message);
    assert.deepEqual([status, read(cwd, "d.md")], [1, text]);
  }
  assert.equal(readdirSync(cwd).length, 4);
});

test("the excerpts in the manual are fresh", () => {
  const { status, stdout, stderr } = hopstage(["excerpts", "--check", join(root, "README.md"), ...filesIn(join(root, "docs"), ".md")]);
  assert.deepEqual([status, stdout], [0, ""], stderr);
  assert.match(stderr, /Stale: 0 of [1-9]/);
});
