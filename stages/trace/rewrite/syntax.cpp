#include "stages/trace/rewrite/syntax.hpp"

#include <algorithm>
#include <cmath>

#include "schema/base/text.hpp"
#include "schema/print/rewritten_forms.hpp"

namespace hopstage::trace {

Node without_parens(Node node) {
  while (node.is(Class::J2SParen)) node = node.child(Field::expr);
  return node;
}

std::string_view name_in(Node node) {
  return node.is(Class::J2SUnresolvedRef) ? node.text(Field::id) : "";
}

std::optional<std::string_view> property_in(Node access) {
  const Node field = access.child(Field::field);
  if (!field.is(Class::J2SString)) return std::nullopt;
  return field.text(Field::val);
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

std::uint32_t position_of(Node node) {
  return static_cast<std::uint32_t>(std::clamp<std::int64_t>(offset_of(node), 0, 1 << 30));
}

}  // namespace hopstage::trace
