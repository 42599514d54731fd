#include "stages/instrument/function_body.hpp"

#include "schema/print/rewritten_forms.hpp"

namespace hopstage {
namespace {

// True if these declarations take apart a parameter, a loop's item or a caught value.
bool takes_temporary_apart(Node statement) {
  if (statement.kind() != Class::J2SVarDecls) return false;
  const NodeList declarations = statement.children(Field::decls);
  if (declarations.empty() || !is_temporary(declarations[0])) return false;
  const Node value = declarations[0].optional(Field::val);
  return !value.is(Class::J2SDProducer) || is_temporary(declaration_used(value.child(Field::expr)));
}

}  // namespace

FunctionBody function_body(Node function) {
  FunctionBody body{.holder = function, .block = function};
  if (function.is(Class::J2SFun)) {
    const Node generator = async_generator_of(function);
    body.is_async = static_cast<bool>(generator);
    if (generator) body.holder = generator;
    body.block = body.holder.child(Field::body);
  }
  NodeList statements = body.block.children(Field::nodes);
  while (body.first < statements.size() && is_made_up(statements[body.first])) {
    ++body.first;
    // 3.7 puts what was written in a block of its own, after the default values.
    const Node last = statements.back();
    if (body.first + 1 == statements.size() && last.is(Class::J2SBlock) &&
        same_place(last, body.block)) {
      body.block = last;
      body.first = 0;
      statements = last.children(Field::nodes);
    }
  }
  while (body.first < statements.size() && is_string_statement(statements[body.first])) {
    ++body.first;
  }
  return body;
}

bool is_made_up(Node statement) {
  switch (statement.kind()) {
    case Class::J2SIf:
    case Class::J2SIfArgDefVal:
      return static_cast<bool>(default_assignment(statement));
    case Class::J2SReturn:
      return is_hop_call(statement.child(Field::expr), "js-spawn");
    case Class::J2SStmtExpr: {
      // The pattern of `for ([a] of b)`.
      const Node block = statement.child(Field::expr).optional(Field::stmt);
      return block.is(Class::J2SBlock) && !block.list(Field::nodes).empty() &&
             takes_temporary_apart(block.children(Field::nodes)[0]);
    }
    default:
      return takes_temporary_apart(statement);
  }
}

bool is_executed(Node statement) {
  return !statement.is(Class::J2SSeq) && !statement.is(Class::J2SNop) &&
         !statement.is(Class::J2SDecl) && !statement.is(Class::J2SImport) &&
         !statement.is(Class::J2SExportVars) && !is_made_up(statement);
}

}  // namespace hopstage
