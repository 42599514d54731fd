// The assertions of the checks, which stay untraced. A first run saves what the package gives, and
// later runs must give the same.
const assert = require("node:assert/strict");
const { existsSync, readFileSync, writeFileSync } = require("node:fs");

const path = `${__dirname}/expected.json`;
const expected = existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
const given = [];
if (!expected) process.on("exit", () => writeFileSync(path, JSON.stringify(given)));

// Runs are compared, so the clock stands still.
Date.now = () => 1_000_000;

function same(value) {
  const text = JSON.stringify([value], (_, part) => (typeof part === "bigint" || part instanceof Error ? String(part) : part));
  if (expected) assert.equal(text, expected[given.length]);
  given.push(text);
}

function refuses(action) {
  let outcome;
  try {
    action();
  } catch (error) {
    outcome = error;
  }
  same(outcome);
}

module.exports = { same, refuses };
