// The imitation of Hop differs from Node in each way that Hop was measured to.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../support/hopstage.mjs";
import { runIn } from "../support/traced_programs.mjs";

// A function's body; then what it gives on Node, on 3.7 and on 3.3.
const differences = [
  ["var x = 1; return Array.of(x, x = 2);", "1,2", "2,2", "2,2"],
  ["var x = 'a'; return x.concat(x = 'b');", "ab", "bb", "bb"],
  ["var x; return Array.of(x = 1, ...[x], x = 2);", "1,1,2", "1,1,2", "1,1,2"],
  ["var seen = []; function* g() { try { return 8; } catch (e) { seen.push(e); throw e; } finally { seen.push('f'); } } return [g().next().value, seen];",
    "8,f", "8,8,f", "8,"],
  ["function* g() { try { try { throw 1; } catch (e) { yield 'inner'; } } catch (e) { yield 'outer'; } } return g().next().value;",
    "inner", "inner", "outer"],
  ["var ran = false; function* g() { try { yield; } finally { ran = true; } } for (var x of g()) break; return ran;", "true", "false", "false"],
  ["function* g() {} return g().constructor.name;", "", "g", "g"],
  ["var got; class A {} new (class extends A { constructor() { got = super(); } })(); return typeof got;", "object", "undefined", "undefined"],
  ["var f = function () {}, C = class {}; return [f.name, C.name].join().replace(/:\\d+/g, '');", "f,C", "fun@a.js,a.js", "fun@a.js,a.js"],
  ["var e = new Error('m'); return [e.message, !Object.getOwnPropertyDescriptor(e, 'message')];", "m,false", "m,true", "m,false"],
  ["return [(x) => x, /native/.test([].map)];", "(x) => x,true", "[Function],false", "(x) => x,true"],
  ["return JSON.stringify([{ ...Array(200).fill(0) }]).length;", "1493", "RangeError", "1493"],
  ["return new Set(JSON.stringify(Array(200).fill(0))).size;", "4", "4", "4"],
  ["var m = new Map(); for (var i = 0; i < 20000; i++) m.set(i, i); return m.size;", "20000", "20000", "RangeError"],
  ["return [typeof globalThis, typeof Buffer.alloc, typeof Buffer.from].join().includes('undefined');", "false", "false", "true"],
  ["return [global.WeakRef, global.queueMicrotask, Math.imul, global.TextEncoder].some(Boolean);", "true", "false", "false"],
  ["return require('fs').writeSync(1, new Uint8Array(0), 0, 0, null);", "0", "TypeError", "TypeError"],
  ["require('fs').mkdirSync('p/q', { recursive: true }); return 'made';", "made", "made", "Error"],
  ["return process.versions.hop;", "undefined", "3.7.0", "3.3.0"],
];

for (const [column, release] of [undefined, "3.7", "3.3"].entries()) {
  test(`the measured differences, on ${release ?? "Node"}`, () => {
    const folder = scratchFolder();
    const checks = differences.map(([body]) =>
      `try { console.log(String((function () { ${body} })())); } catch (error) { console.log(error.name); }`);
    writeFileSync(join(folder, "a.js"), `${checks.join("\n")}
      process.exitCode = 5;
      process.on("exit", () => console.log("first")); process.on("exit", () => console.log("last"));`);
    const { stdout, stderr, status } = runIn(folder, "a.js", { onHop: release && ["--release", release] });
    const handlers = release === "3.7" ? ["last"] : ["first", "last"];
    assert.deepEqual(stdout.split("\n"), [...differences.map((row) => row[column + 1]), ...handlers, ""], stderr);
    assert.equal(status, release ? 0 : 5);
  });
}
