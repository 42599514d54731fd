// Habits from other tools, and slips of the pen, that would otherwise do nothing in silence.
"use strict";
const { existsSync, readFileSync } = require("node:fs");
const { fileURLToPath } = require("node:url");

/** @typedef {import("./cell.js").NodeClass} NodeClass */

/** @param {string} rows `key=value key=value` */
const tableOf = (rows) =>
  new Map(rows.split(/\s+/).map((row) => /** @type {[string, string]} */ (row.split("="))));

// ESTree's names, and the fields that may be meant.
const ESTREE_FIELDS = tableOf(`operator=op left=lhs right=rhs,obj callee=fun,clazz arguments=args
  object=obj property=field argument=expr expression=expr expressions=exprs elements=exprs
  properties=inits,items value=val init=val consequent=then,body alternate=else update=incr
  declarations=decls discriminant=key handler=catch finalizer=finally block=body body=nodes
  name=id superClass=super kind=binder label=id`);

const ESTREE_CLASSES = tableOf(`Identifier=UnresolvedRef Literal=LiteralValue NumericLiteral=Number
  BooleanLiteral=Bool MemberExpression=Access LogicalExpression=Binary ConditionalExpression=Cond
  AssignmentExpression=Assig FunctionDeclaration=DeclFun FunctionExpression=Fun Function=Fun
  ArrowFunctionExpression=Arrow ObjectExpression=ObjInit Property=PropertyInit Statement=Stmt
  ExpressionStatement=StmtExpr VariableDeclaration=VarDecls VariableDeclarator=Decl Expression=Expr
  ForOfStatement=ForIn DoWhileStatement=Do EmptyStatement=Nop LabeledStatement=Label
  AwaitExpression=Yield SwitchCase=Case ChainExpression=OptionalChain`);

/** The first of the names that one keystroke would make of the word. @param {string} word @param {Iterable<string>} names */
function nearMiss(word, names) {
  const without = (/** @type {string} */ text) =>
    Array.from(text, (_, index) => text.slice(0, index) + text.slice(index + 1));
  const typed = word.toLowerCase();
  return [...names].find((name) => {
    const meant = name.toLowerCase();
    if (typed === meant || (meant.length > 3 && without(meant).includes(typed))) return true;
    // Among short names, most others are a keystroke away.
    if (meant.length <= 3) return typed.replace(/(.)\1/, "$1") === meant;
    return without(typed).some((part) => part === meant || without(meant).includes(part));
  });
}

/** @param {NodeClass} info @param {string} name */
const fieldForEstree = (info, name) =>
  ESTREE_FIELDS.get(name)
    ?.split(",")
    .find((field) => info.slots.has(field));

/** @param {NodeClass} info @param {string} name */
function noSuchField(info, name) {
  const meant = fieldForEstree(info, name) ?? nearMiss(name, info.slots.keys());
  const names = info.fields.map((field) => field.name).join(", ");
  return new TypeError(
    `a ${info.name} has no field \`${name}\`${meant ? `: write \`${meant}\`` : `; it has ${names}`}`,
  );
}

/** Makes `node.operator` throw at its line. @param {NodeClass} info */
function refuseEstreeFields(info) {
  for (const name of ESTREE_FIELDS.keys()) {
    if (info.slots.has(name) || !fieldForEstree(info, name)) continue;
    /** @this {any} */
    const refuse = function () {
      throw noSuchField({ ...info, name: this.__node__ }, name);
    };
    Object.defineProperty(info.prototype, name, { get: refuse, set: refuse });
  }
}

/** As against what hopc works out. @param {NodeClass} info @param {string} name */
const isSyntax = ({ fields }, name) =>
  fields.some((field) => field.name === name && (field.child || /^(op|id|val)$/.test(name)));

/** A script may keep notes on nodes, but not under a name that looks meant for a field. @param {import("./graph.js").Graph} graph */
function checkOwnProperties(graph) {
  /** @type {Set<string>} */
  const allowed = new Set();
  for (const cell of graph.cells) {
    if (!cell) continue;
    for (const name of Object.keys(cell.node)) {
      const { info } = cell;
      if (name.startsWith("_") || allowed.has(`${info.index}.${name}`)) continue;
      const isField =
        ESTREE_FIELDS.has(name) || graph.classes.some((other) => isSyntax(other, name));
      if (isField || nearMiss(name, info.slots.keys())) {
        throw new TypeError(
          `${noSuchField(info, name).message}. It was set on the node at ${cell.node.loc}; ` +
            `for a note of your own, write \`_${name}\``,
        );
      }
      allowed.add(`${info.index}.${name}`);
    }
  }
}

