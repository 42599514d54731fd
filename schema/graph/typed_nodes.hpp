// A type for each class, with an accessor for each field that the class has in the written tree.
//
//   J2SBinary binary(node);
//   if (binary.op() == "*") binary.set_op("+");     // binary.body() does not compile
//
// A reader whose name Node has already gets a final `_`: `declaration.id_()`.
#pragma once

#include <span>
#include <string_view>

#include "schema/graph/program.hpp"

namespace hopstage {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HOPSTAGE_TYPE(Type, Parent)            \
  static constexpr Class kClass = Class::Type; \
  explicit Type(Node node) : Parent(node) {}
#define HOPSTAGE_FIELD(reader, writer, field, Result, read, Given, value) \
  Result reader() const { return Node::read(Field::field); }              \
  void writer(Given given) const { Node::set(Field::field, value); }
#define HOPSTAGE_VALUE(...) HOPSTAGE_FIELD(__VA_ARGS__, Value, get, Value, given)
#define HOPSTAGE_NODE(...) HOPSTAGE_FIELD(__VA_ARGS__, Node, optional, Node, given)
#define HOPSTAGE_BOOL(...) HOPSTAGE_FIELD(__VA_ARGS__, bool, flag, bool, Value::boolean(given))
#define HOPSTAGE_SYMBOL(...) \
  HOPSTAGE_FIELD(__VA_ARGS__, std::string_view, text, std::string_view, program().symbol(given))
#define HOPSTAGE_BSTRING(...) \
  HOPSTAGE_FIELD(__VA_ARGS__, std::string_view, text, std::string_view, program().string(given))
#define HOPSTAGE_INTEGER(...) \
  HOPSTAGE_FIELD(__VA_ARGS__, std::int64_t, integer, std::int64_t, program().integer(given))
#define HOPSTAGE_LIST(...) \
  HOPSTAGE_FIELD(__VA_ARGS__, List, list, std::span<const Value>, program().list(given))
#define HOPSTAGE_NODES(...) \
  HOPSTAGE_FIELD(__VA_ARGS__, NodeList, children, std::span<const Node>, program().list(given))
// NOLINTEND(bugprone-macro-parentheses)

#include "schema/classes/class_types.inc"

#undef HOPSTAGE_TYPE
#undef HOPSTAGE_FIELD
#undef HOPSTAGE_VALUE
#undef HOPSTAGE_NODE
#undef HOPSTAGE_BOOL
#undef HOPSTAGE_SYMBOL
#undef HOPSTAGE_BSTRING
#undef HOPSTAGE_INTEGER
#undef HOPSTAGE_LIST
#undef HOPSTAGE_NODES

}  // namespace hopstage
