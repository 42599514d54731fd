// What a trace holds. Most of these also run in the imitation of Hop.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { captures, hopstage, run, scratchFolder, seededRandom } from "../support/hopstage.mjs";
import { equations, onBothRuntimes, runIn, traced, view, writeTraced } from "../support/traced_programs.mjs";

/** Each call as `caller > equation`. */
function withCallers(file, query) {
  const all = view("observe", file, query).calls;
  return all.map((call) => {
    const parent = call.parent && view("trail", file, "--call", call.parent).start.call.function;
    return `${parent || ""} > ${call.equation}`;
  });
}

onBothRuntimes("values of every type", (options) => {
  const values = `undefined | null | true | 0 | -0 | 63 | -1 | 536870912 | -134217729 | 0.1 | 1e+21 | NaN
    | -Infinity | 12n | "é\\n\\"🙂" | "\\ud83d" | [1, [2, {a: "b"}]] | {"a b": 1}`.split(/\s*\|\s*/);
  const { file } = traced(`function id(x) { return x; }
    ${values.map((value) => `id(${value}); id([${value}][0]);`).join("\n")}
    class Point { constructor() { this.x = 1; this.self = this; } }
    [new Point(), new Map([["k", [1]]]), new Set([1]), new Date(0), /a+/, new RangeError("far"), [1, , 2],
     new Uint32Array(2), Symbol("s"), id, Math.max, "x".repeat(5000), new Array(500).fill(7)].map((x) => show(x));
    function show(x) {}`, options);
  assert.deepEqual(equations(file, "id"), values.map((value) => `id(${value}) = ${value}`));
  assert.deepEqual(view("observe", file, "show", "--width", 40).calls.map((call) => call.arguments[0]), [
    "Point {x: 1, self: <cycle>}", 'Map {"k" => [1]}', "Set {1}", "Date(1970-01-01T00:00:00.000Z)", "/a+/",
    'RangeError("far")', "[1, <empty>, 2]", "Uint32Array [0, 0]", "Symbol(s)", "<id>", "<max>",
    `"${"x".repeat(40)}"…`, `[${"7, ".repeat(14)}… 486 more]`,
  ]);
});

onBothRuntimes("this, constructors, exceptions and outputs", (options) => {
  const { file, stdout } = traced(`
    class Account {
      constructor(cents) { this.cents = cents; }
      take(cents) { if (cents > this.cents) throw new RangeError("too much"); return this.cents -= cents; }
      get rich() { return this.cents > 9; }
    }
    class Savings extends Account { rate = 2; constructor() { super(5); } }
    function tell(account) { console.log("rich:", account.rich); }
    function replaced() { try { throw 1; } finally { return 2; } }
    var account = new Savings();
    account.take(2); tell(account); replaced();
    try { account.take(7); } catch (error) {}
    try { JSON.parse("{"); } catch (error) {}`, options);
  assert.equal(stdout, "rich: false\n");
  assert.deepEqual(equations(file, "Savings"), ["new Savings() = Savings {cents: 5, rate: 2}"]);
  assert.deepEqual(equations(file, "take"), [
    "Savings {cents: 5, rate: 2}.take(2) = 3, leaving this = Savings {cents: 3, rate: 2}",
    'Savings {cents: 3, rate: 2}.take(7) throws RangeError("too much")',
  ]);
  assert.deepEqual(equations(file, "rich in tell"), ["Savings {cents: 3, rate: 2}.rich = false"]);
  assert.deepEqual(equations(file, "replaced"), ["replaced() = 2"]);
  assert.match(equations(file, "JSON.parse")[0], /^JSON.parse\("\{"\) throws SyntaxError/);
  const printed = view("trail", file, "--output", 1, "caller");
  assert.equal(printed.start.call.equation, 'console.log("rich:", false) = undefined');
  assert.equal(printed.steps[0].call.function, "tell");
});

