// Executable stages, the JSON Schema of what they read, and the examples in docs/.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Ajv from "ajv";
import { captures, filesIn } from "../support/hopstage.mjs";
import { capture, examples, serveStages } from "../support/stage_folder.mjs";

const NO_EDITS = { new: [], set: [], messages: [] };
const factorial = capture("3.7/graph-syntax/factorial");

test("executable stages", async (t) => {
  const { succeed, stop, url, write } = await serveStages();
  t.after(stop);

  await t.test("no output is no change, and standard error is messages", async () => {
    write("quiet", "#!/bin/sh\nprintf 'one\\r\\n\\ntwo' >&2\n");
    assert.deepEqual(JSON.parse(await succeed("quiet", factorial)), {
      ...NO_EDITS,
      messages: ["one", "two"],
    });
  });

  await t.test("a form that comes back reordered and indented holds only its real edits", async () => {
    write(
      "plus",
      `#!/bin/sh\njq -S '(.nodes[].fields.op | select(.sym? == "*")).sym = "+" | .nodes |= reverse'\n`,
    );
    assert.deepEqual(JSON.parse(await succeed("plus", factorial)).set, [[27, "op", { sym: "+" }]]);
  });

  await t.test("options arrive as JSON, and no shell sees them", async () => {
    write("options", '#!/bin/sh\nprintf "%s %s" "$#" "$HOPSTAGE_OPTIONS" >&2\n');
    const value = '$(exit 1); "é';
    const text = await succeed(`options;a=${encodeURIComponent(value)}?emit=messages`);
    assert.equal(text, `0 ${JSON.stringify({ a: value })}\n`);
  });

  await t.test("a script saved with a byte-order mark or CRLF still runs", async () => {
    const text = '#!/usr/bin/env python3\nimport sys\nprint("ran", file=sys.stderr)\n';
    write("marked", `\ufeff${text}`);
    write("crlf", text.replaceAll("\n", "\r\n"));
    write("cr", text.replaceAll("\n", "\r"));
    assert.equal(await succeed("marked+crlf+cr?emit=messages"), "ran\nran\nran\n");
  });

  await t.test("what a stage reads fits /schema, and what hopstage refuses does not", async () => {
    const validate = new Ajv({ strict: true }).compile(await (await fetch(`${url}/schema`)).json());
    const folders = ["3.3/url-syntax", "3.7/graph-symbol", "3.7/graph-optimised"];
    const files = folders.flatMap((folder) => filesIn(join(captures, folder), ".request"));
    const later = factorial.toString().replaceAll('"J2SNumber"', '"J2SFuture"');
    const bodies = [
      ...files.filter((file) => !file.includes("deep-chain")).map((file) => readFileSync(file)),
      later,
    ];
    for (const body of bodies) {
      assert.ok(
        validate(JSON.parse(await succeed("identity?emit=json", body))),
        JSON.stringify(validate.errors),
      );
    }
    const form = await succeed("identity?emit=json", factorial);
    write("shows", "#!/bin/sh\ncat >&2\n");
    assert.equal(await succeed("shows?emit=messages", factorial), form);
    for (const [from, to] of [
      ['{"sym":"*"}', '{"symbol":"*"}'],
      ['"root":0,', ""],
      ['"id":1,', '"id":-1,'],
      ['{"at":0}', '{"at":"0"}'],
    ]) {
      assert.ok(form.includes(from) && !validate(JSON.parse(form.replace(from, to))), to);
      assert.equal(
        (await fetch(`${url}/hop/identity`, { method: "POST", body: form.replace(from, to) })).status,
        400,
      );
    }
  });
});

test("the examples", async (t) => {
  const { succeed, stop } = await serveStages([], {}, examples);
  t.after(stop);

  await t.test("drop-debug, in Python", async () => {
    const text = await succeed("drop-debug", "console.debug(1); console.log(2); other.debug(3);");
    assert.deepEqual(text.match(/\w+\.\w+/g), ["console.log", "other.debug"]);
    for (const kind of ["3.3/graph-syntax", "3.7/graph-symbol"]) {
      const reply = JSON.parse(await succeed("drop-debug;method=log", capture(`${kind}/factorial`)));
      assert.deepEqual([reply.new, reply.messages], [["J2SNop"], ["calls of console.log dropped: 1"]]);
    }
  });

  await t.test("multiply-to-add gives the edits that hopc accepted", async () => {
    for (const anchor of ["syntax", "symbol"]) {
      const accepted = JSON.parse(
        readFileSync(join(captures, `3.7/edits/factorial.${anchor}.multiply-to-add.reply`)),
      );
      const reply = JSON.parse(await succeed("multiply-to-add", capture(`3.7/graph-${anchor}/factorial`)));
      assert.deepEqual({ ...reply, messages: [] }, accepted);
    }
  });

  await t.test("no-optimize sets a field for the compiler", async () => {
    const { set } = JSON.parse(await succeed("no-optimize;name=factorial", factorial));
    assert.deepEqual(
      set.map(([, field, value]) => [field, value]),
      [["optimize", false]],
    );
  });

  await t.test("unused", async () => {
    const report = JSON.parse(
      await succeed("unused?emit=unused", "let a = 1, b = a;\nvar [c] = [];\nb = 2;"),
    );
    assert.deepEqual(report.map(({ name, line }) => `${name}:${line}`).sort(), ["b:1", "c:2"]);
  });
});
