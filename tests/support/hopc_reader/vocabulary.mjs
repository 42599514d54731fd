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
const UNCAPTURED = {
  "For.init": ["Nop"],
  "Paren.expr": ["HopRef"],
  "Binary.op": [">=", ">>", "<<", "^"].map((op) => `the symbol ${op}`),
  "AssigOp.op": ["%", "&", ">>"].map((op) => `the symbol ${op}`),
};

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
  if ("sym" in value) return field.isName ? "a symbol" : `the symbol ${value.sym}`;
  return value.kind;
}

export class Vocabulary {
  #labels = new Set();
  /** By slot, the kinds of value that it has held. */
  #kinds = new Map();
  /** By label, its fields, each with its slot, that slot's kinds, and the class of which it takes `any`. */
  #fields = new Map();

  constructor(classes) {
    this.classes = classes;
  }

  #fieldsOf(node, label) {
    const describe = (field) => {
      const own = `${label}.${field.name}`;
      const isMadeUp = label !== node.name && field.isChild && !WRITTEN_PARTS.has(own);
      const slot = isMadeUp || ONLY_AS_SEEN.has(own) ? own : field.slot;
      const typed = /^J2S(Expr|Stmt)$/.exec(field.type)?.[1];
      const any = isMadeUp || ONLY_AS_SEEN.has(slot) ? undefined : (ANY.get(slot) ?? typed);
      if (!this.#kinds.has(slot)) this.#kinds.set(slot, new Set(UNCAPTURED[slot]));
      return { ...field, slot, any, kinds: this.#kinds.get(slot), isName: NAMES.has(field.name) };
    };
    if (!this.#fields.has(label)) this.#fields.set(label, this.classes.of(node).fields.map(describe));
    return this.#fields.get(label);
  }

  /** Of all that can be reached, calls `newLabel(label)` and `newKind(field, kind, value)` for what is not known. */
  #survey(root, newLabel, newKind) {
    const nodes = new Set([root]);
    const hold = (field, kind, value) => field.kinds.has(kind) || newKind(field, kind, value);
    const take = (field, value, within) => {
      if (Array.isArray(value)) {
        if (value.length === 0) hold(field, `${within}an empty list`);
        for (const item of value) take(field, item, "a list with ");
        return;
      }
      hold(field, within + kindOf(value, field), value);
      if (isNode(value)) nodes.add(value);
    };
    for (const node of nodes) {
      const label = labelOf(node);
      if (!this.#labels.has(label)) newLabel(label);
      for (const field of this.#fieldsOf(node, label)) {
        const value = node.fields[field.name];
        if (value !== undefined) take(field, value, "");
        else if (!field.default) hold(field, "nothing");
      }
    }
  }

  learn(root) {
    this.#survey(
      root,
      (label) => this.#labels.add(label),
      (field, kind) => field.kinds.add(kind),
    );
  }

  /** What the graph has that no lesson had. */
  novelties(root) {
    const found = new Set();
    const isOrdinary = (node, any) =>
      this.classes.is(node, any) && labelOf(node) === node.name && !this.classes.is(node, ...BOUND_CLASSES);
    this.#survey(
      root,
      (label) => found.add(`there is a ${label}`),
      ({ slot, any }, kind, value) => (any && isOrdinary(value, any)) || found.add(`${slot} holds ${kind}`),
    );
    return [...found];
  }
}