/** @param {string} name @param {string[]} classNames */
function classMeantBy(name, classNames) {
  const stem =
    ESTREE_CLASSES.get(name) ??
    name.replace(/^J2S|(Expression|Statement|Declaration|Literal|Element|Clause)$/gi, "");
  return classNames.includes(`J2S${stem}`) ? `J2S${stem}` : nearMiss(`J2S${stem}`, classNames);
}

/** Other members, such as methods that handlers share, start with a small letter. @param {any} handlers @param {Record<string, Function>} classes */
function checkHandlers(handlers, classes) {
  if (typeof handlers !== "object" || handlers === null) {
    throw new TypeError("handlers are an object, as in { J2SCall(node) {...} }");
  }
  for (let holder = handlers; holder && holder !== Object.prototype;) {
    for (const name of Object.getOwnPropertyNames(holder)) {
      if (!/^([A-Z]|j2[sS]|(enter|exit|leave)$)/.test(name)) continue;
      const handler = handlers[name];
      if (Object.hasOwn(classes, name)) {
        if (!handler || typeof handler === "function") continue;
        throw new TypeError(`the handler ${name} must be a function: write ${name}(node) {...}`);
      }
      const isHook = /^(enter|exit|leave)$/.test(name);
      // They are a walker's own methods if anything else could call them.
      if (isHook && Object.keys(classes).some((other) => handlers[other])) continue;
      if (typeof (handler?.enter ?? handler?.exit ?? handler) !== "function") continue;
      const meant = isHook ? "J2SNode" : classMeantBy(name, Object.keys(classes));
      throw new TypeError(
        `the handler ${name} would never run: there is no such class. ` +
          (meant ? `Write ${meant}` : "`--emit outline` shows each node's class"),
      );
    }
    holder = Object.getPrototypeOf(holder);
  }
}

// A symbol is an object, so none of these can ever find it equal.
const PATH = String.raw`[\w$.?[\]]*`;
const FIELD = String.raw`\.(?<field>op|id|name|binder|type)(?![\w$]|\s*[.?([])`;
const TEXT = String.raw`(?:"[^"\n]*"|'[^'\n]*'|\x60[^\x60\n]*\x60)`;
const COMPARISONS = [
  String.raw`${FIELD}\s*(?:[!=]==\s*${TEXT}|[!=]==?\s*${PATH}\.\k<field>(?![\w$.?]))`,
  String.raw`(?:["'\x60]\s*[!=]==|switch\s*\(|["']\s*,?\s*\]\s*\.includes\()\s*${PATH}${FIELD}`,
].map((pattern) => new RegExp(pattern, "dg"));
// Nor is any operator spelled `||`.
const OR = /\.(?<field>op)(?:\.__symbol__)?\s*[!=]==?\s*["'`]\|\|["'`]/dg;

/**
 * `===` tells an object nothing. So the places where it is written are found in the text, and
 * count as slips once a node's symbol is read there.
 */
class Comparisons {
  /** The fields that such places read. @type {Set<string>} */
  fields = new Set();
  /** What to say, by `file:line:column`. @type {Map<string, string>} */
  #places = new Map();

  /** @param {string} file */
  findIn(file) {
    if (!/\.[cm]?js$/.test(file) || !existsSync(file)) return;
    const lines = new TextDecoder().decode(readFileSync(file)).split(/\r\n?|\n/);
    lines.forEach((line, index) => {
      // Longer ones are generated.
      if (line.length > 500) return;
      for (const pattern of [...COMPARISONS, OR]) {
        for (const found of line.matchAll(pattern)) {
          const field = String(found.groups?.field);
          const column = Number(found.indices?.groups?.field[0]) + 1;
          const advice =
            pattern === OR
              ? 'hopc calls the operator `||` "OR": compare with that'
              : `\`${field}\` is a symbol, an object that is identical to nothing else: ` +
                `write .${field}.__symbol__, or compare it with a string by ==`;
          this.fields.add(field);
          this.#places.set(`${file}:${index + 1}:${column}`, advice);
        }
      }
    });
  }

  /** @param {Function} getter that has just read a symbol */
  checkCallerOf(getter) {
    const { prepareStackTrace, stackTraceLimit } = Error;
    /** @type {any} */
    const trace = {};
    Object.assign(Error, { stackTraceLimit: 1 });
    Error.prepareStackTrace = (_, sites) => sites[0];
    Error.captureStackTrace(trace, getter);
    const site = trace.stack;
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
    const name = site?.getFileName() ?? "";
    const file = name.startsWith("file:") ? fileURLToPath(name) : name;
    const advice = this.#places.get(`${file}:${site?.getLineNumber()}:${site?.getColumnNumber()}`);
    if (advice) throw new TypeError(advice);
  }
}

module.exports = {
  Comparisons,
  checkHandlers,
  checkOwnProperties,
  noSuchField,
  refuseEstreeFields,
};
