// Ordinary requests for the load tests, each with what `hopstage run` makes of it alone.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { captures, filesIn, hopstage, largeCapture, programs } from "../support/hopstage.mjs";
import { ask, urlRequest } from "../support/http_client.mjs";

export function known(pipeline, emit, body) {
  const { status, stdout, stderr } = hopstage(["run", pipeline, "-", "--emit", emit], { input: body, encoding: "buffer" });
  // The advice after an error's first line differs, as a server can give links.
  return { path: `/hop/${pipeline}?emit=${emit}`, body, reply: status === 0 && stdout, error: String(stderr).split("\n")[0] };
}

export function knownRequests() {
  const some = (folder, ending) => filesIn(folder, ending).filter((_, index) => index % 4 === 0).map((file) => readFileSync(file));
  const trees = ["3.7/url-syntax", "3.7/graph-symbol", "3.3/url-symbol"].flatMap((folder) => some(join(captures, folder), ".request"));
  const statement = '{"__node__": "J2SNop", "loc": "a.js:0"},';
  const madeUp = Buffer.from(String(urlRequest).replace('"nodes": [', `"nodes": [${statement.repeat(100_000)}`));
  return {
    small: [
      ...trees.flatMap((body) => [known("identity", "", body), known("js2http", "", body), known("stats", "stats", body)]),
      ...some(programs, ".js").flatMap((body) => [known("cover", "js", body), known("highlight", "html", body)]),
    ],
    bad: trees.flatMap((body) => [known("identity", "", body.subarray(0, body.length >> 1)), known("idnetity", "", body)]),
    large: ["lodash.url-syntax", "underscore.url-syntax", "acorn.graph-symbol"]
      .map((name) => known("identity", "", largeCapture(name) ?? madeUp)),
  };
}

/** Sends a known request, and throws unless the server answers as the command did. */
export async function checkReply(server, { path, body, reply, error }, options) {
  const response = await ask(server, path, { body, ...options });
  const start = `${path}: ${response.status} ${response.body.subarray(0, 200)}`;
  assert.ok(reply ? response.status === 200 && response.body.equals(reply) : response.status >= 400 && response.text.startsWith(error), start);
  return response;
}
