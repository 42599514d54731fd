#include "stages/trace/rewrite/syntax.hpp"

#include <algorithm>
#include <cmath>

#include "schema/base/text.hpp"
#include "schema/parse/recorded.hpp"

namespace hopstage::trace {

std::optional<Field> iterated_field(Node node) {
  Field field = Field::expr;
  if (node.is(Class::J2SForIn) && node.text(Field::op) == "of") {
    field = Field::obj;
  } else if (node.is(Class::J2SDeclPattern) &&
             node.child(Field::pattern).is(Class::J2SArrayPattern)) {
    field = Field::val;
  } else if (node.is(Class::J2SAssig) && node.child(Field::lhs).is(Class::J2SArrayPattern)) {
    field = Field::rhs;
  } else if (!node.is(Class::J2SSpread) || node.text(Field::stype) != "array") {
    return std::nullopt;
  }
  const Node iterable = node.optional(field);
  if (!iterable || iterable.is(Class::J2SArray) || iterable.is(Class::J2SUndefined))
    return std::nullopt;
  return field;
}

bool is_static_literal(Node node) {
  constexpr std::size_t kLongestString = 200;
  if (node.is(Class::J2SString)) {
    const std::string_view text = node.text(Field::val);
    return text.size() <= kLongestString && is_valid_utf8(text);
  }
  if (node.is(Class::J2SNumber)) {
    const Value value = node.get(Field::val);
    return value.is(Kind::integer) ||
           (value.is(Kind::real) && std::isnormal(node.program().number_of(value)));
  }
  return node.is(Class::J2SBool) || node.is(Class::J2SNull) || node.is(Class::J2SUndefined);
}

std::uint32_t position_of(Node node, Field field) {
  const Value loc = node.has(field) ? node.get(field) : Value();
  if (!loc.is(Kind::position)) return 0;
  const Position position = node.program().position_of(loc);
  if (!position.in_main_file) return 0;
  return static_cast<std::uint32_t>(std::clamp<std::int64_t>(position.offset, 0, 1 << 30));
}

Span extent_of(Node node) {
  if (const std::optional<Span> span = source_record(node.program()).span(node)) return *span;
  return {position_of(node), position_of(node)};
}

}  // namespace hopstage::trace
