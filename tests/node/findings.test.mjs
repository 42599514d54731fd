// Findings from scripts and executables: as text, JSON and SARIF, and what an error does.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { parse } from "acorn";
import Ajv from "ajv";
import { binary, hopstage, root, scratchFolder, seededRandom } from "../support/hopstage.mjs";
import { capture, serveStages } from "../support/stage_folder.mjs";

const server = await serveStages();
after(server.stop);
const { define, post, succeed } = server;
const found = async (stage, body) => JSON.parse(await succeed(`${stage}?emit=findings`, body)).findings;

const page = readFileSync(join(root, "docs/findings.md"), "utf8");
const block = (language) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s").exec(page)[1];
server.write("no-debugger.mjs", block("js"));
const app = "function f() {\n  debugger;\n}\n";
const cwd = scratchFolder();
writeFileSync(join(cwd, "app.js"), app);
const runApp = (...args) => hopstage(["run", ...args, "--stages", server.folder], { cwd });

const operators = define(({ ast, finding, options }) => {
  require("hopc").rewrite(ast, {
    J2SBinary(node) {
      finding(node, { severity: options.severity, code: "op", message: node.op.__symbol__, fix: "0" });
    },
  });
});
const swap = define(({ ast, finding, textOf }) => {
  finding(null, { severity: "note", message: "{0} [a](b) \ud800" });
  require("hopc").rewrite(ast, {
    J2SBinary(node) {
      const edits = [
        { at: node.rhs, text: textOf(node.lhs) },
        { at: node.lhs, text: textOf(node.rhs) },
      ];
      finding(node, { code: "swap", message: "swap", fix: { description: "swap them", edits } });
    },
  });
});
/** Writes an executable whose output is `answer(form)`. */
const command = (name, answer) =>
  server.write(name, `#!${process.execPath}\nconsole.log(JSON.stringify((${answer})(JSON.parse(require("fs").readFileSync(0)))));`);

test("the manual's stage prints what the manual shows, and an error gives status 1", () => {
  const { status, stdout, stderr } = runApp("no-debugger", "app.js");
  assert.deepEqual([status, stdout, stderr], [1, app, `${block("text")}1 error\n`]);
  const json = runApp("no-debugger", "app.js", "--emit", "findings");
  assert.deepEqual([json.status, JSON.parse(json.stdout)], [1, JSON.parse(block("json"))]);
  const warned = runApp(swap, "app.js");
  assert.equal(warned.status, 0);
  assert.match(warned.stderr, /^app\.js: note\[stage2\]: \{0\}/);
});

test("a terminal gets colour, unless NO_COLOR is set", () => {
  const onTerminal = (NO_COLOR) =>
    spawnSync("script", ["-qc", '"$BINARY" run no-debugger app.js --stages "$STAGES"', "/dev/null"], {
      cwd,
      encoding: "utf8",
      env: { ...process.env, TERM: "xterm", NO_COLOR, BINARY: binary, STAGES: server.folder },
    }).stdout;
  assert.ok(onTerminal("").includes("\x1b[1;31merror[no-debugger]"));
  assert.ok(onTerminal("1").includes("app.js:2:3: error[no-debugger]"));
});

test("an executable reports the same as a script, with or without edits", async () => {
  command("alone", ({ nodes }) => ({
    findings: nodes
      .filter((node) => node.class === "J2SDebugger")
      .map(({ id }) => ({ node: id, severity: "error", code: "no-debugger", message: "this stops the program", fix: "" })),
  }));
  const [scripted] = await found("no-debugger", app);
  assert.deepEqual(await found("alone", app), [{ ...scripted, stage: "alone" }]);
  command("both", (form) => {
    const { fields, span } = form.nodes.find((node) => node.class === "J2SBinary");
    fields.op.sym = "+";
    return { ...form, findings: [{ span, message: "m", fix: { edits: [{ span: [0, 0], text: "-" }] } }] };
  });
  assert.equal(await succeed("both", "1 * 2;\n"), "1 + 2;\n");
  const [{ end, fix }] = await found("both", "1 * 2;\n");
  assert.deepEqual([end.offset, fix.edits[0].text], [5, "-"]);
  command("stray", () => ({ findings: [{ node: 999, message: "m" }] }));
  assert.match((await post("stray")).text, /^error\[bad-finding\]: .*`node`/);
});

