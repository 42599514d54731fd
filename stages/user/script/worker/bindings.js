// A view of hopstage's table of bindings, as the program was when the script asked for it.
"use strict";
const { Changes } = require("./heap.js");
const { decode } = require("./values.js");

/** @typedef {import("./graph.js").Graph} Graph */

/** The table that hopstage still has. @type {WeakMap<Graph, object>} */
const latest = new WeakMap();

/** ../script_questions.cpp writes the rows. @param {Graph} graph */
function analyse(graph) {
  const { heap } = graph;
  const answer = graph.ask(Changes.ALL, "bindings");
  graph.matching.forgetAnswers();
  const [bindingIndexes, scopeIndexes, bindingRows, scopeRows] = [0, 1, 2, 3].map((index) =>
    heap.itemOf(answer, index),
  );

  /** @param {number} rows @param {(row: any[]) => object} build */
  const builtOnce = (rows, build) => {
    /** @type {Map<number, object>} */
    const built = new Map();
    return (/** @type {number | false} */ index) => {
      if (index === false) return undefined;
      if (!built.has(index)) built.set(index, build(decode(graph, heap.itemOf(rows, index))));
      return built.get(index);
    };
  };
  /** @type {(index: number | false) => object | undefined} */
  const scopeAt = builtOnce(scopeRows, ([kind, node, strict, parent]) => ({
    kind,
    node,
    strict,
    get parent() {
      return scopeAt(parent);
    },
  }));
  const bindingAt = builtOnce(bindingRows, (row) => {
    const [
      name,
      kind,
      scope,
      declarations,
      reads,
      writes,
      captured,
      reassigned,
      exported,
      dynamic,
    ] = row;
    const facts = { captured, reassigned, exported, dynamic };
    return { name, kind, scope: scopeAt(scope), declarations, reads, writes, ...facts };
  });
  /** @param {number} indexes @param {unknown} node @param {string} user */
  const indexOf = (indexes, node, user) => {
    const { id } = graph.requireCell(node, user);
    return id >= 0 && id < heap.lengthOf(indexes) && decode(graph, heap.itemOf(indexes, id));
  };

  const table = {
    all: () => Array.from({ length: heap.lengthOf(bindingRows) }, (_, index) => bindingAt(index)),
    /** @param {unknown} node */
    of: (node) => bindingAt(indexOf(bindingIndexes, node, "bindings.of")),
    /** @param {unknown} node */
    scopeOf: (node) => scopeAt(indexOf(scopeIndexes, node, "bindings.scopeOf")),
    /** @param {string} name @param {unknown} node */
    lookup(name, node) {
      if (latest.get(graph) !== table) throw new Error("only the latest bindings() can look up");
      const at = graph.requireCell(node, "bindings.lookup").node;
      return bindingAt(decode(graph, graph.ask(Changes.NONE, "lookup", name, at)));
    },
  };
  latest.set(graph, table);
  return table;
}

module.exports = { analyse };
