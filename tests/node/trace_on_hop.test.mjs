// A trace from the imitation of Hop says what a trace from Node says.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { captures, filesIn, hopstage, programs, run, scratchFolder } from "../support/hopstage.mjs";
import { equations, runIn, traced, view, writeTraced } from "../support/traced_programs.mjs";

const hosts = {
  "3.7": ["--release", "3.7", "--bridged"],
  "3.3": ["--release", "3.3", "--bridged"],
};
const sample = (name) => readFileSync(join(programs, name));

// Things are numbered as they are met, and Hop's own names are things.
const unnumbered = (text) => text.replace(/#\d+/g, "#");

/** Each distinct call, with its count. */
function allCalls(file) {
  assert.deepEqual(view("check", file).notices, []);
  return view("observe", file, "_", "--limit", 10000, "--width", 1000).calls.map(({ count, equation }) => `${count} ${unnumbered(equation)}`);
}

// hopc names a function or a class by its place, and a generator object after its function.
const hopsOwnName = /(?<=<)fun@[\w.-]+:\d+(?=>)|[\w-]+\.js:\d+(?= \{)|\b(?:both|upTo|gen)(?=#)/;

function assertSameButForNames(onHop, onNode) {
  const [found, expected] = [onHop, onNode].map(({ file }) => allCalls(file));
  const renamed = found.map((line, index) => {
    const parts = line.split(hopsOwnName).map((part) => part.replace(/[^\w ]/g, (sign) => (sign < "~" ? `\\${sign}` : sign)));
    return new RegExp(`^${parts.join("[\\w. ]*")}$`).test(expected[index]) ? expected[index] : line;
  });
  assert.deepEqual(renamed, expected);
  assert.deepEqual([onHop.stdout, onHop.stderr], [onNode.stdout, ""]);
  return found.length;
}

// A bridged function has no text in the imitation.
const printsText = ["function-text.js", "non-ascii-offset.js"];

for (const [release, onHop] of Object.entries(hosts)) {
  test(`${release}: each sample script's equations are those from Node`, () => {
    const folder = scratchFolder();
    const runtime = join(folder, "recorder.cjs");
    writeFileSync(runtime, hopstage(["runtime", "trace"]).stdout);
    const loads = [];
    for (const name of filesIn(programs, ".js").map((path) => basename(path))) {
      const capture = join(captures, release, "graph-syntax", name.replace(/js$/, "request"));
      const isCaptured = existsSync(capture);
      // 3.3 cannot compile the others.
      if ([...printsText, "function-name.js"].includes(name) || (release === "3.3" && !isCaptured)) continue;
      const pipeline = `trace;runtime=${encodeURIComponent(runtime)}`;
      writeFileSync(join(folder, name), run(pipeline, isCaptured ? capture : join(programs, name), { emit: "js" }));
      loads.push(`require("./${name}");`);
    }
    writeFileSync(join(folder, "all.js"), loads.join("\n"));
    const [hop, node] = [onHop, false].map((host) => {
      const file = join(folder, `${Boolean(host)}.hat`);
      return { ...runIn(folder, "all.js", { onHop: host, env: { HOPSTAGE_TRACE: file } }), file };
    });
    assert.ok(assertSameButForNames(hop, node) > 150 && loads.length >= 35);
  });
}

test("the samples that print functions' texts or names differ only in Hop's names", () => {
  const both = (name) => [[], false].map((onHop) => traced(sample(name), { name, onHop }));
  for (const name of printsText) assertSameButForNames(...both(name));
  const [hop, node] = both("function-name.js").map(({ file }) =>
    allCalls(file).map((line) => line.replace(/(fun@)?function-name\.js:\d+|brew|pour|Kettle|stir|garnish/g, "NAME")));
  assert.deepEqual(hop, node);
});

test("3.7: the sample modules' equations are those from Node", () => {
  const [hop, node] = [true, false].map((onHop) => {
    const folder = scratchFolder();
    for (const name of ["geometry.mjs", "imports.mjs"]) writeTraced(folder, name, sample(name), onHop ? "trace;host=any" : "trace");
    return runIn(folder, "imports.mjs", { onHop, env: { HOPSTAGE_TRACE: "imports.hat" } });
  });
  assert.ok(assertSameButForNames(hop, node) > 1);
});

for (const [name, query, expected] of [
  ["async.js", "double", ["double(Promise {fulfilled: 4}) = 8"]],
  ["generators.js", "both", ['both() = "answer", yielding _, "ask"']],
  ["exceptions.js", "RangeError", ['new RangeError("too big") = RangeError("too big")']],
  ["buggy-sort.js", "log", ['console.log("1,2", false) = undefined']],
  ["classes.js", "log", ['console.log(2.5) = undefined']],
  ["inheritance.js", "Shape", ['new Shape("square") = Square {name: "square"}', 'new Shape("square") = inheritance.js {name: "square"}']],
  ["callbacks.js", "map", ["[5, 10].map(<fun@callbacks.js>) = [5, 55]"]],
  ["callbacks.js", "_ in map", ["<callback of map, callbacks.js>(5) = 5", "<callback of map, callbacks.js>(10) = 55"]],
]) {
  test(`${name}, traced as source, has the right calls of ${query} on Hop`, () => {
    const found = equations(traced(sample(name), { name, onHop: [] }).file, query);
    assert.deepEqual(found.map((line) => unnumbered(line).replace(/\.js:\d+/, ".js")), expected);
  });
}

test("nested calls and assignments keep their receivers, though Hop reads a variable late", () => {
  const source = `
    function box(id) { return { id, with(x, y) { return box(this.id + "(" + [x.id, y ? y.id : ""] + ")"); }, key() { return "with"; } }; }
    var a = { b: box("b"), c: box("c"), d: { e: box("e") } };
    a.d.slot = a.b.with(a.c.with(a.d.e).with(a.b), a.d.e.with(a.c)).with(a.c.other = a.d.e.with(a.b));
    a.b.with(a.c)[a.d.e.key()](a.d.e[a.c.key()](a.b));
    new (a.b.with(a.c).constructor)(a.d.e.key());
    function show(x) {} show(a);
    console.log(a.d.slot.id, a.c.other.id);`;
  const [node, hop] = [false, true].map((onHop) => traced(source, { onHop }));
  assert.equal(hop.stdout, "b(c(e,)(b,),e(c,))(e(b,),) e(b,)\n", hop.stderr);
  assertSameButForNames(hop, node);
});

test("on Hop, a callback is told from a builtin that has its name and length", () => {
  const source = `const map = (x) => x; [1].map(map);
    const gen = function* (x) { yield x; }; for (const x of gen(2));
    class Odd extends Error { get message() { console.log("ran"); } } map(new Odd());`;
  const [node, hop] = [false, true].map((onHop) => traced(source, { onHop }));
  assert.equal(hop.stdout, "");
  assertSameButForNames(hop, node);
});

test("for hopc, a function that pauses gets no `finally`, and still reports what it throws", () => {
  const code = run("trace;runtime=recorder.cjs", join(captures, "3.7/graph-syntax/async.request"), { emit: "js" });
  assert.doesNotMatch(code, /finally \{/);
  const folder = scratchFolder();
  const whole = run("trace", join(captures, "3.7/graph-syntax/async.request"), { emit: "js" });
  writeFileSync(join(folder, "async.js"), `${whole}\ndouble(Promise.reject(3)).catch(Boolean);`);
  const found = equations(runIn(folder, "async.js", { onHop: true }).file, "double").map(unnumbered);
  assert.deepEqual(found, ["double(Promise {fulfilled: 4}) = 8", "double(Promise {rejected: 3}) throws 3"]);
});
