// The peer over HTTP: the least that a stage written in Node does with a request in the URL dialect.
// It makes none of the repairs that hopc needs. At /echo it sends the body back, which is what HTTP
// alone costs.
//
//   node tests/bench/node_stage.mjs PORT
import { createServer } from "node:http";

function linkUses(tree) {
  const byKey = new Map();
  const references = [];
  for (const objects = [tree]; objects.length > 0; ) {
    const object = objects.pop();
    if (object.__ref__ !== undefined) references.push(object);
    else if (typeof object.key === "number") byKey.set(object.key, object);
    for (const key in object) {
      const held = object[key];
      if (typeof held === "object" && held !== null) objects.push(held);
    }
  }
  return new Map(references.map((reference) => [reference, byKey.get(reference.__ref__)]));
}

function identity(body) {
  const { ast } = JSON.parse(body);
  linkUses(ast);
  return Buffer.from(JSON.stringify(ast));
}

function answer(path, body, response) {
  try {
    response.setHeader("Content-Type", "application/json").end(path === "/echo" ? body : identity(body));
  } catch (error) {
    response.writeHead(400).end(error.message);
  }
}

createServer((request, response) => {
  const pieces = [];
  request.on("data", (piece) => pieces.push(piece)).on("end", () => answer(request.url, Buffer.concat(pieces), response));
}).listen(Number(process.argv[2]), "127.0.0.1");