onBothRuntimes("a callback does not take the site of the builtin that calls it", (options) => {
  const { file } = traced(`
    function same(x) { return x; }
    function none() { return "-"; }
    function apply(f, x) { return f(x); }
    "a".replace("a", same); [1].map(none); same.call(null, 2);
    apply(same, 3); apply(same.bind(null, 4), 5); apply(same, 6);`, options);
  assert.deepEqual(withCallers(file, "same"), [
    'replace > same("a") = "a"', "call > same(2) = 2", "apply > same(3) = 3", "f > same(4) = 4", "apply > same(6) = 6",
  ]);
  assert.deepEqual(withCallers(file, "none"), ['map > none() = "-"']);
});

onBothRuntimes("generators are Red A, B and C", (options) => {
  const { file } = traced(`
    function half(n) { return n / 2; }
    function* count(to) { try { for (var i = 1; i <= to; i++) yield i; } catch (e) { half(e); } return "end"; }
    var waiting = count(7), started = count(8), thrown = count(9);
    started.next(); thrown.next(); thrown.throw(4);
    for (var n of count(2)) half(n * 10);
    for (var n of count(3)) break;`, options);
  assert.deepEqual(equations(file, "count"), [
    "count(7) has not started", "count(8) is suspended, yielding 1", 'count(9) = "end", yielding 1',
    'count(2) = "end", yielding 1, 2', 
    // Hop closes a generator without running any of it.
    `count(3) ${options.onHop ? "is suspended" : "was left without a result"}, yielding 1`,
  ]);
  assert.deepEqual(withCallers(file, "half"), ["count > half(4) = 2", "main.js > half(10) = 5", "main.js > half(20) = 10"]);
  const { RedA, RedB } = view("check", file).nodes;
  assert.deepEqual([RedA, RedB], [1, options.onHop ? 2 : 1]);
});

onBothRuntimes("an async call keeps its children across awaits", (options) => {
  const { file } = traced(`
    function mark(x) { return x; }
    async function fails() { await 0; throw "no"; }
    async function a() { try { await fails(); } catch (e) { mark("a " + e); } finally { mark("a done"); } return 1; }
    async function b() { await 0; mark("b"); for await (var x of [1]) mark("b" + x); return mark("b end"); }
    a(); b(); mark("top");`, options);
  assert.deepEqual(withCallers(file, "mark").map((line) => line.replace(/ > mark\("|"\).*/g, ":")).sort(), [
    "a:a done:", "a:a no:", "b:b end:", "b:b1:", "b:b:", "main.js:top:",
  ]);
  assert.deepEqual([...equations(file, "a"), ...equations(file, "fails")], ["a() = 1", 'fails() throws "no"']);
});

test("hopc 3.3's generators and async functions are recorded without a `finally`", () => {
  for (const [name, query, expected] of [
    ["generators", "upTo", /^upTo\(2\) = undefined, yielding 1, 2$/],
    ["async", "double = 8", /^double\(Promise \{fulfilled: 4\}\) = 8$/],
  ]) {
    const folder = scratchFolder();
    writeFileSync(join(folder, `${name}.js`), run("trace", join(captures, `3.3/graph-syntax/${name}.request`), { emit: "js" }));
    const found = equations(runIn(folder, `${name}.js`, { onHop: ["--release", "3.3", "--bridged"] }).file, query);
    assert.match(found.join("\n"), expected);
  }
});

onBothRuntimes("a changed object is shown as it was at each call", (options) => {
  const random = seededRandom(7);
  const pick = (choices) => choices[random(choices.length)];
  const change = () => {
    const [list, map, key] = [pick(["s.list", "s.deep.list"]), pick(["s", "s.deep"]), pick(["a", "b", "c"])];
    const value = pick([String(random(99)), `"t${random(9)}"`, "[1]", "{ k: 2 }", "0.5"]);
    return pick([
      `${map}.${key} = ${value}`, `${map}["${key}" + ""] = ${value}`, `${map}.n++`, `${map}.n *= 1`, `delete ${map}.${key}`,
      `${map}.${key} ??= ${value}`, `[${map}.${key}] = [${value}]`, `${list}.push(${value})`, `${list}.pop()`,
      `${list}.reverse()`, `${list}.shift()`, `${list}[0] = ${value}`, `${list}[${list}.length] = ${value}`,
      `${list}.length = Math.min(${list}.length, 2)`, `${list}?.unshift(${value})`, `[].push.call(${list}, ${value})`,
      `Object.assign(${map}, { ${key}: ${value} })`, "outside()", "[0].forEach(outside)", `viaSetter.x = ${value}`,
      `eval("${map}.n--")`, `s.deep = { list: [${value}], n: 0 }`,
    ]);
  };
  const steps = Array.from({ length: 600 }, (_, step) => `${change()};${random(3) ? "" : ` look(${step});`}`);
  const { file, stdout } = traced(`
    var s = { list: [], n: 0, deep: { list: [], n: 0 } }, seen = [];
    var outside = Function("s", "return function () { s.deep.n += 100; }")(s);
    var viaSetter = Object.defineProperty({}, "x", { set: Function("s", "return function (x) { s.c = x; }")(s) });
    function probe(step, state, setter) {}
    function look(step) { probe(step, s, viaSetter); seen[seen.length] = JSON.stringify(s); }
    ${steps.join("\n")}
    console.log("[" + seen + "]");`, options);
  const calls = view("observe", file, "probe", "--limit", 1000, "--width", 100000).calls;
  assert.ok(calls.length > 150);
  assert.deepEqual(calls.map((call) => (0, eval)(`(${call.arguments[1]})`)), JSON.parse(stdout));
});

