// Source maps, checked against Node's stack traces, trace-mapping and TypeScript's compiler.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { AnyMap, TraceMap, eachMapping, originalPositionFor } from "@jridgewell/trace-mapping";
import { tokenizer } from "acorn";
import ts from "typescript";
import { folderWith, hopstage, run, seededRandom, serve } from "../support/hopstage.mjs";

const tokensOf = (code) => [...tokenizer(code, { ecmaVersion: "latest", locations: true })];
const inlineMap = (code) => JSON.parse(Buffer.from(/base64,(\S*)\s*$/.exec(code)[1], "base64").toString());
const withMap = (code, map) => `${code}\n//# sourceMappingURL=data:application/json;base64,${btoa(JSON.stringify(map))}\n`;
const stackOf = (cwd, file) => spawnSync("node", ["--enable-source-maps", file], { cwd, encoding: "utf8" }).stderr;

test("Node's stack traces lead to the source, from another folder and through awkward names", () => {
  const name = "src/a #1 é%20?.js";
  const source = '// One\r\nfunction fail(n) {\r\n  "😀"; throw new Error(n * 2);\r\n}\r\nfail(1);\r\n';
  for (const [where, pipeline, emit] of [
    ["inline", "cover+js2http", "js"],
    ["file", "cover+js2http", "js"],
    ["file", "trace", "formatted"],
  ]) {
    const cwd = folderWith({ [name]: source, "out/keep": "" });
    assert.equal(run(pipeline, name, { cwd, emit, args: ["--source-map", where, "-o", "out/b #2.js"] }), "");
    const stack = stackOf(cwd, "out/b #2.js");
    assert.ok(stack.includes(`${join(cwd, name)}:3:15`), stack);
    assert.ok(stack.includes(`${join(cwd, name)}:5:`), stack);
    assert.equal(existsSync(join(cwd, "out/b #2.js.map")), where === "file");
    if (where === "inline") continue;
    const map = JSON.parse(readFileSync(join(cwd, "out/b #2.js.map"), "utf8"));
    assert.deepEqual([map.file, map.sources], ["b #2.js", ["../src/a%20%231%20%C3%A9%2520%3F.js"]]);
    assert.deepEqual(map.sourcesContent, [source]);
  }
});

test("each name leads to itself, whatever the line ends and the characters before it", () => {
  const random = seededRandom(426);
  const gaps = [" ", "\n", "\r\n", "\r", "\u2028", "\u2029", "/* é😀 */", "// 𝒳\n", "/*\r\n*/"];
  const words = Array.from({ length: 60 }, (_, n) => `var v${n} = f${n} ( "😀" , 𝒳${n} * é${n} ) ;`).join(" ");
  const source = words.replaceAll(" ", () => gaps[random(gaps.length)]);
  const places = new Map(tokensOf(source).map(({ value, loc }) => [value, loc.start]));
  const cwd = folderWith({ "a.js": source });
  for (const emit of ["js", "formatted"]) {
    const code = run("js2http", "a.js", { cwd, emit, args: ["--source-map", "inline"] });
    const map = new TraceMap(inlineMap(code));
    const names = tokensOf(code).filter(({ type }) => type.label === "name");
    assert.equal(names.length, 240);
    for (const { value, loc } of names) {
      assert.deepEqual(originalPositionFor(map, loc.start), { source: "a.js", ...places.get(value), name: value });
    }
  }
});

test("a runtime leads nowhere, and the program around it still leads home", () => {
  for (const [pipeline, file] of [
    ["cover", "a.js"],
    ["trace", "a.mjs"],
  ]) {
    const cwd = folderWith({ [file]: "mine();\nfunction mine() {}\n" });
    const code = run(pipeline, file, { cwd, args: ["--source-map", "inline"] });
    const map = new TraceMap(inlineMap(code));
    const tokens = tokensOf(code);
    const mapped = tokens.filter(({ loc }) => originalPositionFor(map, loc.start).source !== null);
    assert.ok(tokens.length > 400 && mapped.length < 150, `${mapped.length} of ${tokens.length}`);
    assert.ok(!mapped.includes(tokens[0]) && !mapped.includes(tokens.at(-1)));
    assert.ok(mapped.filter(({ value }) => value === "mine").length >= 2);
    assert.deepEqual(map.names, ["mine"]);
  }
});

const TYPED = "interface A { n: number }\n\nenum E { One }\nfunction fail(a: A): never {\n  throw new Error(`${a.n * 2}`);\n}\nfail({ n: E.One });\n";
const compiled = (compilerOptions) =>
  ts.transpileModule(TYPED, { fileName: "my app.ts", compilerOptions: { target: "es2020", ...compilerOptions } });

