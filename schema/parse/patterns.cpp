// Patterns and parameters are read as the expressions that they look like. This turns such an
// expression into what it is, and gathers the names that it binds.

#include "schema/graph/written.hpp"
#include "schema/parse/reader.hpp"

namespace hopstage::parse {

using enum TokenKind;
using enum Class;

Node Reader::read_binding_target(Binder binder) {
  if (!at(open_bracket) && !at(open_brace)) {
    bound_names_.push_back(read_name());
    return {};
  }
  return to_target(at(open_bracket) ? read_array() : read_object(), binder);
}

void Reader::check_simple_target(Node target) {
  target = without_parentheses(target);
  if (target.kind() == J2SAccess) return;
  if (target.kind() != J2SUnresolvedRef || target.get(Field::id) == known_symbol("this")) {
    fail(Tree::offset_of(target), "only a variable or a property can be assigned to");
  }
  if (context_.strict) check_strict_binding({target.get(Field::id), Tree::offset_of(target)});
}

// Outside strict mode, `f() = 1` is an error only when it runs.
bool Reader::take_call_as_target(Node target) const {
  target = without_parentheses(target);
  if (target.kind() != J2SCall || context_.strict) return false;
  target.set(Field::assigned, kTrue);
  return true;
}

Value Reader::bind_name(Node written) {
  if (written.kind() != J2SUnresolvedRef || written.get(Field::id) == known_symbol("this")) {
    fail(Tree::offset_of(written), "expected a name or a pattern to declare");
  }
  bound_names_.push_back({written.get(Field::id), Tree::offset_of(written)});
  return bound_names_.back().id;
}

// With no binder, it is the left of an assignment.
Node Reader::to_target(Node written, std::optional<Binder> binder) {
  if (is_literal_pattern(written)) return to_pattern(written, binder);
  if (written.is(J2SPattern)) {
    // It stood before a `=`, which has now proved to give a default.
    if (!binder) return written;
    for (const Node item : written.children(Field::items)) {
      if (item.kind() != J2SPatternItem) continue;
      item.set(Field::target, to_target(item.child(Field::target), binder));
    }
    return written;
  }
  if (!binder) return check_simple_target(written), written;
  const Node declaration =
      tree_.make(J2SDecl, Tree::offset_of(written), {{Field::id, bind_name(written)}});
  return tree_.with_span(tree_.bound(declaration, *binder), tree_.span(written));
}

Node Reader::to_pattern(Node literal, std::optional<Binder> binder) {
  const bool is_array = literal.kind() == J2SArray;
  faults_unless_pattern_.erase(literal.id());
  const std::size_t first = stack_.size();
  for (const Node part : literal.children(is_array ? Field::exprs : Field::inits)) {
    if (is_array) {
      stack_.push_back(part.kind() == J2SArrayAbsent ? part : to_item(part, part, binder));
      continue;
    }
    const Node value = part.kind() == J2SDataPropertyInit ? part.child(Field::val) : Node();
    if (!value || (value.is(J2SSpread) && is_literal_pattern(value.child(Field::expr)))) {
      fail(Tree::offset_of(part), "a pattern cannot have this property");
    }
    const Node item = to_item(part, value, binder);
    if (!value.is(J2SSpread)) {
      for (const Field field : {Field::name, Field::computed, Field::shorthand}) {
        item.set(field, part.get(field));
      }
    }
    stack_.push_back(item);
  }
  const Node pattern = tree_.make(is_array ? J2SArrayPattern : J2SObjectPattern,
                                  Tree::offset_of(literal), {{Field::items, pop_list(first)}});
  return tree_.with_span(pattern, tree_.span(literal));
}

Reader::Parts Reader::parts_of(Node written) const {
  if (written.kind() == J2SAssig) return {written.child(Field::lhs), written.child(Field::rhs)};
  if (written.kind() != J2SSpread) return {written};
  if (spreads_before_comma_.contains(written.id())) {
    fail(Tree::offset_of(written), "nothing can follow `...` here, not even a comma");
  }
  return {written.child(Field::expr), {}, true};
}

Node Reader::to_item(Node whole, Node written, std::optional<Binder> binder) {
  const Parts parts = parts_of(written);
  const Node item =
      tree_.make(J2SPatternItem, Tree::offset_of(whole),
                 {{Field::target, to_target(parts.target, binder)},
                  {Field::default_, parts.fallback},
                  {Field::rest, Value::boolean(parts.is_rest)},
                  {Field::nameless, Value::boolean(parts.target.kind() == J2SParen)}});
  return tree_.with_span(item, tree_.span(whole));
}

// hopc reads an arrow's parameters as expressions too, and leaves them at those positions.
Node Reader::to_parameter(Node written, bool of_arrow) {
  const auto [target, fallback, is_rest] = parts_of(written);
  Offset at = tree_.span(target).begin;
  if (of_arrow && !is_rest) at = Tree::offset_of(written);
  Node parameter;
  if (is_literal_pattern(target) || target.is(J2SPattern)) {
    parameter = tree_.make(J2SDeclPattern, at,
                           {{Field::pattern, to_target(target, Binder::parameter)},
                            {Field::val, fallback},
                            {Field::rest, Value::boolean(is_rest)}});
  } else if (fallback) {
    parameter = tree_.make(J2SDeclInit, at,
                           {{Field::id, bind_name(target)},
                            {Field::val, fallback},
                            {Field::optional, Value::boolean(!of_arrow)}});
  } else {
    parameter = tree_.make(is_rest ? J2SDeclRest : J2SDecl, at, {{Field::id, bind_name(target)}});
  }
  if (!annotations_.empty()) annotate_parameter(parameter, target);
  return tree_.with_span(tree_.bound(parameter, Binder::parameter), tree_.span(written));
}

void Reader::declare_bound_names(std::size_t first, As how) {
  for (const BoundName name : std::span(bound_names_).subspan(first)) declare(name, how);
  bound_names_.resize(first);
}

void Reader::refuse_unused_patterns() const {
  if (faults_unless_pattern_.empty()) return;
  const auto [where, message] = faults_unless_pattern_.begin()->second;
  fail(where, message);
}

}  // namespace hopstage::parse
