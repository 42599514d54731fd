// Loops and labels.

#include "schema/print/source_printer.hpp"

namespace hopstage::print {

void SourcePrinter::labelled(Node label) {
  if (continued_loops_.moves(label)) {
    const Node body = label.child(Field::body);
    return body.kind() == Class::J2SSeq ? block(body) : statement(body);
  }
  name(label.get(Field::id), label);
  put(':');
  nested_statement(label, Field::body);
}

void SourcePrinter::loop(Node node) {
  for (const Node label : continued_loops_.labels_of(node)) {
    name(label.get(Field::id), label);
    put(": ");
  }
  const Class kind = node.kind();
  if (kind == Class::J2SDo) {
    put("do");
    nested_statement(node, Field::body);
    put(" while ");
    parenthesised(node.child(Field::test));
    return put(';');
  }
  if (kind == Class::J2SWhile) {
    put("while ");
    parenthesised(node.child(Field::test));
  } else {
    kind == Class::J2SFor ? for_head(node) : for_in_head(node);
  }
  nested_statement(node, Field::body);
}

void SourcePrinter::for_head(Node loop) {
  put("for (");
  loop_head_start_ = out_.size();
  forbids_in_ = true;
  const Node init = loop.child(Field::init);
  if (init.is(Class::J2SExpr)) {
    operand(loop, Field::init);
  } else if (init.is(Class::J2SStmtExpr)) {
    operand(init, Field::expr);
  } else if (!init.is(Class::J2SNop)) {
    declarations_in_head(init, false);
  }
  forbids_in_ = false;

  // A missing test is a `true` at the loop's own position.
  const Node test = loop.child(Field::test);
  put(';');
  if (!test.is(Class::J2SBool) || !test.flag(Field::val) || !same_place(test, loop)) {
    put(' ');
    operand(loop, Field::test);
  }
  put(';');
  if (!is_left_out(loop.child(Field::incr))) {
    put(' ');
    operand(loop, Field::incr);
  }
  put(')');
}

void SourcePrinter::for_in_head(Node loop) {
  // 3.3 keeps the token's class, which for `of` is `ID`.
  const std::string_view op = loop.text(Field::op);
  if (op != "in" && op != "of" && op != "ID" && op != "await-of") refuse_operator(loop);
  put(op == "await-of" ? "for await (" : "for (");
  loop_head_start_ = out_.size();
  const Node left = loop.child(Field::lhs);
  if (left.is(Class::J2SStmt) || left.is(Class::J2SDeclPattern)) {
    forbids_in_ = true;
    declarations_in_head(left, true);
    forbids_in_ = false;
  } else {
    for_in_target(loop, op);
  }
  put(op == "in" ? " in " : " of ");
  operand(loop, Field::obj);
  put(')');
}

// Before `of`, a target cannot open with `let`, nor be `async`.
void SourcePrinter::for_in_target(Node loop, std::string_view op) {
  const Opening left = target_of(loop, Field::lhs, {});
  Node first = left.operand;
  while (first.is(Class::J2STaggedTemplate) || link_before(first)) {
    first = first.is(Class::J2STaggedTemplate) ? first.child(Field::tag) : link_before(first);
  }
  const bool misread = spells(first, "let") || (op != "await-of" && spells(left.operand, "async"));
  op != "in" && misread ? parenthesised(left.operand) : target(left);
}

}  // namespace hopstage::print
