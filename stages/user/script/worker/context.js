// The object that a stage's function is given, and the module `hopc`. ../hopc.d.ts describes both.
"use strict";
const { format } = require("node:util");
const { analyse } = require("./bindings.js");
const { finding } = require("./findings.js");
const { Graph } = require("./graph.js");
const { Changes } = require("./heap.js");
const { applyNested, isNested, nestedText } = require("./nested.js");
const { splicingFor } = require("./splicing.js");
const { templatesFor } = require("./templates.js");
const { accept, decode, describe } = require("./values.js");
const { HopcAstWalker, rewrite } = require("./walker.js");

const CLASSES = "hopc/ast";

/** Sets the program's fields to those of another J2SProgram: hopc keeps its own root. @param {Graph} graph @param {any} result */
function acceptResult(graph, result) {
  if (isNested(result)) return applyNested(graph, result);
  const cell = graph.cellOf(result?.__ast__ ?? result);
  if (cell?.info !== graph.root.info) {
    throw new TypeError(
      `a stage returns its ast or nothing, but this returned ${describe(result)}`,
    );
  }
  if (cell === graph.root) return;
  cell.info.fields.forEach((_, slot) => {
    const value = graph.read(cell, slot);
    if (value !== undefined) graph.write(graph.root, slot, value);
  });
}

/**
 * It also offers the classes: in Hop's manual, the parameter `ast` hides the module of that name.
 * @param {Graph} graph
 */
function astOf(graph) {
  return Object.assign(Object.create(graph.table.constructors), { __ast__: graph.root.node });
}

/** @param {any} ast */
function intern(ast) {
  const graph = Graph.now();
  const form = typeof ast === "string" ? JSON.parse(ast) : ast;
  if (isNested(form)) {
    applyNested(graph, form);
  } else if (typeof ast === "string" || ast?.hopstage !== undefined) {
    graph.ask(Changes.ALL, "intern", typeof ast === "string" ? ast : JSON.stringify(ast));
    graph.matching.forgetAnswers();
  } else {
    graph.requireCell(ast, "hopc.intern");
    return ast.__ast__ ? ast : { __ast__: ast };
  }
  return astOf(graph);
}

/** @param {unknown} ast @param {unknown} [form] */
function extern(ast, form = "nested") {
  const graph = Graph.now();
  if (graph.requireCell(ast, "hopc.extern").info !== graph.root.info) {
    throw new TypeError(`hopc.extern takes a whole program, not ${describe(ast)}`);
  }
  acceptResult(graph, ast);
  if (form === "json") return decode(graph, graph.ask(Changes.ALL, "extern"));
  if (form !== "nested") {
    throw new TypeError(`hopc.extern writes "nested" or "json", not ${describe(form)}`);
  }
  graph.send(Changes.ALL);
  return nestedText(graph);
}

/** What a script can import, by name. @param {Record<string, Function>} classes */
function modulesWith(classes) {
  // In Hop 3.3 this is the name of the classes' module, and in 3.7 it holds them.
  const ast = Object.assign(
    Object.create(classes, { toString: { value: () => CLASSES } }),
    classes,
  );
  Object.assign(hopc, { ast });
  return { hopc, "@hop/hopc": hopc, [CLASSES]: classes };
}

const hopc = { HopcAstWalker, rewrite, intern, extern };

/** What the parser recorded of a node. @param {Graph} graph */
function recordFor(graph) {
  /** @param {string} verb @param {unknown} at */
  const ask = (verb, at) =>
    decode(graph, graph.ask(Changes.RECENT, verb, graph.requireCell(at, `${verb}Of`).node));
  /** @param {[string, number, number]} row */
  const comment = ([text, begin, end]) => ({ text, begin, end });
  return {
    /** @param {unknown} at */
    spanOf(at) {
      const span = ask("span", at);
      return span ? { begin: span[0], end: span[1] } : undefined;
    },
    /** @param {unknown} at */
    textOf: (at) => ask("text", at) || undefined,
    /** @param {unknown} at */
    commentsOf(at) {
      const [leading, trailing] = ask("comments", at);
      return { leading: leading.map(comment), trailing: trailing.map(comment) };
    },
  };
}

