// `emit=changes`, against `emit=js`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { run, seededRandom, serve } from "../support/hopstage.mjs";

const stagesIn = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

test("each stage's changes are a line of JSON, with the words that changed", () => {
  assert.deepEqual(
    stagesIn(run("identity+js2http", "-", { input: "a;\r\né * 2; é * 3;", emit: "changes" })),
    [
      {
        stage: "js2http",
        hunks: [
          [
            { sign: " ", line: 1, parts: ["a;"] },
            { sign: "-", line: 2, parts: ["é ", "*", " 2; é ", "*", " 3;"] },
            { sign: "+", line: 2, parts: ["é ", "+", " 2; é ", "+", " 3;"] },
          ],
        ],
      },
    ],
  );
});

test("the changes turn the source into the result, and what they leave unmarked is in both", async (t) => {
  const server = await serve(["--log", "off"]);
  t.after(server.stop);
  const random = seededRandom(8);
  const statements = [
    "",
    "a;",
    "b * 2;",
    "o.p(é * '😀');",
    "// -- f",
    "drop();",
    "x =\n  y.z * 3;",
    "a;\na;\na;",
  ];
  const pipeline = "js2http+match;pattern=drop()%3B;fix=";
  let marks = 0;
  for (let round = 0; round < 40; round++) {
    const body = `${Array.from({ length: 1 + random(40) }, () => statements[random(statements.length)]).join("\n")}\nend;`;
    const ask = async (emit) =>
      (await fetch(`${server.url}/hop/${pipeline}?emit=${emit}`, { method: "POST", body })).text();
    const lines = body.split("\n");
    for (const { hunks } of stagesIn(await ask("changes"))) {
      const signed = (sign) => hunks.flat().filter((line) => line.sign === sign);
      for (const { line, parts } of signed("-").reverse())
        assert.deepEqual(lines.splice(line - 1, 1), [parts.join("")]);
      for (const { line, parts } of signed("+")) lines.splice(line - 1, 0, parts.join(""));
      for (const { line, parts } of signed(" ")) assert.deepEqual(parts, [lines[line - 1]]);
      const unmarked = (sign) =>
        signed(sign)
          .flatMap(({ parts }) => parts.filter((_, at) => at % 2 === 0))
          .join("")
          .replaceAll(" ", "");
      if (signed("+").length > 0) assert.equal(unmarked("+"), unmarked("-"));
      marks += signed("+").filter(({ parts }) => parts.length > 1).length;
    }
    assert.equal(lines.join("\n"), await ask("js"));
  }
  assert.ok(marks > 100);
});