onBothRuntimes("detail=calls records identity, and what was thrown", (options) => {
  const { file } = traced(`function id(x) { return x; } var a = [1]; id(a); id([1]); id(a);
    function fail() { throw new Error("seen"); } fail();`, { ...options, pipeline: "trace;detail=calls" });
  const calls = view("observe", file, "id").calls;
  // Without contents, two calls on one object need not be the same.
  assert.deepEqual(calls.map((call) => [call.count, call.equation === calls[0].equation]), [[1, true], [1, false], [1, true]]);
  assert.match(calls[0].equation, /^id\((#\d+)\) = \1$/);
  assert.equal(view("stack", file).error, 'Error("seen")');
});

test("detail=calls leaves out the minor methods of builtins, and not the program's own", () => {
  const { file } = traced(`var own = { push(x) { return x; } };
    for (var target of [[], own, []]) target.push(1, target);
    own.push.call(own, 2); [3].map(own.push);`, { pipeline: "trace;detail=calls" });
  assert.deepEqual(withCallers(file, "push").map((line) => line.replace(/#\d+/, "#")), [
    "main.js > push(1, #) = 1", "main.js > push(2) = 2", "map > push(3) = 3",
  ]);
});

onBothRuntimes("modules share a file, and trusted code has a module and no position", (options) => {
  const folder = scratchFolder();
  const library = `function secret(x) { return x + 1; }
    exports.each = function (f) { return f(secret(1)) + secret(5); };`;
  writeTraced(folder, "trusted.js", library, "trace;trust=trusted.js");
  writeTraced(folder, "partly.js", library, "trace;trust=ea*");
  writeFileSync(join(folder, "plain.js"), library);
  writeTraced(folder, "main.js", `function twice(n) { return 2 * n; }
    for (var name of ["trusted", "partly", "plain"]) console.log(require("./" + name + ".js").each(twice));`);
  const { file, stdout } = runIn(folder, "main.js", options);
  assert.equal(stdout, "10\n10\n10\n");
  assert.deepEqual(readdirSync(folder).filter((name) => name.endsWith(".hat")), ["main.hat"]);
  assert.deepEqual(view("observe", file).functions.filter(({ name }) => name !== "require" && name !== "console.log")
    .map(({ name, calls, module, definition }) => [name, calls, module, definition?.line]), [
    ["twice", 3, "main.js", 1], ["secret", 2, "partly.js", 1],
    ["each", 1, "trusted.js", undefined], ["each", 1, "partly.js", undefined], ["each", 1, undefined, undefined],
  ]);
  assert.deepEqual(withCallers(file, "twice"), ["each > twice(2) = 4"]);
  assert.equal(readFileSync(file, "latin1").split("function secret").length, 2, "one copy of the library's source");
});

test("ES modules that import each other are traced before their top levels run", () => {
  const folder = scratchFolder();
  writeTraced(folder, "main.mjs", `import "./early.mjs"; export function hoisted(x = [1].concat(2)) { return x; }`);
  writeTraced(folder, "early.mjs", `import { hoisted } from "./main.mjs"; console.log(hoisted(), hoisted(3));`);
  const { stdout, stderr } = runIn(folder, "main.mjs", { env: { HOPSTAGE_TRACE: "both.hat" } });
  assert.equal(stdout, "[ 1, 2 ] 3\n", stderr);
  assert.deepEqual(equations(join(folder, "both.hat"), "hoisted"), ["hoisted() = [1, 2]", "hoisted(3) = 3"]);
});

onBothRuntimes("the size cap stops the recording, not the program", (options) => {
  const { file, stdout } = traced(`function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); } console.log(fib(25));`,
    { ...options, pipeline: "trace;cap=0.2" });
  assert.equal(stdout, "75025\n");
  assert.ok(statSync(file).size <= 200000);
  assert.ok(view("check", file).calls > 10000);
  for (const args of [["observe"], ["observe", "fib"], ["stack"], ["check"], ["trail", "--call", "2"], ["detect"]]) {
    assert.match(hopstage(["trace", args[0], file, ...args.slice(1)], { input: "" }).stderr, /size cap/);
  }
});

onBothRuntimes("calls in the program's own exit handler are recorded", (options) => {
  const { file, stdout } = traced(`function bye() { return 1; } process.on("exit", () => console.log(bye()));`, options);
  assert.equal(stdout, "1\n");
  assert.deepEqual(equations(file, "bye"), ["bye() = 1"]);
  assert.deepEqual(view("check", file).notices, []);
});

onBothRuntimes("the recorder survives a stack overflow", (options) => {
  const { file, stdout } = traced(`function down(n, trail) { return down(n + 1, { n: "at " + n }) + 1; }
    function after() { return "after"; }
    for (var i = 0; i < 3; i++) try { down(i / 4); } catch (error) { console.log(error.name, after()); }`, options);
  assert.equal(stdout, "RangeError after\n".repeat(3));
  assert.deepEqual(withCallers(file, "after"), ['main.js > after() = "after"']);
  assert.equal(view("check", file).nodes.RedB, 0);
});

for (const [where, body] of [["a loop", "for (;;);"], ["the event loop", "setInterval(Date.now, 1000);"]]) {
  test(`a process that is killed in ${where} leaves its calls on disk`, async () => {
    const folder = scratchFolder();
    writeTraced(folder, "main.js", `function stuck(why) { ${body} } function outer(n) { stuck("here"); } outer(1);`);
    const child = spawn(process.execPath, ["main.js"], { cwd: folder, timeout: 120000 });
    const closed = once(child, "close");
    const file = join(folder, "main.hat");
    while (child.exitCode === null && !child.killed && !/stuck/.test(hopstage(["trace", "observe", file]).stdout)) await sleep(50);
    child.kill("SIGKILL");
    await closed;
    const stack = view("stack", file);
    assert.equal(stack.reason, "killed");
    assert.match(stack.notices[0], /no end mark/);
    assert.deepEqual(stack.frames.map(({ call }) => call.left), where === "a loop" ? ['stuck("here")', "outer(1)", "<main.js>"] : []);
  });
}

test("an object is shown afresh after each form that can change it", () => {
  const changes = ["[o.n] = [1]", "({ a: [o.n] } = { a: [2] })", "for ([o.n] of [[3]]);", "for (o.n of [4]);", "o.n &&= 5",
    "++o.n", "Object?.assign(o, { n: 7 })", "Object.assign.bind(null, o, { n: 8 })?.().n", "tag``", "delete o?.n"];
  const { file } = traced(`const o = { n: 0 }, tag = Function("o", "return () => o.n = 9")(o);
    function show(x) {}
    show(o); ${changes.map((change) => `${change}; show(o);`).join("\n")}`);
  const states = [...changes.keys()].map((n) => `{n: ${n}}`).concat("{}");
  assert.deepEqual(equations(file, "show"), states.map((state) => `show(${state}) = undefined`));
});

test("a call that has no `finally` of ours ends after the program's own", () => {
  const { file } = traced("function tidy() {} try { try { return; } finally { tidy(); } } finally { tidy(); }");
  assert.deepEqual(withCallers(file, "tidy"), ["main.js > tidy() = undefined"]);
  assert.equal(view("check", file).nodes.RedB, 0);
});
