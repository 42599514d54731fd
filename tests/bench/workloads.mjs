// What commands.bench.mjs works on. Each function gives three inputs: a small one, a large one that
// nothing was tuned to, and ten times that.
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith, programs, root, run } from "../support/hopstage.mjs";
import { writeRequests } from "./as_hopc.mjs";
import { untuned } from "./inputs.mjs";

const moment = untuned[0].source;
const factorial = readFileSync(join(programs, "factorial.js"), "utf8");
const copies = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Folders with `main.js`, its requests, and `guide.md`, which has it in blocks of about ten lines. */
export function oneProgram() {
  return [factorial, moment, `${moment};\n`.repeat(10)].map((source) => {
    const blocks = source.split(/(?<=\n {4}\}\n\n)/).map((code, index) => `## Part ${index}\n\nSome *prose*.\n\n\`\`\`js\n${code}\`\`\`\n`);
    const folder = folderWith({ "guide.md": blocks.join("\n") });
    writeRequests(folder, "main", source);
    return folder;
  });
}

/** Folders with modules in `src/`, and a `main.cjs` that loads them: factorial, semver, and ten semvers. */
export function projects() {
  const large = [1, 10].map((count) => {
    const folder = folderWith({ "main.cjs": copies(count, (index) => `require("./src/${index}").satisfies("1.2.3", "^1");\n`).join("") });
    copies(count, (index) => cpSync(join(root, "tests/node_modules/semver"), join(folder, `src/${index}`), { recursive: true }));
    return folder;
  });
  return [folderWith({ "main.cjs": 'require("./src/factorial.js");\n', "src/factorial.js": factorial }), ...large];
}

/** Folders in which `notes.md` quotes 1, 30 and 300 functions, from 1, 1 and 10 files. */
export function quotations() {
  const names = [...moment.matchAll(/^ {4}function (\w+)\(/gm)].map(([, name]) => name).slice(0, 30);
  const quote = (file, name) => `\`\`\`js excerpt=${file}#${name}\n\`\`\`\n\n`;
  const large = [1, 10].map((count) =>
    folderWith({
      ...Object.fromEntries(copies(count, (index) => [`${index}.js`, moment])),
      "notes.md": copies(count, (index) => names.map((name) => quote(`${index}.js`, name))).flat().join(""),
    }),
  );
  return [folderWith({ "0.js": "function one() {}\n", "notes.md": quote("0.js", "one") }), ...large];
}

/** Folders with a rule file and a script, and 1, 20 and 200 cases of each. */
export function stagesWithCases(examples) {
  const source = readFileSync(join(root, "tests/node_modules/semver/classes/range.js"), "utf8");
  return [1, 20, 200].map((count) => {
    const stages = ["modern-calls.yaml", "multiply-to-add.mjs"].flatMap((file) => [
      [file, readFileSync(join(examples, file), "utf8")],
      ...copies(count, (index) => [`${file.split(".")[0]}.cases/${index}.js`, count > 1 ? source : factorial]),
    ]);
    return folderWith(Object.fromEntries(stages));
  });
}

/**
 * Folders with traces of moment formatting 1, 200 and 2,000 dates: `good.hat`; `bad.hat`, whose last
 * date differs; and `endless.hat`, which then overflows its stack.
 */
export function traces() {
  return [1, 200, 2000].map((rounds) => {
    const folder = folderWith({
      "dates.js": `${moment}
        for (var n = 0; n < ${rounds}; n++) module.exports(n * 1e9).add(n, "days").format("LLL");
        function year() { return module.exports(process.env.RUN === "bad" ? 1e12 : 0).year(); }
        function endless() { return endless(); }
        console.log(process.env.RUN === "endless" ? endless() : year());`,
    });
    folderWith({ "traced.cjs": run("trace", "dates.js", { cwd: folder }) }, folder);
    for (const name of ["good", "bad", "endless"]) {
      spawnSync(process.execPath, ["traced.cjs"], { cwd: folder, env: { HOPSTAGE_TRACE: `${name}.hat`, RUN: name } });
    }
    return folder;
  });
}