/** @param {Graph} graph */
function annotationsFor(graph) {
  /** @type {Map<unknown, Map<string, unknown>> | undefined} */
  let known;
  /** @param {unknown} node @param {string} name @param {unknown} value */
  const keep = (node, name, value) =>
    known?.set(node, (known.get(node) ?? new Map()).set(name, value));
  const field = { name: "annotation", alias: "", form: "any", child: false, required: false };
  return {
    /** @param {unknown} at @param {string} name @param {unknown} value */
    annotate(at, name, value) {
      const { node, info } = graph.requireCell(at, "annotate");
      accept(info.name, field, value, graph.cellOf(value) !== undefined);
      graph.tell("annotate", node, String(name), value);
      keep(node, String(name), value);
    },
    /** @param {unknown} at @param {string} name */
    annotation(at, name) {
      if (!known) {
        const rows = decode(graph, graph.ask(Changes.NONE, "annotations"));
        known = new Map();
        for (const [node, key, value] of rows) keep(node, key, value);
      }
      return known.get(graph.requireCell(at, "annotation").node)?.get(name);
    },
  };
}

/** @param {Graph} graph @param {string} name @param {unknown} body @param {string} [type] */
function report(graph, name, body, type) {
  let usualType = "application/octet-stream";
  if (typeof body === "string") {
    usualType = name.endsWith(".html") ? "text/html; charset=utf-8" : "text/plain; charset=utf-8";
  } else if (!(body instanceof Uint8Array)) {
    usualType = "application/json";
    body = `${JSON.stringify(body, null, 2) ?? null}\n`;
  }
  graph.tell(
    "report",
    String(name),
    String(type ?? usualType),
    Buffer.from(/** @type {any} */ (body)),
  );
}

/** @param {Graph} graph */
function contextFor(graph) {
  const member = (/** @type {number} */ index) =>
    decode(graph, graph.heap.itemOf(graph.job, index));
  /** @type {string | undefined} */
  let source;
  const record = recordFor(graph);
  return {
    ast: astOf(graph),
    program: graph.root.node,
    file: graph.file,
    config: Object.fromEntries(member(3)),
    options: Object.fromEntries(member(4)),
    release: member(5),
    tree: member(7),
    get source() {
      return (source ??= decode(graph, graph.ask(Changes.NONE, "source")));
    },
    hopc,

    /** @param {unknown[]} parts */
    message(...parts) {
      graph.tell("note", false, format(...parts));
    },
    /** @param {unknown} at @param {unknown[]} parts */
    note(at, ...parts) {
      graph.tell("note", graph.requireCell(at, "note").node, format(...parts));
    },
    finding: finding.bind(null, graph, record.spanOf),
    report: report.bind(null, graph),
    /** @param {unknown} at */
    placeOf(at) {
      const { node } = graph.requireCell(at, "placeOf");
      const place = decode(graph, graph.ask(Changes.RECENT, "place", node));
      if (!place) return undefined;
      const [file, offset, line, column] = place;
      return line === 0 ? { file, offset } : { file, offset, line, column };
    },
    /** @param {unknown} at */
    parentOf: (at) => graph.parents.of(graph.requireCell(at, "parentOf"))?.node,

    bindings: () => analyse(graph),
    /** @param {string} hint */
    freshName(hint = "tmp") {
      // Once hopstage has read a symbol, it counts as taken.
      const taken = graph.storedSymbols.splice(0);
      return decode(graph, graph.ask(Changes.RECENT, "fresh", hint, taken));
    },
    /** @param {unknown} at @param {unknown} name */
    rename(at, name) {
      graph.ask(Changes.ALL, "rename", graph.requireCell(at, "rename").node, name);
      graph.matching.forgetAnswers();
    },
    match: graph.matching.match.bind(graph.matching),
    ...record,
    ...splicingFor(graph),
    ...templatesFor(graph),
    ...annotationsFor(graph),
  };
}

module.exports = { acceptResult, contextFor, modulesWith };