test("ranges are acorn's, whatever the characters and line ends", async () => {
  const random = seededRandom(15);
  const pick = (items) => items[random(items.length)];
  const gap = () => pick([" ", "\t", "\n", "\r\n", "\r", "\u2028", " /* 😀 */ "]);
  const operand = () => pick(["a", "é", "'世😀'", "`\n`"]);
  const source = Array.from({ length: 200 }, () => `${operand()}${gap()}+${gap()}${operand()};${gap()}`).join("");
  const point = (at, { line, column }) => ({ offset: Buffer.byteLength(source.slice(0, at)), line, column: column + 1 });
  const expected = parse(source, { ecmaVersion: 2022, locations: true }).body.map(({ expression: { start, end, loc } }) => [
    point(start, loc.start),
    point(end, loc.end),
  ]);
  assert.deepEqual((await found(operators, source)).map(({ begin, end }) => [begin, end]), expected);
});

test("SARIF passes its schema, and its fixes apply", async () => {
  const path = "tests/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json";
  const schema = JSON.parse(readFileSync(join(root, path), "utf8"));
  // Of draft 4's keywords, it uses no others that draft 7 lacks.
  delete schema.$schema;
  delete schema.id;
  const formats = { uri: (text) => URL.canParse(text), "uri-reference": /^[\w\-.~/%:]+$/, "date-time": true };
  const validate = new Ajv({ strict: false, unicodeRegExp: false, formats }).compile(schema);
  const runOf = async (query, body) => {
    const log = JSON.parse(await succeed(query, body));
    assert.ok(validate(log), JSON.stringify(validate.errors));
    return log.runs[0];
  };
  assert.equal(validate({ version: "2.1.0", runs: [{}] }), false);
  assert.deepEqual((await runOf("identity?emit=sarif", "1;")).results, []);
  const unplaced = await runOf(`${operators}?emit=sarif`, capture("3.7/url-syntax/factorial"));
  assert.ok(unplaced.results[0].locations[0].physicalLocation.region.byteOffset > 0);

  let line = "'😀' == b;";
  const { results, tool } = await runOf(`${swap}?emit=sarif&file=./a%20b/c%23.js`, line);
  assert.deepEqual(results.map(({ ruleIndex, level }) => [tool.driver.rules[ruleIndex].id, level]), [[swap, "note"], ["swap", "warning"]]);
  assert.equal(results[0].message.text, "{{0}} \\[a\\](b) \ufffd");
  const [{ artifactLocation, replacements }] = results[1].fixes[0].artifactChanges;
  assert.equal(artifactLocation.uri, "a%20b/c%23.js");
  for (const { deletedRegion, insertedContent } of replacements.reverse()) {
    line = line.slice(0, deletedRegion.startColumn - 1) + insertedContent.text + line.slice(deletedRegion.endColumn - 1);
  }
  assert.equal(line, "b == '😀';");
});

test("an error fails hopc's compile in both dialects, after every stage has reported", async () => {
  for (const name of ["3.3/url-syntax", "3.7/url-symbol", "3.3/graph-symbol", "3.7/graph-syntax"]) {
    const request = capture(`${name}/factorial`);
    const count = (await found(operators, request)).length;
    assert.ok(count > 1);
    const { status, text } = await post(`${operators};severity=error+${operators}`, request);
    assert.equal(status, 422);
    assert.ok(text.startsWith(`error[error-found]: the pipeline found ${count} errors, ${count} warnings\n`), text);
    const place = name.includes("url") ? /^factorial\.js@\d+: \w+\[op\]/gm : /^factorial\.js:\d+:\d+: \w+\[op\].*\n.*\n +\| +\^~+$/gm;
    assert.equal(text.match(place).length, 2 * count);
    const reply = await succeed(operators, request);
    if (name.includes("graph")) assert.match(JSON.parse(reply).messages[0], /warning\[op\]/);
  }
});

