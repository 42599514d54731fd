// The names that an expression spells, by which functions and definitions are known.
#pragma once

#include <optional>
#include <string_view>

#include "schema/graph/written.hpp"

namespace hopstage {

// The name that a declaration or a variable spells; empty for any other node.
inline std::string_view name_in(Node node) {
  const Value name = name_spelled(node);
  return name.is(Kind::symbol) ? node.program().text(name) : std::string_view();
}

// The `b` of `a.b` or `a["b"]`.
inline std::optional<std::string_view> property_in(Node access) {
  const Node field = access.child(Field::field);
  if (!field.is(Class::J2SString)) return std::nullopt;
  return field.text(Field::val);
}

// `Point` for `Point.norm` and for `Point.prototype.norm`.
inline std::string_view holder_of(Node access) {
  Node object = access.child(Field::obj);
  if (object.is(Class::J2SAccess) && property_in(object) == "prototype") {
    object = object.child(Field::obj);
  }
  const std::string_view name = name_in(object);
  return name == "this" || name == "exports" || name == "module" ? "" : name;
}

}  // namespace hopstage
