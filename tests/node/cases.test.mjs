// `hopstage test`: the cases beside users' stages, and those of the examples.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith, hopstage, scratchFolder } from "../support/hopstage.mjs";
import { capture, examples, writeStage } from "../support/stage_folder.mjs";

const DOUBLE = `module.exports = ({ ast, hopc, options, finding, message, report }) => {
  hopc.rewrite(ast, { J2SNumber(node) {
    if (node.val === 0) finding(node, { severity: "error", message: "zero" });
    if (node.val === 7) message("seven");
    if (node.val === 13) throw new Error("unlucky");
    report("last.json", node.val);
    node.val *= Number(options.by ?? 2);
  } });
};`;

/** A project whose folder `stages` has the stage `double`, and these files among its cases. */
function project(files) {
  const cwd = scratchFolder();
  const path = (name) => join(cwd, "stages/double.cases", name);
  mkdirSync(path("."), { recursive: true });
  writeStage(join(cwd, "stages"), "double.js", DOUBLE);
  folderWith(files, path("."));
  return {
    cwd,
    path,
    read: (name) => readFileSync(path(name), "utf8"),
    files: () => readdirSync(path(".")).sort(),
    test: (...args) => hopstage(["test", ...args], { cwd }),
  };
}

test("every example stage has cases, and they pass", () => {
  const { status, stdout, stderr } = hopstage(["test", "--stages", examples]);
  assert.equal(status, 0, stdout + stderr);
  const tested = new Set([...stdout.matchAll(/^ok +(.*)\//gm)].map(([, stage]) => stage));
  const stages = readdirSync(examples).filter((name) => !/^[._]|\.cases$/.test(name));
  assert.deepEqual([...tested].sort(), stages.map((name) => name.replace(/\.\w+$/, "")).sort());
});

test("a failure shows a diff that patch applies, and the other cases still run", () => {
  const { cwd, read, test } = project({
    "a.js": "f(1);\n",
    "a.output.js": "f(3);\n",
    "b.js": "f(2);\n",
    "b.output.js": "f(4);\n",
    "c.js": "f();\n",
  });
  const { status, stdout } = test();
  assert.equal(status, 1);
  assert.match(
    stdout,
    /^FAILED +double\/a\n.*^-f\(3\);\n\+f\(2\);\nok +double\/b\nok +double\/c\n2 passed, 1 failed\n$/ms,
  );
  execFileSync("patch", ["-p0"], { cwd, input: stdout });
  assert.equal(read("a.output.js"), "f(2);\n");
  assert.equal(test().status, 0);
});

test("what has no file must not happen, and --update writes just what is needed", () => {
  const { files, read, test } = project({
    "edit.mjs": "export default 1;\n",
    "finding.js": "0;\n",
    "option.js": "7;\n",
    "option.pipeline": "double;by=1\n",
    "quiet.js": "f();\n",
    "quiet.output.js": "stale();\n",
    "quiet.findings": "stale\n",
    "report.v2.js": "4;\n",
    "report.v2.last.json.report": "",
    "saved.request": capture("3.7/graph-symbol/factorial"),
  });
  const before = files();
  assert.match(test().stdout, /^0 passed, 6 failed$/m);
  assert.deepEqual(files(), before);
  const { status, stdout } = test("--update");
  assert.deepEqual([status, stdout.split("\n").at(-2)], [0, "0 passed, 6 updated, 0 failed"]);
  assert.deepEqual(
    files().filter((name) => !before.includes(name)),
    ["edit.output.mjs", "finding.findings", "option.messages", "report.v2.output.js", "saved.output.js"],
  );
  assert.deepEqual(
    before.filter((name) => !files().includes(name)),
    ["quiet.findings", "quiet.output.js"],
  );
  assert.equal(read("edit.output.mjs"), "export default 2;\n");
  assert.match(read("finding.findings"), /^finding\.js:1:1: error\[double\]: zero\n/);
  assert.equal(read("option.messages"), "seven\n");
  assert.equal(read("report.v2.last.json.report"), "4\n");
  assert.match(read("saved.output.js"), /factorial\(10\)|= 10\b/);
  assert.match(test().stdout, /^6 passed, 0 failed$/m);
});

test("an update accepts an error only where a file asks for one", () => {
  const { files, path, read, test } = project({ "a.js": "13;\n" });
  const refused = test("--update");
  assert.equal(refused.status, 1);
  assert.match(refused.stdout, /FAILED +double\/a\nerror\[stage-failed\]: Error: unlucky\n.*double\.js:5/s);
  assert.deepEqual(files(), ["a.js"]);
  writeFileSync(path("a.error"), "");
  assert.equal(test("--update").status, 0);
  assert.equal(read("a.error"), "error[stage-failed]: Error: unlucky\n");
  assert.equal(test().status, 0);
  writeFileSync(path("a.js"), "f();\n");
  assert.match(test("--update").stdout, /FAILED.*\n.*succeeded, but .*a\.error expects an error/);
});

test("line ends, a byte-order mark and the last newline do not count", () => {
  const files = {
    "a.js": "7;\n1;\n",
    "a.output.js": "21;\n3;\n",
    "a.messages": "seven\n",
    "a.pipeline": "double;by=3\n",
  };
  const saved = (text) => `\ufeff${text.trimEnd().replaceAll("\n", "\r\n")}`;
  for (const name of Object.keys(files)) {
    const { status, stdout } = project({ ...files, [name]: saved(files[name]) }).test();
    assert.equal(status, 0, stdout);
  }
});

test("cases are chosen by name, from any folder, for any kind of stage", () => {
  const { cwd, test } = project({
    "a.js": "f();",
    "b.js": "1;",
    "_shared.js": "1;",
    "../js2http.cases/access.js": "f();",
    "../quiet.cases/any.js": "1;",
  });
  writeStage(join(cwd, "stages"), "quiet", "#!/bin/sh\n");
  assert.equal(
    test("double/a", "js2http", "quiet").stdout,
    "ok      double/a\nok      js2http/access\nok      quiet/any\n3 passed, 0 failed\n",
  );
  assert.equal(hopstage(["test", "double/a"], { cwd: join(cwd, "stages") }).status, 0);
  assert.match(test("double/c").stderr, /`double\/c` names no case.*Did you mean `double\/a`/s);
  assert.match(test("duble").stderr, /Did you mean `double`/);
});

test("nothing that was meant to be checked is passed over", () => {
  for (const [files, pattern] of [
    [{}, /double\.cases holds no case/],
    [{ "a.js": "", "a.finding": "" }, /a\.finding belongs to no case/],
    [{ "a.mjs": "", "a.output.js": "" }, /a\.output\.js belongs to no case/],
    [{ "a.js": "", "b.last.report": "" }, /b\.last\.report belongs to no case/],
    [{ "a.js": "", "more/b.js": "" }, /more belongs to no case/],
    [{ "a.js": "", "a.mjs": "" }, /a\.mjs has the name of another case/],
    [{ "a.js": "", "a.pipeline": "identity" }, /a\.pipeline does not name the stage double/],
    [{ "a.js": "", "a.none.report": "" }, /`none` is neither/],
    [{ "a.js": "", "../duble.cases/a.js": "", "../duble.cases/a.error": "" }, /no stage `duble`/],
  ]) {
    const { status, stdout, stderr } = project(files).test("--update");
    assert.match(stdout + stderr, pattern);
    assert.equal(status, 1);
  }
  const { path, test } = project({});
  rmSync(path("."), { recursive: true });
  assert.match(test().stderr, /error\[no-cases\]: stages has no folder NAME\.cases/);
});

test("--stages wins over its variable, and another command's variable does no harm", () => {
  const { cwd } = project({ "a.js": "f(x);\n" });
  const env = { ...process.env, HOPSTAGE_STAGES: examples, HOPSTAGE_PORT: "tcp://builds:8888" };
  const { stdout, stderr } = hopstage(["test", "--stages", "stages"], { cwd, env });
  assert.equal(stdout, "ok      double/a\n1 passed, 0 failed\n", stderr);
});
