// Expressions that open with an operand. A long chain leans left, so that side is walked with a
// list, and only the other operands use the stack.

#include "schema/print/literals.hpp"
#include "schema/print/source_printer.hpp"

namespace hopstage::print {
namespace {

// `super` and the `#x` of `#x in a` are no expressions, and cannot stand in parentheses.
Node bare_if_no_value(Node operand) {
  if (operand.kind() != Class::J2SParen) return operand;
  const Node inner = without_parentheses(operand);
  return spells(inner, "super") || is_private_name(inner) ? inner : operand;
}

// The leftmost `?.`. Parentheses around a link from there on would end the chain.
Node first_optional_link(Node chain) {
  Node first;
  for (Node link = chain.child(Field::expr); link; link = link_before(link)) {
    link = without_parentheses(link);
    if (is_optional_link(link)) first = link;
  }
  return first;
}

}  // namespace

HOPSTAGE_FOLDED SourcePrinter::Opening SourcePrinter::opening_with(Node node, Field field) {
  return {bare_if_no_value(node.child(field)), precedence_.operand_level(node, field)};
}

HOPSTAGE_FOLDED SourcePrinter::Opening SourcePrinter::opening_of(Node node) {
  switch (node.kind()) {
    case Class::J2SAccess:
      return opening_with(node, Field::obj);
    case Class::J2SCall:
      return opening_with(node, Field::fun);
    case Class::J2STaggedTemplate:
      return opening_with(node, Field::tag);
    case Class::J2SOptionalChain:
      return opening_with(node, Field::expr);
    case Class::J2SBinary:
      return opening_with(node, Field::lhs);
    case Class::J2SCond:
      return opening_with(node, Field::test);
    case Class::J2SAssig:
    case Class::J2SAssigOp:
      return assignment_target(node);
    case Class::J2SPostfix:
      return {assignable(node.child(Field::lhs)), precedence_.operand_level(node, Field::lhs)};
    case Class::J2SSequence:
      return {node.children(Field::exprs).front(), precedence_.operand_level(node, Field::exprs)};
    default:
      return {};
  }
}

Node SourcePrinter::first_operand(Node node) { return opening_of(node).operand; }

// At the start of a statement these would be read as a declaration or a block.
bool SourcePrinter::is_misread_first(Node node) const {
  const Class kind = node.kind();
  if (kind == Class::J2SObjInit || kind == Class::J2SObjectPattern) return brace_is_misread();
  return out_.size() == statement_start_ &&
         (kind == Class::J2SFun || kind == Class::J2SSvc || kind == Class::J2SClass);
}

// True where the place, and not the precedence, would give the text another meaning.
inline bool SourcePrinter::is_misread(Node node, Node first_operand) {
  if (brace_is_misread() && first_operand.kind() == Class::J2SObjectPattern) return true;
  return forbids_in_ && node.kind() == Class::J2SBinary &&
         precedence_.operator_of(node).name == "in";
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
  if (item.kind() != Class::J2SAccess || may_keep_text(item)) return false;
  const Node object = item.child(Field::obj);
  if (object.kind() != Class::J2SUnresolvedRef) return false;
  reference(object);
  access(item);
  if (item != node) after_opening(node);
  return true;
}

void SourcePrinter::expression(Node node, Level level) {
  if (node.kind() == Class::J2SUnresolvedRef) return reference(node);
  const Nesting nesting(*this, node);
  if (!may_keep_text(node) && level <= Level::update && short_expression(node)) return;
  const std::size_t base = spine_.size();
  for (Node chain_start;;) {
    if (may_keep_text(node) && keeper_->expression(node, level)) break;
    const Opening opening = opening_of(node);
    const bool is_loose = level > Level::comma && precedence_.level_of(node) < level;
    if (!opening.operand) {
      is_loose ? parenthesised(node) : token_first(node);
      break;
    }
    const bool wraps = is_loose || is_misread(node, opening.operand);
    if (wraps) put('(');
    spine_.push_back({node, wraps});
    if (node == chain_start) chain_start = {};
    if (node.kind() == Class::J2SOptionalChain) chain_start = first_optional_link(node);
    node = chain_start ? without_parentheses(opening.operand) : opening.operand;
    level = opening.level;
    if (opening.hides_name) {
      parenthesised(node);
      break;
    }
    if (node.kind() == Class::J2SUnresolvedRef) {
      reference(node);
      break;
    }
  }
  while (spine_.size() > base) {
    const Link link = spine_.back();
    spine_.pop_back();
    after_opening(link.node);
    if (link.parenthesised) put(')');
  }
}

void SourcePrinter::parenthesised(Node node) {
  const bool forbade_in = std::exchange(forbids_in_, false);
  put('(');
  expression(node, Level::comma);
  put(')');
  forbids_in_ = forbade_in;
}

// An argument, an item of an array, or the value of a property.
void SourcePrinter::list_item(Node item, Node parent, Field field) {
  const Node spread = without_parentheses(item);
  if (spread.kind() != Class::J2SSpread) return enclosed(item, parent, field);
  put("...");
  enclosed(spread, Field::expr);
}

void SourcePrinter::arguments(Node call) {
  put('(');
  bool first = true;
  for (const Node argument : call.children(Field::args)) {
    if (!std::exchange(first, false)) put(", ");
    list_item(argument, call, Field::args);
  }
  put(')');
}

void SourcePrinter::after_opening(Node node) {
  switch (node.kind()) {
    case Class::J2SAccess:
      return access(node);
    case Class::J2SCall:
      mark(node);
      if (node.flag(Field::optional)) put("?.");
      return arguments(node);
    case Class::J2STaggedTemplate:
      return tagged_template(node);
    case Class::J2SOptionalChain:
      return;
    case Class::J2SBinary:
      put(' ');
      mark(node);
      put(precedence_.operator_of(node).text);
      put(' ');
      return operand(node, Field::rhs);
    case Class::J2SCond:
      return conditionals(node);
    case Class::J2SPostfix: {
      const std::string_view op = node.text(Field::op);
      if (op != "++" && op != "--") refuse_operator(node);
      return put(op);
    }
    case Class::J2SSequence: {
      const NodeList list = node.children(Field::exprs);
      for (std::size_t index = 1; index < list.size(); ++index) {
        put(", ");
        expression(list[index], precedence_.operand_level(node, Field::exprs));
      }
      return;
    }
    default:
      return assignments(node);
  }
}

void SourcePrinter::access(Node node) {
  const Node key = bare_if_no_value(node.child(Field::field));
  const bool optional = !node.get(Field::optional).is_false();
  if (key.kind() == Class::J2SString) {
    const bool is_private = !key.get(Field::private_).is_false();
    const std::string_view text = key.text(Field::val);
    if (is_private || is_plain_name(text)) {
      // The space keeps the dot out of the number.
      if (optional) {
        put('?');
      } else if (node.child(Field::obj).is(Class::J2SNumber)) {
        put(' ');
      }
      put('.');
      mark(key);
      return is_private ? private_name(key) : put_padded(text);
    }
  }
  // `let [` would open a declaration.
  constexpr std::string_view kLet = "let";
  const std::size_t before = out_.size() - std::min(out_.size(), kLet.size());
  if ((before == statement_start_ || before == loop_head_start_) && !optional &&
      out_.view().substr(before) == kLet) {
    out_.truncate(before);
    put("(let)");
  }
  mark(node);
  put(optional ? "?.[" : "[");
  enclosed(node, Field::field);
  put(']');
}

// `= b = c`: this chain leans right.
void SourcePrinter::assignments(Node node) {
  for (;;) {
    put(' ');
    mark(node);
    if (node.kind() == Class::J2SAssigOp) {
      const Operator& op = precedence_.operator_of(node);
      if (op.level == Level::equality || op.level == Level::relational) {
        refuse(node, "an assignment with " + quoted_excerpt(op.name));
      }
      put(op.text);
    }
    put("= ");
    const Node next = node.child(Field::rhs);
    if (next.kind() != Class::J2SAssig && next.kind() != Class::J2SAssigOp) break;
    if (has_kept_text(next)) break;
    node = next;
    target(assignment_target(node));
  }
  operand(node, Field::rhs);
}

// `? b : c ? d : e`: so does this one.
void SourcePrinter::conditionals(Node node) {
  for (;;) {
    put(" ? ");
    enclosed(node, Field::then);
    put(" : ");
    if (node.child(Field::else_).kind() != Class::J2SCond) break;
    if (has_kept_text(node.child(Field::else_))) break;
    node = node.child(Field::else_);
    operand(node, Field::test);
  }
  operand(node, Field::else_);
}

}  // namespace hopstage::print
