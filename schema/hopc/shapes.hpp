// Looks into a graph that may have any shape: where a part is missing, these give null or false.
#pragma once

#include <string_view>

#include "schema/graph/operators.hpp"
#include "schema/graph/program.hpp"

namespace hopstage::hopc {

inline constexpr Value kTrue = Value::boolean(true);
inline constexpr Value kFalse = Value::boolean(false);

inline std::size_t count_of(Node node, Field field) {
  return node.has(field) && node.get(field).is(Kind::list) ? node.list(field).size() : 0;
}

inline Node item_of(Node node, Field field, std::size_t index) {
  return index < count_of(node, field) ? node.program().node(node.list(field)[index]) : Node();
}

inline Node last_of(Node node, Field field) {
  return item_of(node, field, count_of(node, field) - 1);
}

inline std::string_view text_of(Node node, Field field) {
  if (!node.has(field)) return {};
  const Value value = node.get(field);
  return value.is(Kind::symbol) || value.is(Kind::string) ? node.program().text(value) : "";
}

inline bool says(Node node, Field field, std::string_view text) {
  return text_of(node, field) == text;
}

// -1 for a node with no position.
inline std::int64_t offset_of(Node node) {
  const bool placed = node.has(Field::loc) && node.loc().is(Kind::position);
  return placed ? node.program().position_of(node.loc()).offset : -1;
}

// Null unless the node is a J2SRef.
inline Node used_by(Node use) {
  return use.kind() == Class::J2SRef ? use.optional(Field::decl) : Node();
}

// No source can spell the names that hopc makes up: `%obj12`, `%tmp13`, `%0`.
inline bool is_named(Node declaration, std::string_view prefix) {
  return text_of(declaration, Field::id).starts_with(prefix);
}

inline bool calls_runtime(Node call, std::string_view name) {
  const Node callee = call.kind() == Class::J2SCall ? call.optional(Field::fun) : Node();
  return callee.is(Class::J2SHopRef) && says(callee, Field::id, name);
}

inline bool is_literal_key(Node key) {
  return key.is(Class::J2SString) || key.is(Class::J2SNumber);
}

inline bool is_logical(Node operation) { return short_circuits(text_of(operation, Field::op)); }

// hopc gives a parameter with such a default no `if`.
inline bool is_undefined(Node value) {
  return value.is(Class::J2SUndefined) ||
         (value.is(Class::J2SUnresolvedRef) && says(value, Field::id, "undefined"));
}

// `symbol` moves these to the top of their function.
inline bool is_hoisted(Node declaration) {
  return says(declaration, Field::binder, "var") || says(declaration, Field::binder, "class");
}

// hopc's parser leaves the `;` of such a statement, which then makes an empty one.
inline bool leaves_semicolon(Node statement) {
  using enum Class;
  for (;;) {
    if (statement.is(J2SDo) || statement.is(J2SImport) || statement.is(J2SDebugger) ||
        statement.is(J2SExportList) || statement.is(J2SExportDefault)) {
      return true;
    }
    if (statement.is(J2SDeclSvc)) return statement.child(Field::val).flag(Field::import);
    if (statement.is(J2SIf)) {
      const Node otherwise = statement.optional(Field::else_);
      statement = otherwise.is(J2SNop) ? statement.optional(Field::then) : otherwise;
    } else if (statement.is(J2SLoop) || statement.is(J2SLabel)) {
      statement = statement.optional(Field::body);
    } else {
      return false;
    }
  }
}

// The slot of another class that has the same name.
inline std::uint8_t slot_like(const FieldInfo& field, const ClassInfo& other) {
  return field.known != Field::Unknown ? other.slot_of(field.known) : other.slot_named(field.name);
}

}  // namespace hopstage::hopc
