// Patterns and parameters are read as the expressions that they look like. This checks that such
// an expression is a pattern, and gathers the names that it binds.

#include "schema/parse/destructuring.hpp"
#include "schema/parse/reader.hpp"

namespace hopstage::parse {

using enum TokenKind;
using enum Class;

namespace {

bool is_optional_chain(Node link) {
  while (link.is(J2SAccess) || link.is(J2SCall)) {
    link = link.child(link.is(J2SAccess) ? Field::obj : Field::fun);
  }
  return link.is(J2SUnary);
}

}  // namespace

// An object's own position is its closing brace.
Offset Reader::pattern_start(Node target) const {
  if (target.kind() != J2SObjInit) return Tree::offset_of(target);
  return std::ranges::lower_bound(object_starts_, std::pair(target.id(), Offset{0}))->second;
}

Node Reader::read_binding_target() {
  if (!at(open_bracket) && !at(open_brace)) {
    bound_names_.push_back(read_name());
    return {};
  }
  const Node pattern = at(open_bracket) ? read_array() : read_object();
  check_target(pattern, true);
  return pattern;
}

void Reader::check_simple_target(Node target) {
  while (target.kind() == J2SParen) target = target.child(Field::expr);
  if (target.kind() == J2SAccess && !is_optional_chain(target)) return;
  if (target.kind() != J2SUnresolvedRef || target.get(Field::id) == tree_.symbols().this_) {
    fail(Tree::offset_of(target), "only a variable or a property can be assigned to");
  }
  if (context_.strict) check_strict_binding({target.get(Field::id), Tree::offset_of(target)});
}

// `binds` tells a declaration or a parameter from the left of an assignment.
void Reader::check_target(Node target, bool binds) {
  if (target.kind() == J2SArray) {
    check_items(target.get(Field::exprs), binds);
  } else if (target.kind() == J2SObjInit) {
    faults_unless_pattern_.erase(target.id());
    for (const Node property : target.children(Field::inits)) {
      const Node item = property.optional(Field::val);
      if (!item || (item.is(J2SSpread) && is_pattern(item.child(Field::expr)))) {
        fail(Tree::offset_of(property), "a pattern cannot have this property");
      }
      property.set(Field::val, check_item(item, binds));
    }
  } else if (!binds) {
    check_simple_target(target);
  } else if (target.kind() == J2SUnresolvedRef && target.get(Field::id) != tree_.symbols().this_) {
    bound_names_.push_back({target.get(Field::id), Tree::offset_of(target)});
  } else {
    fail(Tree::offset_of(target), "expected a name or a pattern to declare");
  }
}

// Returns the item as a pattern holds it.
Node Reader::check_item(Node item, bool binds) {
  if (item.kind() == J2SSpread) {
    if (spreads_before_comma_.contains(item.id())) {
      fail(Tree::offset_of(item), "nothing can follow `...` here, not even a comma");
    }
    check_target(item.child(Field::expr), binds);
    return item;
  }
  if (item.kind() == J2SBindExit) {
    const Node deferred = std::exchange(item, item.child(Field::stmt));
    deferred.set(Field::stmt, kFalse);
  }
  if (item.kind() != J2SAssig) {
    if (item.kind() != J2SArrayAbsent) check_target(item, binds);
  } else if (binds || !is_pattern(item.child(Field::lhs))) {
    // A pattern before `=` passed as an assignment's at its `=`; going down again is quadratic.
    check_target(item.child(Field::lhs), binds);
  }
  return item;
}

Value Reader::check_items(Value items, bool binds) {
  const List list = program_.items(items);
  for (std::size_t index = 0; index < list.size(); ++index) {
    program_.fill_item(items, index, check_item(program_.node(list[index]), binds));
  }
  return items;
}

void Reader::declare_bound_names(std::size_t first, As how) {
  for (const BoundName name : std::span(bound_names_).subspan(first)) declare(name, how);
  bound_names_.resize(first);
}

// `[a] = b` may yet prove to be an item with its default. Until the end of the source, the node
// that stands for it just holds the plain assignment.
Node Reader::defer_pattern_assignment(Node assignment) {
  check_target(assignment.child(Field::lhs), false);
  return pattern_assignments_.emplace_back(tree_.make(
      J2SBindExit, Tree::offset_of(assignment), {{Field::lbl, kFalse}, {Field::stmt, assignment}}));
}

void Reader::finish_patterns() {
  if (!faults_unless_pattern_.empty()) {
    const auto [where, message] = faults_unless_pattern_.begin()->second;
    fail(where, message);
  }
  for (const Node deferred : pattern_assignments_) {
    if (const Node assignment = deferred.optional(Field::stmt)) {
      deferred.set(Field::stmt,
                   assign_pattern(tree_, Tree::offset_of(assignment), assignment.child(Field::lhs),
                                  assignment.child(Field::rhs)));
    }
  }
}

}  // namespace hopstage::parse
