#include "schema/print/precedence.hpp"

#include <algorithm>

#include "schema/print/refusal.hpp"

namespace hopstage::print {
namespace {

constexpr Operator kOperators[] = {
    {"??", "??", Level::coalesce},     {"OR", "||", Level::logical_or},
    {"&&", "&&", Level::logical_and},  {"BIT_OR", "|", Level::bit_or},
    {"^", "^", Level::bit_xor},        {"&", "&", Level::bit_and},
    {"==", "==", Level::equality},     {"!=", "!=", Level::equality},
    {"===", "===", Level::equality},   {"!==", "!==", Level::equality},
    {"<", "<", Level::relational},     {">", ">", Level::relational},
    {"<=", "<=", Level::relational},   {">=", ">=", Level::relational},
    {"in", "in", Level::relational},   {"instanceof", "instanceof", Level::relational},
    {"<<", "<<", Level::shift},        {">>", ">>", Level::shift},
    {">>>", ">>>", Level::shift},      {"+", "+", Level::additive},
    {"-", "-", Level::additive},       {"*", "*", Level::multiplicative},
    {"/", "/", Level::multiplicative}, {"%", "%", Level::multiplicative},
    {"**", "**", Level::exponent},
};

}  // namespace

const Operator& Precedence::look_up(Node node) {
  const Value op = node.get(Field::op);
  if (!op.is(Kind::symbol)) refuse(node);
  const Operator* known = std::ranges::find(kOperators, node.text(Field::op), &Operator::name);
  if (known == std::end(kOperators)) refuse_operator(node);
  return *(operators_[op.payload()] = known);
}

// `new a().b()` would give the first arguments to `new`.
bool Precedence::holds_call(Node callee) {
  while (callee.kind() == Class::J2SAccess || callee.kind() == Class::J2STaggedTemplate) {
    callee = callee.child(callee.kind() == Class::J2SAccess ? Field::obj : Field::tag);
  }
  return callee.kind() == Class::J2SCall || callee.kind() == Class::J2SImportDynamic;
}

}  // namespace hopstage::print
