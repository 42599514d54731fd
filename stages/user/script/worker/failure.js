// Turns what a script threw into the command `fail`: a message, a stack, and the place if known.
"use strict";
const { readFileSync } = require("node:fs");
const { fileURLToPath } = require("node:url");
const { inspect, types } = require("node:util");
const vm = require("node:vm");

const LONGEST_MESSAGE = 2000;
const LONGEST_LINE = 200;
// What Node puts before the stack of a syntax error: the place, the line, and a caret.
const SYNTAX_PLACE = /^(?<file>(?:file:|\/).*):(?<line>\d+)\n.*\r?\n(?<indent>[ \t]*)/;
const NOT_IN_MODULE = /^The requested module '(@hop\/)?hopc' does not provide/;
const FRAME = /^ {4}at (?:.*? \(|async )?(?<file>(?:file:|\/).*):(?<line>\d+):(?<column>\d+)\)?$/gm;

/** Node knows the place of a module's syntax error, but adds it only on leaving `vm`. @param {Error} error */
function stackWithPlace(error) {
  if (!(error instanceof SyntaxError) || SYNTAX_PLACE.test(String(error.stack))) return error.stack;
  try {
    vm.runInNewContext("throw error", { error });
  } catch {
    // That was the point.
  }
  return error.stack;
}

/** @param {string} file @param {number} line @param {number} column */
function excerptOf(file, line, column) {
  let text;
  try {
    text = new TextDecoder().decode(readFileSync(file)).split(/\r\n?|\n/)[line - 1];
  } catch {
    return "";
  }
  if (!text || text.length > LONGEST_LINE) return "";
  return `    ${text}\n    ${text.slice(0, column - 1).replace(/[^\t]/g, " ")}^\n`;
}

/** @param {string} stack */
function placeIn(stack) {
  const frames = [...stack.matchAll(FRAME)].map((match) => match.groups);
  const own = frames.find((frame) => !frame?.file.includes("/node_modules/"));
  const found = SYNTAX_PLACE.exec(stack)?.groups ?? own ?? frames[0];
  if (!found) return [];
  const file = found.file.startsWith("file:") ? fileURLToPath(found.file) : found.file;
  const line = Number(found.line);
  const column = found.column ? Number(found.column) : found.indent.length + 1;
  return [file, line, column, excerptOf(file, line, column)];
}

/** @param {unknown} thrown */
function failureOf(thrown) {
  // One from the thread of the module hooks is a copy.
  if (!types.isNativeError(thrown) && !(thrown instanceof Error)) {
    return ["fail", `the stage threw ${inspect(thrown).slice(0, LONGEST_MESSAGE)}`, ""];
  }
  const stack = String(stackWithPlace(thrown));
  const advice = NOT_IN_MODULE.test(thrown.message)
    ? ". Templates, bindings and the like are in the stage's argument: function ({ expression }) {...}"
    : "";
  const message = `${thrown.name}: ${thrown.message}${advice}`.slice(0, LONGEST_MESSAGE);
  return ["fail", message, stack, ...placeIn(stack)];
}

module.exports = { failureOf };
