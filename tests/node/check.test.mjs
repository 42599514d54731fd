// `hopstage check`.
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { hopstage, scratchFolder } from "../support/hopstage.mjs";
import { examples } from "../support/stage_folder.mjs";

const folder = scratchFolder();
const files = {
  "sum.js": "console.log(require.main === module, require('./six.js') + 1);",
  "six.js": "module.exports = 6;",
  "product.js": "console.log('first');\nconsole.log(require('./six.js') * 7);",
  "product.mjs": "import six from './six.js';\nconsole.log(six * 7);",
  "status.js": "process.exitCode = 1 * 0;",
  "warns.js": "console.error(2 * 3);",
  "throws.js": "if (2 * 3 < 6) null.x;",
  "fails.js": "null.x;",
  "random.js": "console.log(Math.random());",
  "text.js": "console.log(String(function(){/* kept */}));",
  "endless.js": "if (2 * 3 < 6) setTimeout(() => {}, 60000);",
  "broken.js": "let 1;",
};
for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
const check = (...args) => hopstage(["check", ...args, "--stages", examples], { cwd: folder });

test("programs that behave the same pass, and no file is left", () => {
  const { stdout, status } = check("multiply-to-add+cover", "sum.js", "fails.js");
  assert.equal(
    stdout,
    "sum.js: same\nfails.js: same, though it exited with status 1\n2 of 2 behave the same\n",
  );
  assert.equal(status, 0);
  assert.deepEqual(readdirSync(folder).sort(), Object.keys(files).sort());
});

test("a change is traced to its stage", () => {
  const { stdout, status } = check("stats+multiply-to-add+identity", "product.js");
  const report = "  line 2 of standard output\n    before: `42`\n    after:  `13`\n";
  assert.equal(stdout, `product.js: changed by multiply-to-add\n${report}0 of 1 behave the same\n`);
  assert.equal(status, 1);
});

test("modules, exit statuses, standard error and exceptions count", () => {
  const { stdout } = check("multiply-to-add", "product.mjs", "status.js", "warns.js", "throws.js");
  assert.match(stdout, /product\.mjs: changed by multiply-to-add\n.*\n.*`42`/);
  assert.match(
    stdout,
    /status\.js: changed.*\n {2}before, it exited with status 0; after, it exited with status 1/,
  );
  assert.match(stdout, /warns\.js: changed.*\n {2}line 1 of standard error/);
  assert.match(stdout, /throws\.js: changed.*\n.*\n {2}TypeError: Cannot read/);
});

test("no stage is blamed for what it did not do, and one bad file does not stop the rest", () => {
  const { stdout, status } = check("identity", "random.js", "text.js", "broken.js", "absent.js", "six.js");
  assert.match(stdout, /random\.js: cannot be checked, as two runs with no stage differ/);
  assert.match(stdout, /text\.js: same/);
  assert.match(stdout, /broken\.js: error.*broken\.js:1:.*absent\.js: error.*six\.js: same\n2 of 5/s);
  assert.equal(status, 1);
});

test("a program that no longer ends has changed", () => {
  const { stdout } = check("multiply-to-add", "endless.js", "--run-timeout", "4");
  assert.match(stdout, /changed by multiply-to-add\n.*after, it ran out of time/);
});
