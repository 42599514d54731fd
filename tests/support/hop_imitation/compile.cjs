// Rewrites a program so that Node runs it as hopc's code would run. The result calls `$hop`, which
// builtins.cjs defines.
"use strict";
const acorn = require("acorn");

const isFunction = ({ type }) => /^(Arrow)?Function(Expression|Declaration)$/.test(type);
const isClass = ({ type }) => type === "ClassExpression" || type === "ClassDeclaration";

function childrenOf(node) {
  const children = Object.values(node).flat().filter((value) => typeof value?.type === "string");
  // A shorthand property's key and value overlap.
  return (node.shorthand ? [node.value] : children).sort((a, b) => a.start - b.start);
}

function* nodesIn(root) {
  for (const pending = [root]; pending.length > 0; ) {
    const node = pending.pop();
    yield node;
    for (const child of childrenOf(node)) pending.push(child);
  }
}

function namesAssignedIn(program) {
  const names = new Set();
  for (const node of nodesIn(program)) {
    if (node.type === "AssignmentExpression") names.add(node.left.name);
    if (node.type === "UpdateExpression") names.add(node.argument.name);
  }
  return names;
}

/**
 * Gives the code to run. Each function and class ends in a comment with the index in `texts` of
 * what was written for it.
 */
function compile(source, file, release, texts) {
  const sourceType = file.endsWith(".mjs") ? "module" : "script";
  const program = acorn.parse(source, { ecmaVersion: "latest", sourceType, allowReturnOutsideFunction: true });
  const assigned = namesAssignedIn(program);
  const canChange = (node) => node.type === "Identifier" && assigned.has(node.name);
  const isPlain = (node) => node.type === "Identifier" || node.type === "Literal";
  const exported = [];

  /** The node's text from `from` to `to`, with its children rewritten, or as `replaced` gives them. */
  function spliced(node, place, replaced = new Map(), from = node.start, to = node.end) {
    let text = "";
    for (const child of childrenOf(node)) {
      if (child.start < from || child.end > to) continue;
      text += source.slice(from, child.start) + (replaced.get(child) ?? emit(child, { ...place, parent: node }));
      from = child.end;
    }
    return text + source.slice(from, to);
  }

  // Every other operand gets its value first, and then the plain variables are read.
  function readingLate(node, place, operands, variable) {
    const early = operands.filter((operand) => !isPlain(operand));
    const variableIsLate = variable && canChange(variable);
    const lateOperand = operands.some((operand) => canChange(operand) && operand.start < early.at(-1)?.start);
    if (early.length === 0 || !(variableIsLate || lateOperand)) return spliced(node, place);
    const dots = (operand) => (operand.type === "SpreadElement" ? "..." : "");
    const values = early.map((operand) => {
      const text = emit(operand, { ...place, parent: node });
      return dots(operand) ? `[${text}]` : `(${text})`;
    });
    const hold = `$hop.hold([${values}])`;
    const replaced = new Map(operands.map((operand, index) => {
      const at = early.indexOf(operand);
      const read = at < 0 ? source.slice(operand.start, operand.end) : `$hop.held(${at})`;
      return [operand, dots(operand) + (index === 0 && !variableIsLate ? `(${hold}, ${read})` : read)];
    }));
    const text = spliced(node, place, replaced);
    return variableIsLate ? `$hop.second(${hold}, ${text})` : text;
  }

  function call(node, place) {
    const { callee } = node;
    const isChained = node.optional || callee.optional || node.type === "NewExpression" || place.inChain;
    const variable = callee.type === "MemberExpression" ? callee.object : callee;
    const text = readingLate(node, place, node.arguments, isChained ? undefined : variable);
    // `super()` gives what the constructor returns, not the object.
    return callee.type === "Super" ? `void ${text}` : text;
  }

  function definition(node, { parent }) {
    const isMethod = parent.type === "MethodDefinition" || parent.method || /^[gs]et$/.test(parent.kind);
    const written = isMethod && parent.value === node ? parent : node;
    const text = release === "3.7" && node.type === "ArrowFunctionExpression" ? "[Function]" : source.slice(written.start, written.end);
    const mark = `/*hop:${texts.push(text) - 1}*/`;
    const inside = { pauses: node.async || node.generator };
    let code;
    if (node.expression) {
      code = spliced(node, inside, new Map([[node.body, `(${emit(node.body, { ...inside, parent: node })}${mark})`]]));
    } else {
      code = `${spliced(node, inside).slice(0, -1)}${mark}}`;
    }
    if (node.type === "FunctionDeclaration" && node.generator && node.id) generators.push(node.id.name);
    if (node.id || written !== node || node.type.endsWith("Declaration")) return code;
    const name = `${isClass(node) ? "" : "fun@"}${file}:${node.start}`;
    const named = `$hop.named(${code}, ${JSON.stringify(name)})`;
    return parent.type === "NewExpression" ? `(${named})` : named;
  }

  let generators = [];
  function block(node, place) {
    const outer = generators;
    generators = [];
    const first = node.body.find((statement) => !statement.directive);
    const [head, rest] = [[node.start, first?.start ?? node.end], [first?.start ?? node.end, node.end]].map(([from, to]) =>
      spliced(node, place, undefined, from, to));
    const prologue = generators.map((name) => `;$hop.generator(${name});`).join("");
    generators = outer;
    return head + prologue + rest;
  }

  function tryStatement(node, place) {
    const declares = (test) => node.block.body.some(test);
    if (declares(({ type }) => type === "FunctionDeclaration") && (release === "3.3" || declares(({ kind }) => kind === "let" || kind === "const"))) {
      throw new SyntaxError(`${file}:${node.start}: hopc mistreats a function that is declared in a try`);
    }
    if (!place.pauses) return spliced(node, place);
    const part = (child, more) => emit(child, { ...place, ...more, parent: node });
    if (release === "3.3") {
      const handler = node.handler && !place.inTry ? part(node.handler) : "finally {}";
      return `try ${part(node.block, { inTry: true })} ${handler}`;
    }
    if (!node.handler) return spliced(node, place);
    // The `return` throws its value to the `catch`, and still returns it unless that returns.
    const state = `$returning${node.start}`;
    const guarded = `try ${part(node.block, { returnsBy: state })} ${part(node.handler)}`;
    const resumed = place.returnsBy ? `throw (${place.returnsBy} = ${state})[0]` : `return ${state}[0]`;
    return `try { let ${state}; try { ${guarded} } catch ($thrown) { if (!${state}) throw $thrown; } if (${state}) ${resumed}; }
      finally ${node.finalizer ? part(node.finalizer) : "{}"}`;
  }

  function moduleItem(node, place) {
    if (node.type === "ImportDeclaration") {
      const from = `require(${JSON.stringify(node.source.value.replace(/^node:/, ""))})`;
      return node.specifiers.map(({ type, imported, local }) => {
        if (imported) return `const ${local.name} = ${from}.${imported.name};`;
        return `const ${local.name} = ${type === "ImportDefaultSpecifier" ? `${from}.default ?? ` : ""}${from};`;
      }).join("") || `${from};`;
    }
    const { declaration } = node;
    const text = declaration ? emit(declaration, { ...place, parent: node }) : "";
    if (node.type === "ExportDefaultDeclaration") {
      if (!declaration.id) return `exports.default = ${text};`;
      exported.push(["default", declaration.id.name]);
      return text;
    }
    for (const { id } of declaration ? (declaration.declarations ?? [declaration]) : []) exported.push([id.name, id.name]);
    for (const specifier of node.specifiers) exported.push([specifier.exported.name, specifier.local.name]);
    return text;
  }

  function emit(node, place) {
    if (isFunction(node) || isClass(node)) return definition(node, place);
    switch (node.type) {
      case "Identifier":
        if (/[^ -~]/.test(node.name)) throw new SyntaxError(`${file}:${node.start}: hopc takes only ASCII names`);
        return source.slice(node.start, node.end);
      case "CallExpression":
      case "NewExpression":
        return call(node, place);
      case "ChainExpression":
        return spliced(node, { ...place, inChain: true });
      case "AssignmentExpression":
        if (node.operator !== "=" || node.left.type !== "MemberExpression" || node.left.computed) break;
        return readingLate(node, place, [node.right], node.left.object);
      case "Program":
      case "BlockStatement":
        return block(node, place);
      case "TryStatement":
        return tryStatement(node, place);
      case "ReturnStatement":
        if (!place.returnsBy) break;
        return `throw (${place.returnsBy} = [(${node.argument ? emit(node.argument, { ...place, parent: node }) : "void 0"})])[0];`;
      case "ImportDeclaration":
      case "ExportNamedDeclaration":
      case "ExportDefaultDeclaration":
        return moduleItem(node, place);
    }
    return spliced(node, place);
  }

  const code = source.slice(0, program.start) + emit(program, {});
  const exports = exported.map(([name, local]) => `\n;exports.${name} = ${local};`).join("");
  return (sourceType === "module" ? '"use strict";' : "") + code + exports;
}

module.exports = { compile };
