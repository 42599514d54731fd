// What holds between the parts of hopc's made-up forms, and between a use and its declaration.
import { isNode, placesIn, symbolOf } from "./nodes.mjs";
import { labelOf } from "./vocabulary.mjs";

/** Whether two trees say the same. The URL dialect sends a shared node as copies. */
function isSame(left, right, classes) {
  const pending = [[left, right]];
  for (const [a, b] of pending) {
    if (a === b) continue;
    if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
      a.forEach((item, index) => pending.push([item, b[index]]));
    } else if (isNode(a) && isNode(b) && a.name === b.name) {
      if (classes.is(a, "Ref")) pending.push([a.fields.decl.fields?.id, b.fields.decl.fields?.id]);
      for (const name of new Set([...classes.of(a).children, "id", "op", "val"])) {
        pending.push([a.fields[name], b.fields[name]]);
      }
    } else if (isNode(a) || isNode(b) || Array.isArray(a) || JSON.stringify(a) !== JSON.stringify(b)) {
      return false;
    }
  }
  return true;
}

function enclosing(place, isWanted) {
  let found = place.parent;
  while (found && !isWanted(found.node)) found = found.parent;
  return found;
}

/** The generator that holds an async function's body. */
function spawnedBy(fun) {
  const call = fun.fields.body.fields.nodes.at(-1)?.fields.expr;
  return isNode(call) && labelOf(call) === "Call(js-spawn)" ? call.fields.args[0] : undefined;
}

/** For `if (param === undefined) param = value`, gives { param, value }. */
function defaultSetBy(statement) {
  const { test, then } = statement.fields;
  if (!statement.name.startsWith("If") || test.fields.rhs?.name !== "Undefined") return undefined;
  const { lhs, rhs } = then.fields.expr?.fields ?? {};
  const param = test.fields.lhs.fields.decl;
  return symbolOf(test.fields.op) === "===" && param && lhs?.fields.decl === param ? { param, value: rhs } : undefined;
}

class Inspection {
  faults = new Set();
  /** The nodes within which each declaration can be used. An async function's two halves share their `this`. */
  homes = new Map();
  /** The statements that set a parameter's default. */
  guards = new Set();

  constructor(classes, release) {
    this.classes = classes;
    this.release = release;
    this.is = classes.is.bind(classes);
  }

  require(holds, fault) {
    if (!holds) this.faults.add(fault);
  }

  settle(place) {
    const { node, parent } = place;
    const { is } = this;
    const house = (decl, home) => this.homes.set(decl, [home, ...(this.homes.get(decl) ?? [])]);
    if (is(node, "Fun", "Class")) house(node.fields.decl, node);
    if (is(node, "Program")) for (const { fields } of node.fields.exports) house(fields.decl, node);
    if (!is(node, "Decl")) return;
    const isHoisted = symbolOf(node.fields.binder) !== "let" && !is(parent.node, "LetBlock", "Catch");
    const homes = isHoisted ? ["Fun", "Program"] : ["Fun", "Block", "Catch", "Loop", "Switch", "Tilde"];
    house(node, enclosing(place, (above) => is(above, ...homes)).node);
  }

  use(place) {
    const { decl } = place.node.fields;
    const homes = this.homes.get(decl) ?? [];
    // For an async arrow outside any function, 3.7 passes js-spawn a `this` that nothing declares.
    if (homes.length === 0 && place.node.name === "This" && labelOf(place.parent.node) === "Call(js-spawn)") return;
    const isInReach = enclosing(place, (above) => homes.includes(above));
    this.require(isInReach, `a use of ${symbolOf(decl.fields?.id)} is out of its declaration's reach`);
  }

  update({ node }) {
    const { op, lhs, rhs } = node.fields;
    if (rhs.name !== "Binary") return this.require(false, "an update's rhs is no Binary");
    const wanted = this.release === "3.3" ? op.sym[0] : op.sym;
    this.require(symbolOf(rhs.fields.op) === wanted, "an update's rhs has another operator");
    this.require(rhs.fields.rhs.name === "Number" && rhs.fields.rhs.fields.val === 1, "an update's step is not 1");
    this.require(isSame(lhs, rhs.fields.lhs, this.classes), "an update's two targets differ");
  }

