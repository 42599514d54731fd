#include "schema/pattern/effects.hpp"

#include <algorithm>

#include "schema/graph/operators.hpp"
#include "schema/graph/written.hpp"

namespace hopstage::patterns {
namespace {

using enum Class;

// Adds all that is ever given to the variable. False if some of that is not in sight.
bool add_values_of(const Binding& variable, Subject& subject, std::vector<Node>& values) {
  constexpr std::size_t kMostUses = 200;
  const bool is_plain = variable.kind == BindingKind::var || variable.kind == BindingKind::let ||
                        variable.kind == BindingKind::constant;
  if (!is_plain || variable.dynamic || variable.declarations.size() != 1) return false;
  const Node declaration = variable.declaration();
  const Node list = subject.parent(declaration);
  if (!list.is(J2SVarDecls) || subject.parent(list).is(J2SForIn)) return false;
  if (declaration.is(J2SDeclInit)) values.push_back(declaration.child(Field::val));
  if (!variable.reassigned) return true;
  if (variable.uses.size() > kMostUses) return false;
  return std::ranges::all_of(variable.uses, [&](const Use& use) {
    if (use.access != Access::write && use.access != Access::update) return true;
    values.push_back(subject.parent(subject.outermost(use.node)));
    return values.back().is(J2SAssig) || values.back().is(J2SUpdate);
  });
}

// A long search counts as yes.
bool may_be_object(Node value, Subject& subject) {
  constexpr std::size_t kMostSteps = 500;
  std::vector<const Binding*> followed;
  std::vector<Node> pending{value};
  for (std::size_t steps = 0; !pending.empty(); ++steps) {
    if (steps == kMostSteps) return true;
    const Node node = without_parentheses(pending.back());
    pending.pop_back();
    if (node.is(J2SBinary) || node.is(J2SAssigOp)) {
      if (!short_circuits(node.text(Field::op))) continue;
      pending.insert(pending.end(), {node.child(Field::lhs), node.child(Field::rhs)});
    } else if (node.is(J2SAssig)) {
      pending.push_back(node.child(Field::rhs));
    } else if (node.is(J2SCond)) {
      pending.insert(pending.end(), {node.child(Field::then), node.child(Field::else_)});
    } else if (const std::string_view name = name_used(node); !name.empty()) {
      const Binding* const variable = subject.lookup(name, node);
      if (variable == nullptr && name == "undefined") continue;
      if (std::ranges::count(followed, variable) != 0) continue;
      if (variable == nullptr || !add_values_of(*variable, subject, pending)) return true;
      followed.push_back(variable);
    } else if (node.is(J2SRegExp) ||
               !(node.is(J2SLiteralValue) || node.is(J2SNull) || node.is(J2STemplate) ||
                 node.is(J2SUnary) || node.is(J2SUpdate))) {
      return true;
    }
  }
  return false;
}

// The operands that the node turns into a primitive, or asks about a property.
std::vector<Node> converted_by(Node node) {
  if (node.is(J2STemplate)) return node.children(Field::exprs).to_vector();
  if (node.is(J2SPropertyInit) && node.flag(Field::computed)) return {node.child(Field::name)};
  if (!node.is(J2SUnary) && !node.is(J2SBinary)) return {};
  const std::string_view op = node.text(Field::op);
  if (op == "!" || op == "typeof" || op == "void" || op == "===" || op == "!==" ||
      short_circuits(op)) {
    return {};
  }
  if (node.is(J2SUnary)) return {node.child(Field::expr)};
  std::vector<Node> operands{node.child(Field::lhs), node.child(Field::rhs)};
  const auto is_null = [](Node operand) { return without_parentheses(operand).is(J2SNull); };
  if ((op == "==" || op == "!=") && std::ranges::any_of(operands, is_null)) return {};
  return operands;
}

}  // namespace

bool may_have_effects(std::vector<Node> nodes, Subject& subject) {
  return finds_in(std::move(nodes), [&](Node node) {
    if (node.is(J2SFun)) return Seen::skip;
    const bool is_parameter = node.is(J2SDecl) && node.text(Field::binder) == "param";
    const bool is_operator = node.is(J2SBinary) || node.is(J2SCond) || node.is(J2SSequence) ||
                             (node.is(J2SUnary) && node.text(Field::op) != "delete");
    const bool is_value = node.is(J2SLiteral) || node.is(J2SObjInit) || node.is(J2SPropertyInit) ||
                          node.is(J2STemplate) || form_of(node) == J2SUnresolvedRef;
    if (!is_parameter && !is_operator && !is_value && !node.is(J2SParen)) return Seen::found;
    const auto runs_code = [&](Node operand) { return may_be_object(operand, subject); };
    return std::ranges::any_of(converted_by(node), runs_code) ? Seen::found : Seen::enter;
  });
}

}  // namespace hopstage::patterns
