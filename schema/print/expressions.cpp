// Expressions that open with an operand. A long chain leans left, so that side is walked with a
// list, and only the other operands use the stack.

#include <algorithm>
#include <cmath>
#include <string>

#include "schema/print/literals.hpp"
#include "schema/print/source_printer.hpp"

namespace hopstage::print {
namespace {

constexpr Operator kOperators[] = {
    {"??", "??", Level::coalesce},     {"OR", "||", Level::logical_or},
    {"&&", "&&", Level::logical_and},  {"BIT_OR", "|", Level::bit_or},
    {"^", "^", Level::bit_xor},        {"&", "&", Level::bit_and},
    {"==", "==", Level::equality},     {"!=", "!=", Level::equality},
    {"===", "===", Level::equality},   {"!==", "!==", Level::equality},
    {"<", "<", Level::relational},     {">", ">", Level::relational},
    {"<=", "<=", Level::relational},   {">=", ">=", Level::relational},
    {"in", "in", Level::relational},   {"instanceof", "instanceof", Level::relational},
    {"<<", "<<", Level::shift},        {">>", ">>", Level::shift},
    {">>>", ">>>", Level::shift},      {"+", "+", Level::additive},
    {"-", "-", Level::additive},       {"*", "*", Level::multiplicative},
    {"/", "/", Level::multiplicative}, {"%", "%", Level::multiplicative},
    {"**", "**", Level::exponent},     {"OR*", "", Level::call},
};

Level tighter(Level level) { return static_cast<Level>(static_cast<int>(level) + 1); }

Node without_optional_mark(Node link) {
  return is_optional_mark(link) ? link.child(Field::expr) : link;
}

bool is_negative(Node number) {
  Program& program = number.program();
  const Value value = number.get(Field::val);
  if (value.is(Kind::big)) return program.text(value).starts_with('-');
  return std::signbit(program.number_of(value));
}

}  // namespace

const Operator& SourcePrinter::operator_of(Node node) {
  const Value op = node.get(Field::op);
  if (!op.is(Kind::symbol)) refuse(node);
  const Operator*& known = operators_[op.payload()];
  if (known == nullptr) {
    known = std::ranges::find(kOperators, program_.text(op), &Operator::name);
    if (known == std::end(kOperators)) {
      refuse(node, "the operator " + quoted_excerpt(program_.text(op)));
    }
  }
  return *known;
}

Node SourcePrinter::assignment_target(Node assignment) {
  const Node whole = assignment.child(Field::lhs);
  const Node inner = without_parentheses(whole);
  for (const Class allowed : {Class::J2SUnresolvedRef, Class::J2SAccess, Class::J2SRef,
                              Class::J2SWithRef, Class::J2SCall, Class::J2SUndefined}) {
    if (inner.is(allowed)) return whole;
  }
  refuse(inner, "an assignment to " + describe(program_, inner));
}

SourcePrinter::Shape SourcePrinter::binary_shape(Node binary) {
  const Operator& op = operator_of(binary);
  const Node left = binary.child(Field::lhs);
  switch (op.level) {
    case Level::call:
      return {};
    case Level::exponent:
      return {op.level, left, Level::update};
    case Level::coalesce:
    case Level::logical_or:
    case Level::logical_and: {
      if (is_logical_assignment(binary)) {
        return {Level::assignment, assignment_target(binary.child(Field::rhs)), Level::call};
      }
      // `??` does not mix with `||` and `&&`.
      const bool alone = op.level == Level::coalesce &&
                         !(left.kind() == Class::J2SBinary && &operator_of(left) == &op);
      return {op.level, left, alone ? Level::bit_or : op.level};
    }
    default:
      return {op.level, left, op.level};
  }
}

SourcePrinter::Shape SourcePrinter::shape_of(Node node) {
  const auto opening = [](Level level) { return Shape{level, {}, Level::call}; };
  switch (node.kind()) {
    case Class::J2SAccess:
      return {Level::call, without_optional_mark(node.child(Field::obj)), Level::call};
    case Class::J2SCall: {
      const Node callee = node.child(Field::fun);
      if (callee.kind() == Class::J2SHopRef) return {};
      return {Level::call, without_optional_mark(callee), Level::call};
    }
    case Class::J2SBinary:
      return binary_shape(node);
    case Class::J2SAssig:
    case Class::J2SAssigOp:
    case Class::J2SInit:
      return {Level::assignment, assignment_target(node), Level::call};
    case Class::J2SPostfix:
      return {Level::update, assignment_target(node), Level::call};
    case Class::J2SCond:
      return {Level::conditional, node.child(Field::test), Level::coalesce};
    case Class::J2SSequence:
      return {Level::comma, node.children(Field::exprs).front(), Level::assignment};
    case Class::J2SNumber:
    case Class::J2SOctalNumber:
      return opening(is_negative(node) ? Level::unary : Level::call);
    case Class::J2SUnary:
      return opening(Level::unary);
    case Class::J2SPrefix:
      return opening(Level::update);
    case Class::J2SYield: {
      const bool awaits = (node.has(Field::await) && node.flag(Field::await)) ||
                          (state_.async && !state_.generator);
      return opening(awaits ? Level::unary : Level::assignment);
    }
    case Class::J2SArrow:
    case Class::J2SBindExit:
      return opening(Level::assignment);
    default:
      return {};
  }
}

// `1`, `a.b` and `a[i]++` are common, and need neither parentheses nor the spine.
bool SourcePrinter::short_expression(Node node) {
  const Class kind = node.kind();
  if (kind == Class::J2SNumber) {
    const Value value = node.get(Field::val);
    if (!value.is(Kind::integer) || value.is_wide() || value.small_integer() < 0) return false;
    mark(node);
    out_.append_integer(value.small_integer());
    return true;
  }
  const Node item = kind == Class::J2SPostfix ? node.child(Field::lhs) : node;
  if (item.kind() != Class::J2SAccess) return false;
  const Node object = item.child(Field::obj);
  if (object.kind() != Class::J2SUnresolvedRef) return false;
  reference(object);
  access(item);
  if (item != node) after_left(node);
  return true;
}

void SourcePrinter::expression(Node node, Level level) {
  if (node.kind() == Class::J2SUnresolvedRef) return reference(node);
  const Nesting nesting(*this, node);
  if (level <= Level::update && short_expression(node)) return;
  const std::size_t base = spine_.size();
  for (std::size_t links = 0;; ++links) {
    if (links > flags_.size()) refuse(node, "an expression that contains itself");
    const Class kind = node.kind();
    if (kind == Class::J2SDConsumer || kind == Class::J2SWithRef) {
      node = node.child(Field::expr);
      continue;
    }
    const Shape shape = shape_of(node);
    const bool parenthesised =
        shape.level < level ||
        (state_.forbids_in && kind == Class::J2SBinary && operator_of(node).name == "in");
    if (parenthesised) put('(');
    if (!shape.left) {
      operand(node);
      if (parenthesised) put(')');
      break;
    }
    spine_.push_back({node, parenthesised});
    node = shape.left;
    level = shape.left_level;
  }
  while (spine_.size() > base) {
    const Link link = spine_.back();
    spine_.pop_back();
    after_left(link.node);
    if (link.parenthesised) put(')');
  }
}

// Between brackets of any kind, `in` is an operator again.
void SourcePrinter::enclosed(Node node, Level level) {
  const bool forbade_in = std::exchange(state_.forbids_in, false);
  expression(node, level);
  state_.forbids_in = forbade_in;
}

// An argument, or an item of an array.
void SourcePrinter::list_item(Node item) {
  const bool spreads = item.kind() == Class::J2SSpread;
  if (spreads) put("...");
  enclosed(spreads ? item.child(Field::expr) : item, Level::assignment);
}

void SourcePrinter::expression_list(NodeList list) {
  for (std::size_t index = 0; index < list.size(); ++index) {
    if (index > 0) put(", ");
    list_item(list[index]);
  }
}

void SourcePrinter::after_left(Node node) {
  switch (node.kind()) {
    case Class::J2SAccess:
      return access(node);
    case Class::J2SCall:
      return call(node);
    case Class::J2SBinary:
      return binary(node);
    case Class::J2SCond:
      return conditionals(node);
    case Class::J2SPostfix: {
      const std::string_view op = node.text(Field::op);
      if (op != "++" && op != "--") refuse(node, "the operator " + quoted_excerpt(op));
      return put(op);
    }
    case Class::J2SSequence: {
      const NodeList list = node.children(Field::exprs);
      for (std::size_t index = 1; index < list.size(); ++index) {
        put(", ");
        expression(list[index], Level::assignment);
      }
      return;
    }
    default:
      return assignments(node);
  }
}

void SourcePrinter::access(Node node) {
  const Node object = node.child(Field::obj);
  const Node key = node.child(Field::field);
  const bool optional = is_optional_mark(object);
  if (key.kind() == Class::J2SString) {
    const bool is_private = key.has(Field::private_) && key.flag(Field::private_);
    const std::string_view text = key.text(Field::val);
    if (is_private || is_plain_name(text)) {
      // The space keeps the dot out of the number.
      put(optional ? "?." : object.is(Class::J2SNumber) ? " ." : ".");
      mark(key);
      return is_private ? private_name(key) : put(text);
    }
  }
  mark(node);
  put(optional ? "?.[" : "[");
  enclosed(key, Level::comma);
  put(']');
}

void SourcePrinter::call(Node node) {
  for (const Node receiver : node.children(Field::thisargs)) {
    if (receiver.kind() != Class::J2SUndefined) refuse(receiver, "a call with its own `thisargs`");
  }
  const NodeList arguments = node.children(Field::args);
  const bool optional = is_optional_mark(node.child(Field::fun));
  if (!optional && !arguments.empty() && is_hop_call(arguments[0], "js-template-raw")) {
    const NodeList parts = arguments[0].children(Field::args);
    const bool spreads = std::ranges::count(arguments, Class::J2SSpread, &Node::kind) > 0;
    if (!spreads && parts[0].is(Class::J2SArray) &&
        parts[0].list(Field::exprs).size() == arguments.size()) {
      return tagged_template(arguments[0], arguments);
    }
  }
  mark(node);
  put(optional ? "?.(" : "(");
  expression_list(arguments);
  put(')');
}

void SourcePrinter::binary(Node node) {
  const Operator& op = operator_of(node);
  const Node right = node.child(Field::rhs);
  put(' ');
  mark(node);
  put(op.text);
  if (op.level <= Level::logical_and && is_logical_assignment(node)) {
    put("= ");
    return expression(right.child(Field::rhs), Level::assignment);
  }
  put(' ');
  if (op.level == Level::coalesce) return expression(right, Level::bit_or);
  expression(right, op.level == Level::exponent ? op.level : tighter(op.level));
}

// `= b = c`: this chain leans right.
void SourcePrinter::assignments(Node node) {
  for (;;) {
    put(' ');
    mark(node);
    if (node.kind() == Class::J2SAssigOp) {
      const Operator& op = operator_of(node);
      if (op.level == Level::equality || op.level == Level::relational || op.text.empty()) {
        refuse(node, "an assignment with " + quoted_excerpt(op.name));
      }
      put(op.text);
    }
    put("= ");
    node = node.child(Field::rhs);
    if (node.kind() != Class::J2SAssig && node.kind() != Class::J2SAssigOp) break;
    expression(assignment_target(node), Level::call);
  }
  expression(node, Level::assignment);
}

// `? b : c ? d : e`: so does this one.
void SourcePrinter::conditionals(Node node) {
  for (;;) {
    put(" ? ");
    enclosed(node.child(Field::then), Level::assignment);
    put(" : ");
    node = node.child(Field::else_);
    if (node.kind() != Class::J2SCond) break;
    expression(node.child(Field::test), Level::coalesce);
  }
  expression(node, Level::assignment);
}

}  // namespace hopstage::print
