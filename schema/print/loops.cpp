// `for` loops and labels. `symbol` lifts a loop's declarations into a block around it, and gives
// each turn of a `let` loop its own copies:
//
//   for (let i = 0; ; ) BODY   becomes   { let i = 0; for (; ; ) { let i' = i; BODY; i = i'; } }

#include <algorithm>

#include "schema/print/source_printer.hpp"

namespace hopstage::print {
namespace {

// The second of a block's two statements, if the first is what remains of a declaration.
Node after_declaration(Node block) {
  if (!block.is(Class::J2SBlock)) return {};
  const NodeList statements = block.children(Field::nodes);
  const bool matches = statements.size() == 2 &&
                       (statements[0].is(Class::J2SNop) || is_initialisation(statements[0]));
  return matches ? statements[1] : Node();
}

// The label that `symbol` leaves inside the lifted block, or null.
Node inner_label(Node block) {
  const NodeList statements = block.children(Field::nodes);
  const bool ends_in_label =
      !statements.empty() && statements.size() <= 2 && statements.back().is(Class::J2SLabel);
  return ends_in_label ? statements.back() : Node();
}

// The block whose first statement is the lifted declaration.
Node declaring_block(Node lifted) {
  const Node label = inner_label(lifted);
  return label && lifted.list(Field::nodes).size() == 1 ? label.child(Field::body) : lifted;
}

bool copies_back(Node statement, NodeList originals, NodeList copies) {
  if (statement.kind() != Class::J2SSeq) return false;
  const NodeList assignments = statement.children(Field::nodes);
  if (assignments.size() != copies.size()) return false;
  for (std::size_t index = 0; index < copies.size(); ++index) {
    const Node assignment = assignments[index].optional(Field::expr);
    if (assignment.kind() != Class::J2SAssig ||
        declaration_used(assignment.child(Field::lhs)) != originals[index] ||
        declaration_used(assignment.child(Field::rhs)) != copies[index]) {
      return false;
    }
  }
  return true;
}

// The loop's body as it was written, if it is still wrapped in just its copies; or null.
Node body_within_copies(Node loop, Node lifted) {
  const Node body = loop.child(Field::body);
  if (!lifted.is(Class::J2SLetBlock) || !body.is(Class::J2SLetBlock)) return {};
  const NodeList originals = lifted.children(Field::decls);
  const NodeList copies = body.children(Field::decls);
  const NodeList statements = body.children(Field::nodes);
  const bool counts = loop.is(Class::J2SFor);
  if (copies.empty() || statements.size() != (counts ? 3 : 2) || !statements[0].is(Class::J2SNop) ||
      (counts && !copies_back(statements[2], originals, copies))) {
    return {};
  }
  const auto is_copy = [](Node copy, Node original) {
    return declaration_used(copy.optional(Field::val)) == original &&
           copy.get(Field::id) == original.get(Field::id);
  };
  return std::ranges::equal(copies, originals, is_copy) ? statements[1] : Node();
}

}  // namespace

// The loop, if this is a block that `symbol` put around one; or null.
Node SourcePrinter::loop_lifted_from(Node block) {
  if (!resolved_ || !block.is(Class::J2SBlock)) return {};
  const Node holder = declaring_block(block);
  Node loop = after_declaration(holder);
  if (holder == block && loop.is(Class::J2SLabel)) loop = loop.child(Field::body);
  if (holder != block && holder.is(Class::J2SLetBlock)) return {};
  if (!loop.is(Class::J2SFor) && !loop.is(Class::J2SForIn)) return {};
  const Node declaration = holder.children(Field::nodes)[0];
  if (block.is(Class::J2SLetBlock)) {
    const NodeList declarations = block.children(Field::decls);
    if (!declaration.is(Class::J2SNop) || declarations.empty()) return {};
    if (loop.is(Class::J2SForIn)) {
      const bool is_its_variable =
          declarations.size() == 1 && declaration_used(loop.child(Field::lhs)) == declarations[0];
      return is_its_variable && offset_of(loop) < offset_of(declarations[0]) ? loop : Node();
    }
    const auto in_loop = [](Node each) { return each.text(Field::scope) == "loop"; };
    if (!std::ranges::all_of(declarations, in_loop)) return {};
  }
  if (loop.is(Class::J2SForIn)) return declaration.is(Class::J2SNop) ? loop : Node();
  return loop.child(Field::init).is(Class::J2SNop) && offset_of(loop) < offset_of(declaration)
             ? loop
             : Node();
}

bool SourcePrinter::lifted_loop(Node block) {
  const Node loop = loop_lifted_from(block);
  if (!loop) return false;
  if (const Node label = inner_label(block)) {
    name(label.get(Field::id), label);
    put(": ");
  }
  mark(loop);
  loop.is(Class::J2SFor) ? for_loop(loop, block) : for_in_loop(loop, block);
  return true;
}

void SourcePrinter::labelled(Node label) {
  const Node body = label.child(Field::body);
  // `continue` needs its label on the loop itself, also when statements have come between them.
  const bool ends_in_its_loop = [&] {
    if (!body.is(Class::J2SBlock) || body.list(Field::nodes).empty()) return false;
    const Node last = body.children(Field::nodes).back();
    return last.is(Class::J2SLoop) && last.get(Field::id) == label.get(Field::id);
  }();
  if (ends_in_its_loop && !loop_lifted_from(body)) {
    const Range items = flatten(body);
    put('{');
    ++indent_;
    statements({items.begin, items.end - 1});
    new_line();
    name(label.get(Field::id), label);
    put(':');
    nested_statement(items_[items.end - 1]);
    --indent_;
    new_line();
    put('}');
    return items_.resize(items.begin);
  }
  name(label.get(Field::id), label);
  put(':');
  if (!loop_lifted_from(body)) return nested_statement(body);
  put(' ');
  statement(body);
}

void SourcePrinter::for_loop(Node loop, Node lifted) {
  put("for (");
  const Node init =
      lifted ? declaring_block(lifted).children(Field::nodes)[0] : loop.child(Field::init);
  const std::size_t first_step = steps_.size();
  state_.forbids_in = true;
  if (lifted.is(Class::J2SLetBlock)) {
    for (const Node declaration : lifted.children(Field::decls)) push_steps(declaration);
  } else if (init.is(Class::J2SExpr)) {
    expression(init, Level::comma);
  } else if (!init.is(Class::J2SNop) && !push_steps(init)) {
    init.is(Class::J2SStmtExpr) ? expression(init.child(Field::expr), Level::comma) : refuse(init);
  }
  declarators({first_step, steps_.size()}, true);
  steps_.resize(first_step);
  state_.forbids_in = false;

  const Node test = loop.child(Field::test);
  const Node update = loop.child(Field::incr);
  put(';');
  if (!test.is(Class::J2SBool) || !test.flag(Field::val) || !same_place(test, loop)) {
    put(' ');
    expression(test, Level::comma);
  }
  put(';');
  if (!update.is(Class::J2SUndefined)) {
    put(' ');
    expression(update, Level::comma);
  }
  put(')');
  const Node written = body_within_copies(loop, lifted);
  nested_statement(written ? written : loop.child(Field::body));
}

// The pattern with which these statements open by taking `source` apart, if they do.
std::optional<Pattern> SourcePrinter::opening_pattern(Range items, Node source) {
  if (!is_temporary(source) || has(source, kPinned) || items.size() == 0) return {};
  const Node first = items_[items.begin];
  const std::size_t first_step = steps_.size();
  std::optional<Pattern> found;
  if (first.is(Class::J2SStmtExpr) && first.child(Field::expr).is(Class::J2SBindExit)) {
    found = assignment_pattern(first.child(Field::expr));
  } else if (push_steps(first)) {
    found = pattern_at({first_step, steps_.size()});
    if (found && found->step_count != steps_.size() - first_step) found.reset();
  }
  steps_.resize(first_step);
  if (!found || declaration_used(found->value) != source) return {};
  set(source, kAbsorbed);
  return found;
}

void SourcePrinter::for_in_loop(Node loop, Node lifted) {
  const Nesting nesting(*this, loop);
  // 3.3 keeps the token's class, which for `of` is `ID`.
  const std::string_view op = loop.text(Field::op);
  if (op != "in" && op != "of" && op != "ID" && op != "await-of") refuse(loop);
  put(op == "await-of" ? "for await (" : "for (");

  const Node left = loop.child(Field::lhs);
  const Node written = body_within_copies(loop, lifted);
  const Node body = written ? written : loop.child(Field::body);
  const bool declares = left.is(Class::J2SVarDecls);
  if (declares && left.list(Field::decls).size() != 1)
    refuse(left, "several variables of a for-in");
  const Node declaration = declares ? left.children(Field::decls)[0] : declaration_used(left);

  const std::size_t begin = items_.size();
  Range items = is_temporary(declaration) ? flatten(body) : Range{begin, begin};
  const std::optional<Pattern> taken_apart = opening_pattern(items, declaration);
  if (taken_apart) {
    put(keyword_of(*taken_apart));
    pattern(*taken_apart);
  } else if (lifted.is(Class::J2SLetBlock)) {
    const Node seen = written ? loop.child(Field::body).children(Field::decls)[0] : declaration;
    put(seen.flag(Field::writable) ? Keyword::let : Keyword::constant);
    variable(declaration);
  } else if (declares || is_temporary(declaration)) {
    const Node value = declaration.optional(Field::val);
    const Step step{declaration, {}, value.is(Class::J2SUndefined) ? Node() : value};
    put(keyword_of({declaration, {}, value}));
    state_.forbids_in = true;
    declarator(step, Keyword::var);
    state_.forbids_in = false;
  } else {
    expression(assignment_target(loop), Level::call);
  }
  put(op == "in" ? " in " : " of ");
  expression(loop.child(Field::obj), op == "in" ? Level::comma : Level::assignment);
  put(')');

  if (!taken_apart) {
    nested_statement(body);
  } else if (++items.begin; items.size() == 1) {
    nested_statement(items_[items.begin]);
  } else {
    put(' ');
    braces(items);
  }
  items_.resize(begin);
}

}  // namespace hopstage::print