test("TypeScript's map is composed with ours, and its comment goes", () => {
  const beside = compiled({ sourceMap: true, sourceRoot: "../../src" });
  for (const [files, original] of [
    [{ "lib/app.js": compiled({ inlineSourceMap: true, inlineSources: true }).outputText }, "lib/my app.ts"],
    [{ "lib/app.js": beside.outputText.replace("URL=", "URL=maps/"), "lib/maps/my app.js.map": beside.sourceMapText }, "src/my app.ts"],
  ]) {
    const cwd = folderWith({ ...files, [original]: TYPED, "out/deep/keep": "" });
    symlinkSync("lib/app.js", join(cwd, "link.js"));
    const result = hopstage(["run", "cover", "link.js", "--source-map", "file", "-o", "out/deep/b.js"], { cwd });
    assert.deepEqual([result.status, result.stderr], [0, ""]);
    const stack = stackOf(cwd, "out/deep/b.js");
    assert.ok(stack.includes(`${join(cwd, original)}:5:9`) && stack.includes(`${join(cwd, original)}:7:`), stack);
    const code = readFileSync(join(cwd, "out/deep/b.js"), "utf8");
    assert.deepEqual(code.match(/^\/\/# sourceMappingURL.*/gm), ["//# sourceMappingURL=b.js.map"]);
    const { sources } = JSON.parse(readFileSync(join(cwd, "out/deep/b.js.map"), "utf8"));
    assert.equal(new URL(sources[0], pathToFileURL(join(cwd, "out/deep/b.js"))).href, pathToFileURL(join(cwd, original)).href);
  }
});

test("an index map keeps its sources, names and ignored files", () => {
  const section = (column, source, name, more) => ({
    offset: { line: 0, column },
    map: { version: 3, sources: [source], names: [name], mappings: "AAEIA,C", ...more },
  });
  const earlier = {
    version: 3,
    sections: [section(0, "one.ts", "first"), section(3, "webpack://app/two.ts", "second", { ignoreList: [0], sourcesContent: ["2"] })],
  };
  const cwd = folderWith({ "a.js": withMap("a; b;", earlier) });
  const map = JSON.parse(run("identity", "a.js", { cwd, emit: "map" }));
  const placesIn = (traced) => {
    const found = [];
    eachMapping(traced, ({ source, originalLine, originalColumn, name }) => source && found.push([source, originalLine, originalColumn, name]));
    return found;
  };
  assert.deepEqual(placesIn(new TraceMap(map)), placesIn(new AnyMap(earlier)));
  assert.deepEqual([map.names, map.ignoreList, map.sourcesContent], [["first", "second"], [1], [null, "2"]]);
});

test("an input's map that cannot be used is reported, and ours leads to the input", () => {
  const plain = { version: 3, sources: ["x.ts"], names: [] };
  for (const [text, cause] of [
    ["f();\n//# sourceMappingURL=gone.map", /No such file/],
    ["f();\n/*# sourceMappingURL=. */", /directory/],
    ["f();\n//# sourceMappingURL=data:application/json;base64,e*30", /not base64/],
    ["f();\n//# sourceMappingURL=data:application/json,%7B", /parse error/],
    [withMap("f();", []), /left out/],
    [withMap("f();", { ...plain, version: 2, mappings: "" }), /`version`/],
    [withMap("f();", { ...plain, mappings: "ACAA" }), /past `sources`/],
    [withMap("f();", { ...plain, mappings: "AAAAA" }), /past `names`/],
    [withMap("f();", { ...plain, mappings: "AA" }), /2 or 3/],
    [withMap("f();", { ...plain, mappings: "AADA" }), /range/],
    ...[2e92, -1, 2 ** 32, 0.5].map((line) => [
      withMap("f();", { version: 3, sections: [{ offset: { line, column: 0 }, map: { ...plain, mappings: "" } }] }),
      /section's `line`/,
    ]),
    [withMap("f();", { ...plain, mappings: "gggggggggggggggA" }), /bad number/],
  ]) {
    const { stdout, stderr } = hopstage(["run", "identity", "a.js", "--source-map", "inline"], { cwd: folderWith({ "a.js": text }) });
    assert.match(stderr, /^a\.js:2:1: the source map/);
    assert.match(stderr, cause);
    assert.deepEqual(inlineMap(stdout).sources, ["a.js"]);
    assert.equal(stdout.match(/sourceMappingURL/g).length, 1);
  }
});

test("a message says when an edit outdates the map that the text still names", () => {
  const cwd = folderWith({ "a.js": "a.b;\n//# sourceMappingURL=a.js.map\n" });
  const said = (pipeline, ...flags) => hopstage(["run", pipeline, "a.js", ...flags], { cwd }).stderr;
  assert.match(said("js2http"), /a\.js:2:1: this source map does not fit/);
  assert.equal(said("identity"), "");
  assert.equal(said("js2http", "--emit", "formatted"), "");
});

test("the server composes an inline map, and opens no file for a client", async (t) => {
  const { outputText, sourceMapText } = compiled({ sourceMap: true });
  const cwd = folderWith({ "a.js": outputText, "my app.js.map": sourceMapText });
  const server = await serve([], { cwd });
  t.after(server.stop);
  const post = async (query, body) => (await fetch(`${server.url}/hop/js2http?file=a.js&${query}`, { method: "POST", body })).text();
  assert.deepEqual(inlineMap(await post("source-map=inline", outputText)).sources, ["a.js"]);
  assert.deepEqual(inlineMap(await post("source-map=inline", compiled({ inlineSourceMap: true }).outputText)).sources, ["my%20app.ts"]);
  for (const query of ["source-map=file", "source-map=yes", "source-map=inline&emit=json", "source-map=inline&emit=map"]) {
    assert.match(await post(query, "1;"), /bad-source-map-option/);
  }
});