  /** The statements that run before the programmer's own must be exactly those for the parameters. */
  parameters({ node }) {
    const params = node.fields.params ?? [];
    const waiting = new Set(params.filter((param) => this.is(param, "DeclInit")));
    const pending = [(spawnedBy(node) ?? node).fields.body];
    while (waiting.size > 0 && pending.length > 0) {
      const statement = pending.pop();
      const { param, value } = defaultSetBy(statement) ?? {};
      if (waiting.delete(param)) {
        this.guards.add(statement);
        this.require(isSame(param.fields.val, value, this.classes), "a default differs between its two places");
      } else if (this.is(statement, "Seq")) {
        pending.push(...[...statement.fields.nodes].reverse());
      } else if (!this.is(statement, "Decl", "Nop") && !this.takesApart(statement)) {
        break;
      }
    }
    this.require(waiting.size === 0, "a parameter's default is not set before the body runs");
  }

  takesApart({ name, fields }) {
    const isStep = (value) => isNode(value) && /^(DConsumer|DProducer|\w+\(%\))$/.test(labelOf(value));
    if (name === "VarDecls") return fields.decls.every((decl) => isStep(decl.fields.val));
    return fields.expr?.name === "Init" && isStep(fields.expr.fields.rhs);
  }

  /** hopc's optimiser reads the `path` in place of the `expr`, so they must agree. */
  consumer({ node }) {
    const { expr, path } = node.fields;
    const [step, first, second] = [path].flat();
    const agree = (a, b) => this.require(isSame(a, b, this.classes), `a pattern's path differs from its ${step.sym}`);
    if (step.sym === "aref") agree(second, expr.fields.field?.fields.val);
    else if (step.sym === "get") agree(second, expr.fields.field);
    else if (step.sym.endsWith("default")) agree([first, second].findLast(isNode), expr.fields.rhs);
  }

  spawn(place) {
    const fun = enclosing(place, (above) => this.is(above, "Fun"))?.node;
    const [generator, self, global, extra] = place.node.fields.args;
    this.require(fun && spawnedBy(fun) === generator, "js-spawn is not what its function returns");
    const before = fun?.fields.body.fields.nodes.slice(0, -1) ?? [];
    this.require(before.length === 0, "an async function has code outside its generator");
    const isGenerator = generator.name === "Fun" && generator.fields.generator && !generator.fields.params?.length;
    const isThis = self?.name === "This" || symbolOf(self?.fields.id) === "this";
    this.require(isGenerator && isThis && symbolOf(global?.fields.id) === "%this" && !extra, "js-spawn has other arguments");
  }

  yield(place) {
    const fun = enclosing(place, (above) => this.is(above, "Fun"));
    this.require(fun?.node.fields.generator, "a Yield is outside any generator");
    if (place.node.fields.await) {
      this.require(fun && labelOf(fun.parent.node) === "Call(js-spawn)", "an await is outside any async function");
    }
  }

  inspect(place) {
    const { node } = place;
    const { is } = this;
    if (is(node, "Ref", "DProducer", "DConsumer")) this.use(place);
    if (is(node, "Prefix", "Postfix")) this.update(place);
    else if (is(node, "Fun")) this.parameters(place);
    else if (is(node, "IfArgDefVal")) this.require(this.guards.has(node), "an IfArgDefVal belongs to no parameter");
    else if (is(node, "DConsumer")) this.consumer(place);
    else if (is(node, "Yield")) this.yield(place);
    else if (is(node, "Array")) this.require(node.fields.len === node.fields.exprs.length, "an Array has another len");
    else if (labelOf(node) === "Call(js-spawn)") this.spawn(place);
    else if (is(node, "Break") && isNode(node.fields.target)) {
      this.require(enclosing(place, (above) => above === node.fields.target), "a jump's target is not around it");
    }
  }
}

/** Takes a graph whose fields hold the right kinds of value. */
export function brokenForms(root, classes, release) {
  const inspection = new Inspection(classes, release);
  const places = placesIn(root, classes);
  for (const place of places) inspection.settle(place);
  for (const place of places) inspection.inspect(place);
  return [...inspection.faults];
}
