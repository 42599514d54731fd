// Recognises what hopc's parser makes of syntax that its tree has no class for.
#pragma once

#include <string_view>

#include "schema/graph/program.hpp"

namespace hopstage {

// A declaration that hopc made up, such as `%tmp12` in a pattern or `%0` for a parameter.
inline bool is_temporary(Node declaration) {
  return declaration && declaration.text(Field::id).starts_with('%');
}

// The declaration that a J2SRef uses; null for any other node.
inline Node declaration_used(Node node) {
  return node.kind() == Class::J2SRef ? node.optional(Field::decl) : Node();
}

inline Node without_parentheses(Node node) {
  // Bounded, as only children are checked for cycles, and a parameter's `literal` is not one.
  for (std::size_t seen = 0; node.kind() == Class::J2SParen && seen < node.program().node_count();
       ++seen) {
    node = node.child(Field::expr);
  }
  return node;
}

// A call of one of hopc's own functions, such as `js-spawn`.
bool is_hop_call(Node node, std::string_view name);

// The generator in `js-spawn(generator, this, %this)`, which runs an async body; or null.
Node spawned_generator(Node call);

// The generator that holds the body of an async function; null if the function is not async.
Node async_generator_of(Node function);

// The `p = value` in `if (p === undefined) p = value`, which gives a parameter its default; or
// null.
Node default_assignment(Node statement);

// `a ||= b`, which hopc writes as `a || (a = b)` with both operators in one place.
bool is_logical_assignment(Node binary);

// `item ||* default` in a pattern. 3.3 uses a plain `||`, told apart by the temporary on its left.
bool is_pattern_default(Node node);

// `new.target` and `debugger` arrive as pragmas. The URL dialect puts their text in quotes.
inline bool is_pragma(Node node, std::string_view text) {
  if (node.kind() != Class::J2SPragma || !node.get(Field::expr).is(Kind::string)) return false;
  const std::string_view held = node.text(Field::expr);
  const bool quoted = held.size() > 1 && held.front() == '"' && held.back() == '"';
  return (quoted ? held.substr(1, held.size() - 2) : held) == text;
}

// A statement of J2SInit nodes, which is what `symbol` leaves of a J2SVarDecls.
bool is_initialisation(Node statement);

// The value of a variable in a parameter's pattern.
inline bool is_part_of_parameter(Node value) {
  const Node whole = value.is(Class::J2SDConsumer) ? value.optional(Field::decl) : Node();
  return whole && whole.text(Field::binder) == "param";
}

// The `a?.` of `a?.b` or `a?.()`.
inline bool is_optional_mark(Node node) {
  return node.kind() == Class::J2SUnary && node.text(Field::op) == "?.";
}

// A statement that is just a string. At the start of a body it is a directive.
inline bool is_string_statement(Node statement) {
  return statement.kind() == Class::J2SStmtExpr &&
         statement.child(Field::expr).kind() == Class::J2SString;
}

// The byte offset of a node's `loc` or `endloc` in the main file; -1 if it has none.
inline std::int64_t offset_of(Node node, Field field = Field::loc) {
  const Value loc = node.has(field) ? node.get(field) : Value();
  if (!loc.is(Kind::position)) return -1;
  const Position position = node.program().position_of(loc);
  return position.in_main_file ? position.offset : -1;
}

// hopc gives the nodes that it makes for one construct one position.
inline bool same_place(Node left, Node right) {
  return left.program().equal(left.loc(), right.loc());
}

// True once hopc has run a stage past `syntax` that leaves a trace.
inline bool is_past_syntax(Program& program) {
  return !program.root().list(Field::headers).empty() || !program.root().list(Field::decls).empty();
}

}  // namespace hopstage
