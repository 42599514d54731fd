// What each field of each class has been seen to hold, in what hopc sent or accepted.
import { isNode, symbolOf } from "./nodes.mjs";

const words = (text) => new Set(text.trim().split(/\s+/));

// Symbols that a programmer chooses. Any other must be one that hopc has used in that field.
const NAMES = words("id _scmid name alias argid idgen lbl withs path");

// Fields typed J2SExpr or J2SStmt take any, but for these, in which hopc's later stages expect its own forms.
const ONLY_AS_SEEN = words(`Assig.lhs Prefix.rhs Postfix.rhs Init.lhs DConsumer.expr WithRef.expr Try.catch
  Try.finally DeclFun.val DeclSvc.val DeclClass.val MethodPropertyInit.val IfArgDefVal.test IfArgDefVal.then
  IfArgDefVal.else BindExit.stmt`);
// Fields with a wider type, which hopc's grammar fills with any expression or statement.
const ANY_EXPRESSION = words(`Call.args New.args New.clazz Array.exprs Sequence.exprs Template.exprs DeclInit.val
  For.init Dollar.node DConsumer.path`);
const ANY = new Map([...[...ANY_EXPRESSION].map((slot) => [slot, "Expr"]), ["Seq.nodes", "Stmt"]]);
// The parts of made-up nodes that the programmer wrote.
const WRITTEN_PARTS = words("Binary(OR*).rhs Unary(?.).expr Access(%).field");
// These are not expressions or statements to put just anywhere.
const BOUND_CLASSES = [...words("Spread ArrayAbsent DProducer DConsumer HopRef Init Super Catch Case IfArgDefVal Decl")];
const MADE_UP_CALLS = words("js-spawn js-template-raw js-jsobject-spread");
// What hopc's parser makes, though no small capture has it.
const UNCAPTURED = [
  "For.init holds Nop",
  "Paren.expr holds HopRef",
  ...[...words(">= >> << ^")].map((op) => `Binary.op holds the symbol ${op}`),
  ...[...words("% & >>")].map((op) => `AssigOp.op holds the symbol ${op}`),
];

const isTemporary = (node) => node?.name === "Ref" && /^%(obj|tmp|dots|i)?\d+$/.test(symbolOf(node.fields.decl.fields?.id));

/** The class, with a mark if hopc's parser made the node up. */
export function labelOf({ name, fields }) {
  if (name === "Ref" && isTemporary({ name, fields })) return "Ref(%)";
  if (name === "Access" && isTemporary(fields.obj)) return "Access(%)";
  const callee = name === "Call" && fields.fun?.name === "HopRef" && symbolOf(fields.fun.fields.id);
  if (MADE_UP_CALLS.has(callee)) return `Call(${callee})`;
  const op = symbolOf(fields.op);
  return (name === "Binary" || name === "Unary") && ["OR*", "?.", "++", "--"].includes(op) ? `${name}(${op})` : name;
}

function kindOf(value, field) {
  if (isNode(value)) return labelOf(value);
  if (value === null) return "null";
  if (typeof value === "boolean") return field.type === "bool" ? "boolean" : String(value);
  if (typeof value !== "object") return typeof value;
  if ("sym" in value) return NAMES.has(field.name) ? "a symbol" : `the symbol ${value.sym}`;
  return value.kind;
}

export class Vocabulary {
  #labels = new Set();
  #holdings = new Set(UNCAPTURED);

  constructor(classes) {
    this.classes = classes;
  }

  /** Calls `meet(node)` for all that can be reached, and `hold(slot, kind, value, any)` for each value. */
  #survey(root, meet, hold) {
    const nodes = new Set([root]);
    const take = (slot, field, any, value, within) => {
      if (Array.isArray(value)) {
        if (value.length === 0) hold(slot, `${within}an empty list`);
        for (const item of value) take(slot, field, any, item, "a list with ");
        return;
      }
      hold(slot, within + kindOf(value, field), value, any);
      if (isNode(value)) nodes.add(value);
    };
    for (const node of nodes) {
      const label = labelOf(node);
      meet(label);
      for (const field of this.classes.of(node).fields) {
        const value = node.fields[field.name];
        if (value === undefined && field.default) continue;
        const own = `${label}.${field.name}`;
        const isMadeUp = label !== node.name && field.isChild && !WRITTEN_PARTS.has(own);
        const slot = isMadeUp || ONLY_AS_SEEN.has(own) ? own : field.slot;
        const typed = /^J2S(Expr|Stmt)$/.exec(field.type)?.[1];
        const any = isMadeUp || ONLY_AS_SEEN.has(slot) ? undefined : (ANY.get(slot) ?? typed);
        if (value === undefined) hold(slot, "nothing");
        else take(slot, field, any, value, "");
      }
    }
  }

  learn(root) {
    this.#survey(
      root,
      (label) => this.#labels.add(label),
      (slot, kind) => this.#holdings.add(`${slot} holds ${kind}`),
    );
  }

  /** What the graph has that no lesson had. */
  novelties(root) {
    const found = new Set();
    const isOrdinary = (node, any) =>
      this.classes.is(node, any) && labelOf(node) === node.name && !this.classes.is(node, ...BOUND_CLASSES);
    this.#survey(
      root,
      (label) => this.#labels.has(label) || found.add(`there is a ${label}`),
      (slot, kind, value, any) => {
        const holding = `${slot} holds ${kind}`;
        if (!this.#holdings.has(holding) && !(any && isOrdinary(value, any))) found.add(holding);
      },
    );
    return [...found];
  }
}
