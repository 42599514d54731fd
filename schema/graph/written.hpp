// Questions about the written tree that several parts ask. docs/tree.md describes the tree.
#pragma once

#include <string_view>
#include <vector>

#include "schema/graph/program.hpp"

namespace hopstage {

inline Node without_parentheses(Node node) {
  while (node.kind() == Class::J2SParen) node = node.child(Field::expr);
  return node;
}

// The symbol that a use or a declaration spells, `this` and `super` included; otherwise unset.
Value name_spelled(Node node);
bool spells(Node node, std::string_view name);

// True for a function or class that takes its name from the place where it stands.
bool is_anonymous_function(Node value);
// What would name such a function as that child of the holder: a declaration, a variable, a key or
// an `export default`. Null if nothing would.
Node name_giver(Node holder, Node child);
// The name that it gives; empty for none, and for a key that is no string.
std::string_view name_given_by(Node giver);

// The J2SDecl nodes of a declaration, a parameter, a pattern or a J2SVarDecls, in order.
std::vector<Node> declarations_in(Node declaring);

// The J2SDeclClass, if the statement is `class C {}`; otherwise null.
Node declared_class(Node statement);

// True if a function or the program has that directive, written with no escape.
bool has_directive(Node holder, std::string_view text);

// `using` or `await using`, for a declaration that is one; otherwise empty.
std::string_view using_keywords(Node declaration);

// True for the `*` of an import or an export, and not for the name "*".
inline bool is_star(Node entry) {
  return entry.text(Field::id) == "*" && !entry.flag(Field::quotedid);
}

// True for a field that holds no child, and shows in the node's JavaScript.
bool is_spelled(Node node, const FieldInfo& field);

inline bool is_private_name(Node key) {
  return key.kind() == Class::J2SString && key.has(Field::private_) && key.flag(Field::private_);
}

// The object of an access, or the callee of a call: the next link of a chain, leftwards.
inline Node link_before(Node link) {
  if (link.kind() == Class::J2SAccess) return link.child(Field::obj);
  return link.kind() == Class::J2SCall ? link.child(Field::fun) : Node();
}

// True for an access or a call written with `?.`.
inline bool is_optional_link(Node node) {
  return (node.kind() == Class::J2SAccess || node.kind() == Class::J2SCall) &&
         node.has(Field::optional) && node.flag(Field::optional);
}

}  // namespace hopstage
