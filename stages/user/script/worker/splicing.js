// Takes a node out of the tree, or puts several where there was one.
"use strict";
const { indexIn, slotHolding } = require("./cell.js");

/** @typedef {import("./cell.js").Cell} Cell */

// The fields in which any one statement may stand, beside the lists called `nodes`.
const ONE_STATEMENT = /^J2S(If\.(then|else)|(While|Do|For|ForIn)\.body|With\.block)$/;
// These are nothing without a child.
const WRAPPERS = ["J2SStmtExpr", "J2SParen", "J2SOptionalChain", "J2SVarDecls", "J2SSequence"];

/** @param {Cell} cell @param {string} name */
const is = ({ graph, node }, name) => node instanceof graph.table.constructors[name];

/** @param {Cell} parent @param {number} slot */
const fieldName = ({ info }, slot) => `${info.name}.${info.fields[slot].name}`;

/** What stands for none or several, in a field that holds one node. @param {Cell} parent @param {number} slot @param {Cell} child @param {Cell[]} cells */
function oneNodeFor(parent, slot, child, cells) {
  const { loc } = child.node;
  const place = fieldName(parent, slot);
  const isHead = place === "J2SForIn.lhs" || (place === "J2SFor.init" && cells.length > 0);
  if (cells.length === 0 && !parent.info.fields[slot].required && !isHead) {
    if (!is(child, "J2SStmt") || is(child, "J2SDecl")) return false;
  }
  if (isHead || !is(child, "J2SStmt")) {
    throw new TypeError(
      cells.length === 0
        ? `${place} cannot be left empty: put another node there, or remove the ${parent.info.name}`
        : `${place} holds one node: join them, as in expression(node)\`(\${nodes})\``,
    );
  }
  if (cells.length === 0 && !is(child, "J2SSeq")) return { __node__: "J2SNop", loc };
  return { __node__: "J2SBlock", loc, endloc: loc, nodes: cells.map(({ node }) => node) };
}

/**
 * Puts the cells where the child is now, which may be in a block that an insertion made for it.
 * @param {Cell} parent @param {number} slot @param {Cell} child @param {Cell[]} cells
 * @param {number} [likely] its index, if the field is a list
 */
function splice(parent, slot, child, cells, likely = parent.lastIndex) {
  const { graph } = parent;
  const value = graph.read(parent, slot);
  const isList = Array.isArray(value);
  if (!isList && child.block && value === child.block.node) {
    return splice(child.block, graph.table.slotNamed(child.block.info, "nodes"), child, cells);
  }
  const index = !isList ? 0 : value[likely] === child.node ? likely : indexIn(parent, value, child);
  if (index < 0) return;
  if (
    cells.length === 0 &&
    (!isList || value.length === 1) &&
    WRAPPERS.includes(parent.info.name)
  ) {
    return remove(parent);
  }
  if (cells.length === 0) child.removed = is(child, "J2SStmt") && !is(child, "J2SDecl");
  if (isList) {
    if (cells.length === 1) value[index] = cells[0].node;
    else value.splice(index, 1, ...cells.map(({ node }) => node));
    for (const cell of cells) cell.putIn(parent);
  } else if (cells.length === 1) {
    graph.write(parent, slot, cells[0].node);
  } else {
    const node = oneNodeFor(parent, slot, child, cells);
    graph.write(parent, slot, node);
    const block = graph.cellOf(node);
    for (const cell of cells) cell.putIn((cell.block = /** @type {Cell} */ (block)));
  }
}

/** Does nothing to a node that is no longer in the tree. @param {Cell} cell @returns {void} */
function remove(cell) {
  if (cell === cell.graph.root) throw new TypeError("the program itself cannot be removed");
  const parent = cell.graph.parents.of(cell);
  if (parent) splice(parent, slotHolding(parent, cell), cell, []);
}

/** The whole statement that a node is or is in, with its labels and its loop's head. @param {Cell} cell @param {string} user */
function statementAround(cell, user) {
  for (let child = cell; ;) {
    const parent = cell.graph.parents.of(child);
    if (!parent || is(parent, "J2SFun") || is(parent, "J2SClassElement")) {
      throw new TypeError(
        parent || child === cell.graph.root
          ? `${user} needs a statement, and this ${cell.info.name} is in none of its own ` +
              "function or program: use the `nodes` of a body"
          : `${user} takes a node that is in the tree, and this ${cell.info.name} is not`,
      );
    }
    const slot = slotHolding(parent, child);
    const isAmongStatements = is(parent, "J2SSeq") && parent.info.fields[slot].name === "nodes";
    if (isAmongStatements || ONE_STATEMENT.test(fieldName(parent, slot))) {
      return { parent, slot, child };
    }
    child = parent;
  }
}

/** @param {import("./graph.js").Graph} graph */
function splicingFor(graph) {
  /** @param {"insertBefore" | "insertAfter"} user */
  const inserter =
    (user) =>
    (/** @type {unknown} */ at, /** @type {unknown[]} */ ...statements) => {
      const cells = statements.flat().map((node) => graph.requireCell(node, user));
      const wrong = cells.find((cell) => !is(cell, "J2SStmt"));
      if (wrong) {
        throw new TypeError(
          `${user} takes statements, not a ${wrong.info.name}: write statement(node)\`...;\``,
        );
      }
      const { parent, slot, child } = statementAround(graph.requireCell(at, user), user);
      splice(parent, slot, child, user === "insertBefore" ? [...cells, child] : [child, ...cells]);
    };
  return {
    /** @param {unknown} node */
    remove: (node) => remove(graph.requireCell(node, "remove")),
    insertBefore: inserter("insertBefore"),
    insertAfter: inserter("insertAfter"),
  };
}

module.exports = { splice, splicingFor };
