// Finds the tests of test262, and reads from each one's front matter how it is to be run.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as acorn from "acorn";

/** Paths from the folder, sorted. */
export function testPaths(folder) {
  return ["test/language", "test/annexB/language"].flatMap((part) => {
    const names = readdirSync(join(folder, part), { recursive: true });
    const tests = names.filter((name) => name.endsWith(".js") && !name.includes("_FIXTURE"));
    return tests.sort().map((name) => join(part, name));
  });
}

/** A script is strict if it asks to be, or if `preferStrict` is set and it allows that. */
export function readCase(folder, path, preferStrict) {
  const text = readFileSync(join(folder, path), "utf8");
  const matter = /\/\*---([^]*?)---\*\//.exec(text)?.[1] ?? "";
  const list = (key) => new RegExp(`^\\s*${key}:\\s*\\[(.*?)\\]`, "ms").exec(matter)?.[1].match(/[^\s,]+/g) ?? [];
  const has = (flag) => list("flags").includes(flag);
  const negative = /^\s*negative:([^]*)/m.exec(matter)?.[1];
  const strict = has("onlyStrict") || (preferStrict && !["noStrict", "raw", "module"].some(has));
  const harness = ["assert.js", "sta.js", ...(has("async") ? ["doneprintHandle.js"] : []), ...list("includes")];
  return {
    path,
    source: strict ? `"use strict";\n${text}` : text,
    isModule: has("module"),
    isAsync: has("async"),
    harness: has("raw") ? [] : harness,
    failure: negative && { phase: /phase:\s*(\w+)/.exec(negative)[1], type: /type:\s*(\w+)/.exec(negative)[1] },
  };
}

/** Whether the operator `*` is written. */
export function multiplies(source, isModule) {
  if (!source.replace(/\/\*[^]*?\*\//g, "").includes("*")) return false;
  const pending = [];
  try {
    pending.push(acorn.parse(source, { ecmaVersion: "latest", sourceType: isModule ? "module" : "script" }));
  } catch {
    return / \* /.test(source);
  }
  for (const node of pending) {
    if (node.operator === "*") return true;
    for (const value of Object.values(node)) if (value && typeof value === "object") pending.push(value);
  }
  return false;
}
