// What is assigned to, and patterns.

#include "schema/print/source_printer.hpp"

namespace hopstage::print {

Node SourcePrinter::assignable(Node target) {
  const Node inner = without_parentheses(target);
  for (const Class allowed : {Class::J2SUnresolvedRef, Class::J2SAccess, Class::J2SRef,
                              Class::J2SWithRef, Class::J2SCall, Class::J2SUndefined}) {
    if (inner.is(allowed)) return target;
  }
  refuse(inner, "an assignment to " + describe(inner.program(), inner));
}

// Parentheses around a name keep it from the function that it gets, so `nameless` decides them.
SourcePrinter::Opening SourcePrinter::target_of(Node holder, Field field, Node value) {
  const Level level = precedence_.operand_level(holder, field);
  const Node whole = holder.child(field);
  if (whole.kind() == Class::J2SAccess) return {whole, level};
  const Node inner = without_parentheses(whole);
  if (inner.is(Class::J2SPattern) && holder.kind() != Class::J2SAssigOp) return {inner, level};
  assignable(inner);
  const bool nameless = holder.has(Field::nameless) && holder.flag(Field::nameless);
  if (nameless == (whole != inner) || inner.is(Class::J2SAccess) || !is_anonymous_function(value)) {
    return {whole, level};
  }
  return {inner, level, nameless};
}

SourcePrinter::Opening SourcePrinter::assignment_target(Node assignment) {
  return target_of(assignment, Field::lhs, assignment.child(Field::rhs));
}

void SourcePrinter::pattern(Node node) {
  if (node.kind() != Class::J2SArrayPattern && node.kind() != Class::J2SObjectPattern) refuse(node);
  const Nesting nesting(*this, node);
  const bool is_array = node.kind() == Class::J2SArrayPattern;
  const NodeList items = node.children(Field::items);
  if (items.empty()) return put(is_array ? "[]" : "{}");
  put(is_array ? "[" : "{ ");
  const bool forbade_in = std::exchange(forbids_in_, false);
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (index > 0) put(", ");
    const Node item = without_parentheses(items[index]);
    const bool is_last = index + 1 == items.size();
    if (is_array && item.kind() == Class::J2SArrayAbsent) {
      if (is_last) put(',');
      continue;
    }
    if (item.kind() != Class::J2SPatternItem) refuse(item);
    if (item.flag(Field::rest) && (!is_last || item.flag(Field::default_))) {
      refuse(item, "a `...` in a pattern with something after it");
    }
    pattern_item(item, is_array);
  }
  forbids_in_ = forbade_in;
  put(is_array ? "]" : " }");
}

void SourcePrinter::pattern_item(Node item, bool in_array) {
  const Node fallback = item.optional(Field::default_);
  const Node declaration = without_parentheses(item.child(Field::target));
  const bool declares = declaration.is(Class::J2SDecl);
  const Opening left = declares ? Opening{declaration} : target_of(item, Field::target, fallback);
  if (item.flag(Field::rest)) {
    put("...");
  } else if (!in_array && (left.hides_name || !is_shorthand(item, left.operand))) {
    property_key(item);
    put(": ");
  }
  if (declares) {
    mark(declaration);
    variable(declaration);
  } else {
    target(left);
  }
  if (!fallback) return;
  put(" = ");
  operand(item, Field::default_);
}

}  // namespace hopstage::print