test("a plain client gets no program that has an error, and a run keeps its findings as messages", async () => {
  for (const query of ["", "?emit=js", "?emit=formatted"]) {
    assert.equal((await post(`no-debugger${query}`, app)).status, 422);
  }
  assert.equal(await succeed("no-debugger?emit=messages", app), "");
  const response = await fetch(`${server.url}/hop/${operators}`, { method: "POST", body: "a + b;" });
  assert.equal(await response.text(), "a + b;");
  const { messages } = await (await fetch(`${server.url}/runs/${response.headers.get("Hopstage-Run")}`)).json();
  assert.deepEqual(messages.map(({ text }) => text), ["warning[op]: +"]);
});

test("hopstage-ignore silences its codes, on the next line only", async () => {
  const cases = [
    ["// hopstage-ignore op\na + b;\nc - d;", "-"],
    ["x; /* hopstage-ignore other,op*/\r\na + b;", ""],
    ["/**\n * hopstage-ignore op\n */\na + b;", ""],
    ["// hopstage-ignore other -- op\na + b;", "+"],
    ["// hopstage-ignore\na + b;", "+"],
    ["// hopstage-ignore ops\na + b;", "+"],
    ["// hopstage-ignore op\n\na + b;", "+"],
    ["a + b; // hopstage-ignore op", "+"],
    ["`\n// hopstage-ignore op\n${a + b}`;", "+"],
  ];
  for (const [source, left] of cases) {
    assert.equal((await found(operators, source)).map(({ message }) => message).join(), left, source);
  }
  await succeed("no-debugger", "// hopstage-ignore no-debugger\ndebugger;");
});

test("hopstage-ignore works on hopc's own graph", async () => {
  server.write("own.mjs", `export const tree = "hopc";
    export default ({ finding, source }) => finding({ begin: source.length - 2, end: source.length }, { message: "m" });`);
  const request = JSON.parse(capture("3.7/graph-symbol/factorial"));
  const ending = (text) => JSON.stringify({ ...request, source: request.source + text });
  assert.equal((await found("own", ending("// hopstage-ignore other\n0;"))).length, 1);
  assert.deepEqual(await found("own", ending("// hopstage-ignore own\n0;")), []);
});

test("a new node gives its position, and no fix", async () => {
  const stage = define(({ program, expression, finding }) => {
    const made = expression(program.nodes[1])`f()`;
    finding(made, { message: "m", fix: "g()" });
    finding(program.nodes[1], { message: "m", fix: { edits: [{ at: made, text: "g()" }] } });
  });
  assert.deepEqual((await found(stage, "a;\nb;")).map(({ begin, fix }) => [begin.line, fix]), [[2, undefined], [2, undefined]]);
});

test("a finding that is stated wrongly says why", async () => {
  const stage = define(({ finding, options }) => finding(...JSON.parse(options.with)));
  const span = (begin, end) => ({ begin, end });
  const overlapping = { edits: [{ at: span(0, 3), text: "" }, { at: span(2, 3), text: "" }] };
  for (const [at, details, why] of [
    [null, { message: "m", severity: "fatal" }, "not `fatal`"],
    [null, { mesage: "m" }, "Did you mean `message`"],
    [null, {}, "`message` must be text"],
    [null, { message: "m", code: "two words" }, "cannot be a finding's code"],
    [span(2, 0), { message: "m" }, "ends before it begins"],
    [span(0, 99), { message: "m" }, "past the end"],
    [span(1, 2), { message: "m" }, "splits a character"],
    [span(-1, 2), { message: "m" }, "two whole numbers"],
    [null, { message: "m", fix: overlapping }, "overlap at byte 2"],
    [null, { message: "m", fix: 1 }, "must be an object"],
    [null, "m", "finding takes a place and"],
    [3, { message: "m" }, "finding takes a node"],
  ]) {
    const { status, text } = await post(`${stage};with=${encodeURIComponent(JSON.stringify([at, details]))}`, "é;");
    assert.ok(status >= 422 && text.includes(why), text);
  }
});
