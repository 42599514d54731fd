// What Tree selects at a caret, and where it leads from a use.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { parse } from "acorn";
import { analyze } from "eslint-scope";
import { Explorer, assertQuiet, marked, selectedRow } from "../../support/explorer.mjs";
import { root } from "../../support/hopstage.mjs";
import { capture } from "../../support/stage_folder.mjs";

const TREES = ["the program as written", "hopc’s graph"];

/** For each use: its index, and the start and end of the name that declares it, if one does. */
function usesIn(text, sourceType) {
  const options = { ecmaVersion: 2022, sourceType, ranges: true };
  // In CommonJS, the top level is a function's, whose `var`s eslint-scope resolves.
  const { scopes } = analyze(parse(text, options), {
    ...options,
    nodejsScope: sourceType === "script",
  });
  return scopes
    .flatMap(({ references }) => references)
    .filter(({ identifier, resolved }) => !resolved?.identifiers.includes(identifier))
    .map(({ identifier, resolved }) => [identifier.start, resolved?.identifiers[0]?.range ?? null]);
}

/** Runs in the page: moves the caret to each use, presses Enter in the tree, and reads the mark. */
function followEach(indices) {
  const editor = document.querySelector("#source .CodeMirror").CodeMirror;
  const tree = document.querySelector("#graph-tree");
  const host = document.querySelector("#source");
  let marker;
  const markText = editor.markText;
  editor.markText = (from, to, options) => {
    if (options.className === "mark-token") marker = [from, to];
    return markText.call(editor, from, to, options);
  };
  // With nothing on the screen there is no layout to wait for, thousands of times.
  document.body.hidden = true;
  const found = editor.operation(() =>
    indices.map((index) => {
      editor.setCursor(editor.posFromIndex(index), undefined, { scroll: false });
      host.click();
      marker = null;
      tree.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
      return [index, marker && marker.map((place) => editor.indexFromPos(place))];
    }),
  );
  document.body.hidden = false;
  delete editor.markText;
  return found;
}

/** Runs in the page: goes down the tree by arrow keys, past hopc's headers, to a use of a name. */
async function walkToUse(tree, name) {
  const press = (key) => tree.dispatchEvent(new KeyboardEvent("keydown", { key }));
  press("Home");
  for (let step = 0; step < 500; step++) {
    const { textContent, ariaExpanded } = tree.querySelector('[aria-selected="true"]');
    if (textContent.includes(`Ref${name}`)) return;
    await press(ariaExpanded && !textContent.startsWith("headers") ? "ArrowRight" : "ArrowDown");
  }
}

export function testLinks(shared) {
  async function open() {
    const explorer = await Explorer.open(shared.tab, `${shared.server.url}/#tree`);
    await explorer.useStages("identity");
    return explorer;
  }

  async function show(explorer, label) {
    await explorer.page.selectOption("#tree-choice", { label });
    await explorer.settled();
  }

  async function assertLeadsAsEslintScope({ page }, text, sourceType, least) {
    const uses = usesIn(text, sourceType);
    assert.ok(uses.filter(([, declared]) => declared).length >= least);
    const found = await page.evaluate(
      followEach,
      uses.map(([index]) => index),
    );
    assert.deepEqual(found, uses);
  }

  it("leads from every use in moment to the declaration that eslint-scope gives", async (t) => {
    const explorer = await open();
    const text = readFileSync(join(root, "tests/node_modules/moment/moment.js"), "utf8");
    await explorer.choose("moment.js", text);
    t.diagnostic(`${usesIn(text, "script").length} uses`);
    await assertLeadsAsEslintScope(explorer, text, "script", 4000);
    assertQuiet(explorer.errors);
  });

  it("marks the name in each kind of declaration, and no namesake", async () => {
    const explorer = await open();
    const text = `import first, { join, sep as as, "a b" as spaced } from "path"; import * as all from "os";
      join(first, as, spaced, all); function glue(parts, join = parts, ...rest) { return [join, rest, { parts }]; }
      export default async function async() { async(); } export const { a, b: [c = a], ...d } = glue(c, d);
      export class Box extends glue { size() { return Box; } } (class Inner { static x = Inner; });
      (function* own() { own; })(); try { later; } catch (error) { error; } for (let n of a) n++; var later, later;`;
    await explorer.choose("names.mjs", text);
    await assertLeadsAsEslintScope(explorer, text, "module", 20);
    assert.equal(await explorer.follow("join(first"), "names[1] J2SImportName join");
    assertQuiet(explorer.errors);
  });

  it("leads to the written name in hopc's requests, in either tree", async () => {
    const explorer = await open();
    const { page, errors } = explorer;
    const cases = [
      ["3.7/graph-syntax/imports", { "unit()": "1:8", "disc(2": "1:24" }],
      ["3.7/graph-symbol/imports", { "unit()": "1:8", "disc(2": "1:24" }],
      ...["3.3/graph-syntax", "3.3/graph-symbol", "3.7/graph-symbol"].map((folder) => [
        `${folder}/closures`,
        { "even(n - 1": "8:23", "byTen()": "5:25", "total +=": "2:8", "counter(2": "1:10" },
      ]),
    ];
    for (const tree of TREES) {
      await show(explorer, tree);
      for (const [name, uses] of cases) {
        await explorer.choose("sent.request", capture(name));
        for (const [use, place] of Object.entries(uses)) {
          await explorer.follow(use);
          const where = `${use} in ${name}, ${tree}`;
          assert.equal(await marked(page, "token"), /^\w+/.exec(use)[0], where);
          assert.ok((await page.textContent("#node-details h3")).endsWith(` at ${place}`), where);
        }
      }

      // These carry no source, so the declaration is marked in the tree alone.
      for (const name of ["3.3/url-syntax", "3.7/url-syntax", "3.7/url-symbol"]) {
        await explorer.choose("sent.request", capture(`${name}/factorial`));
        await page.$eval("#graph-tree", walkToUse, "factorial");
        assert.match(await selectedRow(page), /Ref factorial .*→ declaration$/);
        await page.press("#graph-tree", "Enter");
        assert.match(await selectedRow(page), /J2SDeclFun factorial/);
      }
    }
    assertQuiet(errors);
  });

  it("selects a whole literal from any caret in it, and the innermost node elsewhere", async () => {
    const explorer = await open();
    const { page, errors } = explorer;
    await explorer.type(
      'function f(o) { if (o) return -1; g(-2.5e3, "a b", `t`, /x y/g); return o.long /* c */ * 7 }',
    );
    await explorer.coloured();
    const literals = {
      "-1": "-1",
      "1;": "-1",
      "; g": "-1",
      "5e3": "-2.5e3",
      ' b"': '"a b"',
      "y/g": "/x y/g",
    };
    for (const tree of TREES) {
      await show(explorer, tree);
      for (const [caret, literal] of Object.entries(literals)) {
        await explorer.caretAt(caret);
        assert.deepEqual(
          [await marked(page, "token"), await marked(page, "extent")],
          [literal, literal],
          `${caret} in ${tree}`,
        );
      }
      await explorer.caretAt("c */");
      assert.deepEqual(
        [await marked(page, "token"), await marked(page, "extent")],
        ["*", "o.long /* c */ * 7"],
      );
    }
    assertQuiet(errors);
  });
}
