// The tutorial's pages as written, the TypeScript declarations, and the C++ example project.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { binary, captures, hopstage, root, run, scratchFolder, serve } from "../support/hopstage.mjs";
import { examples, installStandInHopc } from "../support/stage_folder.mjs";

function succeed(command, args, options) {
  const result = spawnSync(command, args, { encoding: "utf8", ...options });
  assert.equal(result.status, 0, result.stdout + result.stderr);
  return result.stdout;
}

function stepsOf(name) {
  const page = readFileSync(join(root, "docs", name), "utf8");
  const steps = [...page.matchAll(/```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?/gs)];
  assert.equal(steps.length, page.split("```sh").length - 1);
  return steps;
}
const env = { ...process.env, PATH: `${dirname(binary)}:${process.env.PATH}` };

test("the tutorial's commands print what it shows", async (t) => {
  const cwd = scratchFolder();
  let server;
  for (const [, commands, shown = ""] of stepsOf("tutorial.md")) {
    if (commands.startsWith("hopstage serve")) {
      server = await serve(commands.trim().split(" ").slice(2), { cwd });
      t.after(server.stop);
    } else if (commands.startsWith("hopstage hopc ")) {
      const standIn = { HOPSTAGE_HOPC: installStandInHopc(cwd), STAND_IN_RELEASE: "3.7", STAND_IN_LOG: "log" };
      // The stand-in compiles only what was captured.
      const script = commands.replace("prices.js && ./a.out", "numbers.js");
      succeed("bash", ["-c", script], { cwd, env: { ...env, ...standIn } });
      assert.ok(JSON.parse(readFileSync(join(cwd, "a.out"), "utf8")).new.includes("J2SBinary"));
    } else {
      const script = commands.replaceAll("8888", server?.port);
      const { stdout, stderr } = spawnSync("bash", ["-e", "-c", script], { cwd, env, encoding: "utf8" });
      assert.equal(stdout + stderr, shown, commands);
    }
  }
});

test("the next page's commands print what it shows, and two of them fail", () => {
  const cwd = scratchFolder();
  const failed = [];
  for (const [, commands, shown = ""] of stepsOf("tutorial-project.md")) {
    const { status, stdout } = spawnSync("bash", ["-e", "-c", `exec 2>&1\n${commands}`], { cwd, env, encoding: "utf8" });
    assert.equal(stdout, shown, commands);
    if (status !== 0) failed.push([status, commands.split("\n").at(-2)]);
  }
  assert.deepEqual(failed, [
    [1, "hopstage cover report --fail-under 90"],
    [1, "hopstage run strict src --stages stages"],
  ]);
});

test("the declarations accept the examples and catch slips", () => {
  const folder = scratchFolder();
  cpSync(examples, folder, { recursive: true });
  const slips = `import { rewrite } from "hopc";
    import { J2SBinary, J2SNop, J2SNumber, J2SSequence } from "hopc/ast";
    /** @type {import("hopc").Stage} */
    export default ({ ast, program, expression, match }) => {
      const one = new J2SNumber(program, { val: 1 });
      new ast.J2SBinary(program.loc, { op: "+", lhs: one, rhs: expression(one)\`-\${one}\` });
      new J2SSequence(one.loc, undefined, [one]);
      // @ts-expect-error
      new J2SBinary(program, { op: "+", lhs: one });
      // @ts-expect-error
      new J2SBinary(program, { op: "+", lhs: one, rhs: new J2SNop(program) });
      // @ts-expect-error
      rewrite(ast, { J2SCall: (node) => node.callee });
      // @ts-expect-error
      rewrite(ast, { J2SCal() {} });
      rewrite(ast, {
        J2SNop: () => null,
        J2SCall(node) {
          const found = match(node, "$F($A1, $_, $$$REST)");
          // @ts-expect-error
          found?.B;
          // @ts-expect-error
          found?.REST.loc;
          return found ? [found.A1, ...found.REST] : undefined;
        },
      });
      rewrite(ast, {
        J2SFun(f) {
          f.body.nodes.unshift(new J2SNop(f));
          for (const each of f.params) if (each instanceof ast.J2SDeclPattern) each.pattern.items.pop();
          if (f.async) f.directives.filter(({ val }) => val === "use strict");
        },
        // @ts-expect-error
        J2SUpdate: (node) => node.rhs,
      });
    };`;
  writeFileSync(join(folder, "slips.mjs"), slips);
  for (const release of ["3.3", "3.7"]) {
    writeFileSync(
      join(folder, "hopc.d.ts"),
      `${hopstage(["types", "--release", release]).stdout}
      declare const console: { log(text: string): void };`,
    );
    const compilerOptions = {
      checkJs: true,
      strict: true,
      noEmit: true,
      module: "preserve",
      target: "es2022",
      lib: ["es2022"],
      types: [],
      skipDefaultLibCheck: true,
    };
    writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions, exclude: ["*.cases"] }));
    succeed(join(root, "tests/node_modules/.bin/tsc"), ["--project", folder]);
  }
  assert.match(hopstage(["types", "--tree", "hopc"]).stdout, /class J2SPrefix extends J2SAssig /);
});

const skip = process.env.HOPSTAGE_SANITIZED && "the installed libraries would need the sanitizers";
test("the C++ example builds against the installed package, and matches its twin", { skip }, () => {
  const folder = scratchFolder();
  cpSync(join(root, "docs/examples/cpp"), join(folder, "project"), { recursive: true });
  succeed("cmake", ["--install", dirname(binary), "--prefix", join(folder, "prefix")]);
  succeed("cmake", ["-S", "project", "-B", "build", "-G", "Ninja", `-DCMAKE_PREFIX_PATH=${folder}/prefix`], {
    cwd: folder,
  });
  succeed("cmake", ["--build", "build"], { cwd: folder });
  const mine = (...args) => succeed(join(folder, "build/my-hopstage"), args);
  assert.match(mine("stages"), /^identity .*^multiply-to-add /ms);
  const request = join(captures, "3.7/graph-symbol/factorial.request");
  assert.match(mine("run", "multiply-to-add", request), /"op",\{"sym":"\+"\}/);
  assert.equal(
    mine("run", "multiply-to-add", request),
    run("multiply-to-add", request, { args: ["--stages", examples] }),
  );
});
