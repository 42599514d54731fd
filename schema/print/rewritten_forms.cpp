#include "schema/print/rewritten_forms.hpp"

#include <algorithm>

namespace hopstage {
namespace {

bool is_binary(Node node, std::string_view op) {
  return node.kind() == Class::J2SBinary && node.text(Field::op) == op;
}

}  // namespace

bool is_hop_call(Node node, std::string_view name) {
  if (node.kind() != Class::J2SCall) return false;
  const Node callee = node.child(Field::fun);
  return callee.kind() == Class::J2SHopRef && callee.text(Field::id) == name;
}

Node spawned_generator(Node call) {
  if (!is_hop_call(call, "js-spawn")) return {};
  const NodeList arguments = call.children(Field::args);
  if (arguments.size() != 3 || arguments[0].kind() != Class::J2SFun) return {};
  const Node receiver = arguments[1];
  const bool passes_this = receiver.is(Class::J2SThis) || (receiver.is(Class::J2SUnresolvedRef) &&
                                                           receiver.text(Field::id) == "this");
  return passes_this && arguments[0].list(Field::params).empty() ? arguments[0] : Node();
}

Node async_generator_of(Node function) {
  const Node body = function.child(Field::body);
  if (body.kind() != Class::J2SBlock) return {};
  const NodeList statements = body.children(Field::nodes);
  if (statements.size() != 1 || statements[0].kind() != Class::J2SReturn) return {};
  return spawned_generator(statements[0].child(Field::expr));
}

Node default_assignment(Node statement) {
  // On 3.3 it is a plain J2SIf.
  if (!statement.is(Class::J2SIf) || !statement.child(Field::else_).is(Class::J2SNop)) return {};
  const Node test = statement.child(Field::test);
  const Node then = statement.child(Field::then);
  if (!is_binary(test, "===") || !then.is(Class::J2SStmtExpr)) return {};
  const Node parameter = declaration_used(test.child(Field::lhs));
  const Node assignment = then.child(Field::expr);
  const bool matches =
      parameter.is(Class::J2SDeclInit) && parameter.text(Field::binder) == "param" &&
      test.child(Field::rhs).is(Class::J2SUndefined) && assignment.kind() == Class::J2SAssig &&
      declaration_used(assignment.child(Field::lhs)) == parameter;
  return matches ? assignment : Node();
}

bool is_logical_assignment(Node binary) {
  const Node right = binary.child(Field::rhs);
  if (right.kind() != Class::J2SAssig || binary.program().is_new(binary)) return false;
  const Node read = binary.child(Field::lhs);
  const Node written = right.child(Field::lhs);
  const std::string_view op = binary.text(Field::op);
  return (op == "OR" || op == "&&" || op == "??") && same_place(binary, right) &&
         read.kind() == written.kind() && same_place(read, written);
}

bool is_initialisation(Node statement) {
  const auto is_init = [](Node node) {
    return node.kind() == Class::J2SStmtExpr && node.child(Field::expr).kind() == Class::J2SInit;
  };
  if (statement.kind() != Class::J2SSeq) return is_init(statement);
  const NodeList parts = statement.children(Field::nodes);
  return !parts.empty() && std::ranges::all_of(parts, is_init);
}

bool is_pattern_default(Node node) {
  if (is_binary(node, "OR*")) return true;
  if (!is_binary(node, "OR")) return false;
  const Node item = node.child(Field::lhs);
  return item.is(Class::J2SAccess) && is_temporary(declaration_used(item.child(Field::obj)));
}

}  // namespace hopstage
