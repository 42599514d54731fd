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

// `Point` for `Point` and for `Point.prototype`: a class's name stands for both.
inline Node without_prototype(Node object) {
  const bool is_prototype = object.is(Class::J2SAccess) && property_in(object) == "prototype";
  return is_prototype ? object.child(Field::obj) : object;
}

// Whose member `Point.norm` or `Point.prototype.norm` is; null if the node is no access.
inline Node holder_of(Node access) {
  return access.is(Class::J2SAccess) ? without_prototype(access.child(Field::obj)) : Node();
}

// `element` is what holds the member.
inline bool is_constructor(Node member, Node element) {
  const Node key = member.optional(Field::name);
  return element.is(Class::J2SClassElement) && !element.flag(Field::static_) &&
         key.is(Class::J2SString) && key.text(Field::val) == "constructor" &&
         !member.flag(Field::computed);
}

}  // namespace hopstage
