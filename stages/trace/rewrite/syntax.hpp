// Small questions about the tree that both the plan and the rewriting ask.
#pragma once

#include <optional>
#include <string_view>

#include "schema/graph/operators.hpp"
#include "schema/graph/written.hpp"
#include "schema/links/commonjs.hpp"
#include "schema/source/record.hpp"
#include "stages/instrument/insertion.hpp"

namespace hopstage::trace {

// For a J2SBinary or a J2SAssigOp.
inline bool is_choice(Node node) { return short_circuits(node.text(Field::op)); }

inline bool is_deletion(Node node) {
  return node.is(Class::J2SUnary) && node.text(Field::op) == "delete";
}

// `a += b`, unless it is plainly a sum.
inline bool may_append(Node write) {
  return write.is(Class::J2SAssigOp) && write.text(Field::op) == "+" &&
         !write.child(Field::rhs).is(Class::J2SNumber);
}

inline bool awaits_disposal(Node declaration) {
  return using_keywords(declaration) == "await using";
}

// How many levels up the first ancestor beyond `level` stands that is no parenthesis.
inline std::size_t above(const Cursor& cursor, std::size_t level = 0) {
  while (cursor.ancestor(++level).is(Class::J2SParen)) {
  }
  return level;
}

// Of a `for…of`, a spread, or what gives an array pattern its value: the field of the iterable,
// unless that is a literal.
std::optional<Field> iterated_field(Node node);

// A literal that the table can hold, so that the run need not record it.
bool is_static_literal(Node node);

// Where the node's `loc` or `endloc` points in the main file, or 0.
std::uint32_t position_of(Node node, Field field = Field::loc);

// Its span; or for a node that has none, an empty one at its position.
Span extent_of(Node node);

}  // namespace hopstage::trace
