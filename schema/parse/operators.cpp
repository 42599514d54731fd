// Expressions made with operators, from the comma down to `++`.

#include "schema/graph/written.hpp"
#include "schema/parse/reader.hpp"

namespace hopstage::parse {

using enum TokenKind;
using enum Class;

namespace {

// How tightly each binary operator binds; 0 for any other token.
constexpr auto kLevels = [] {
  std::array<std::uint8_t, static_cast<std::size_t>(compound_assign) + 1> levels{};
  std::uint8_t level = 0;
  const auto next_level = [&](std::initializer_list<TokenKind> kinds) {
    ++level;
    for (const TokenKind kind : kinds) levels[static_cast<std::size_t>(kind)] = level;
  };
  next_level({coalesce});
  next_level({logical_or});
  next_level({logical_and});
  next_level({bit_or});
  next_level({bit_xor});
  next_level({bit_and});
  next_level({equal, not_equal, strict_equal, strict_not_equal});
  next_level({less, greater, less_equal, greater_equal, word_instanceof, word_in});
  next_level({shift_left, shift_right, shift_right_unsigned});
  next_level({plus, minus});
  next_level({star, slash, percent});
  next_level({power});
  return levels;
}();

constexpr int level_of(TokenKind kind) { return kLevels[static_cast<std::size_t>(kind)]; }

constexpr bool continues_right(TokenKind kind) { return kind >= assign || kind == question; }

// No operator can follow an arrow function or a `yield`.
bool ends_expression(Node node) {
  return node.kind() == J2SArrow || (node.kind() == J2SYield && !node.flag(Field::await));
}

// Scheme reserves the bar.
std::string_view hopc_spelling(std::string_view op) {
  if (op == "|") return "BIT_OR";
  return op == "||" ? "OR" : op;
}

bool is_and_or(Node node) {
  return node.is(J2SBinary) && (node.text(Field::op) == "OR" || node.text(Field::op) == "&&");
}

}  // namespace

Value Reader::operator_symbol(const Token& token) {
  if (token.kind == compound_assign) {
    return tree_.symbol(hopc_spelling(text_of(token).substr(0, token.end - token.begin - 1)));
  }
  Value& known = operator_symbols_[static_cast<std::size_t>(token.kind)];
  if (known == Value()) known = tree_.symbol(hopc_spelling(text_of(token)));
  return known;
}

Node Reader::read_expression(In in) {
  const Node head = read_assignment(in);
  if (!at(comma)) return head;
  const std::size_t first = stack_.size();
  stack_.push_back(head);
  while (take(comma)) stack_.push_back(read_assignment(in));
  return ended(head,
               tree_.make(J2SSequence, Tree::offset_of(head), {{Field::exprs, pop_list(first)}}));
}

Node Reader::read_assignment(In in) {
  const Deeper deeper(*this);
  const Node left = read_operation(in);
  return continues_right(token_.kind) ? read_right_chain(left, in) : left;
}

// All of an assignment expression that comes before its `=` or `?`.
Node Reader::read_operation(In in) {
  if (at(word_yield) && context_.can_yield) return read_yield(in);
  assignment_start_ = token_.begin;
  assignment_in_ = in;
  const Node left = read_unary();
  return level_of(token_.kind) == 0 || left == last_arrow_ ? left : read_binary(left, 1, in);
}

// `a = b = c` and `a ? b : c ? d : e` grow to the right, so each link fills the last one's gap.
Node Reader::read_right_chain(Node left, In in) {
  if (ends_expression(left)) return left;
  const std::size_t first = stack_.size();
  stack_.push_back(start_link(left));
  for (;;) {
    const Node open = program_.node(stack_.back());
    const Node right = read_operation(in);
    const bool is_last = !continues_right(token_.kind) || ends_expression(right);
    if (!is_last) stack_.push_back(start_link(right));
    open.set(open.kind() == J2SCond ? Field::else_ : Field::rhs, is_last ? right : stack_.back());
    if (is_last) break;
  }
  return end_together(first);
}

// Makes the assignment or conditional that `left` begins, all but its last operand.
Node Reader::start_link(Node left) {
  if (at(question)) {
    const Offset mark = advance();
    const Node then = read_assignment();
    expect(colon, "`:`");
    return ended(left, tree_.make(J2SCond, mark, {{Field::test, left}, {Field::then, then}}));
  }
  if (at(assign)) {
    const Node target = take_call_as_target(left) ? left : to_target(left, {});
    const Value nameless = Value::boolean(left.kind() == J2SParen);
    return ended(
        left, tree_.make(J2SAssig, advance(), {{Field::lhs, target}, {Field::nameless, nameless}}));
  }
  const std::string_view sign = text_of(token_);
  const bool is_logical = sign == "&&=" || sign == "||=" || sign == "?\?=";
  if (is_logical || !take_call_as_target(left)) check_simple_target(left);
  const Value op = operator_symbol(token_);
  const Value nameless = Value::boolean(left.kind() == J2SParen);
  return ended(left,
               tree_.make(J2SAssigOp, advance(),
                          {{Field::op, op}, {Field::lhs, left}, {Field::nameless, nameless}}));
}

Node Reader::read_yield(In in) {
  const Offset start = advance();
  context_.last_suspension_end = previous_end_;
  const bool delegates = !token_.after_newline && take(star);
  const bool bare = at_statement_end() || at(close_paren) || at(close_bracket) || at(comma) ||
                    at(colon) || at(word_in);
  const Node value = bare && !delegates ? tree_.untyped_undefined(start) : read_assignment(in);
  return ended(start, tree_.make(J2SYield, start,
                                 {{Field::expr, value},
                                  {Field::generator, Value::boolean(delegates)},
                                  {Field::await, kFalse}}));
}

Node Reader::read_binary(Node left, int least_level, In in) {
  for (;;) {
    const TokenKind kind = token_.kind;
    const int level = level_of(kind);
    if (level < least_level || (kind == word_in && in == In::ends_expression)) return left;
    const Value op = operator_symbol(token_);
    const Offset mark = advance();
    Node right = read_unary();
    const int right_level = kind == power ? level : level + 1;
    if (level_of(token_.kind) >= right_level) {
      const Deeper deeper(*this);
      right = read_binary(right, right_level, in);
    }
    if (kind == coalesce && (is_and_or(left) || is_and_or(right))) {
      fail(mark, "`??` needs parentheses to be mixed with `||` or `&&`");
    }
    if (at(word_in) && is_private_name(right)) fail(mark, "only `in` can take a private name");
    left = ended(left, tree_.make(J2SBinary, mark,
                                  {{Field::op, op}, {Field::lhs, left}, {Field::rhs, right}}));
  }
}

Node Reader::read_unary() {
  switch (token_.kind) {
    case tilde:
      if (at_client_code()) break;
      return read_prefix_operator();
    case word_await:
      if (!context_.can_await) break;
      [[fallthrough]];
    case increment:
    case decrement:
    case plus:
    case minus:
    case bang:
    case word_typeof:
    case word_void:
    case word_delete:
      return read_prefix_operator();
    case private_name: {
      const Node key = read_word_as_string();
      if (!at(word_in)) fail_expected("`in` after a private name");
      return key;
    }
    default:
      break;
  }
  const Offset start = token_.begin;
  Node operand = read_primary();
  if (operand == last_arrow_) return operand;
  operand = read_chain(start, operand, true);
  if ((!at(increment) && !at(decrement)) || token_.after_newline) return operand;
  const Value op = operator_symbol(token_);
  advance();
  return make_update(J2SPostfix, start, op, operand);
}

Node Reader::read_prefix_operator() {
  const Deeper deeper(*this);
  const TokenKind kind = token_.kind;
  const Value op = operator_symbol(token_);
  const Offset start = advance();
  const Node operand = read_unary();
  if (kind == increment || kind == decrement) return make_update(J2SPrefix, start, op, operand);
  if (at(power)) fail(start, "a unary operator before `**` needs parentheses");
  if (is_private_name(operand)) fail(start, "only `in` can take a private name");
  if (kind == word_await) {
    context_.last_suspension_end = previous_end_;
    return ended(start,
                 tree_.make(J2SYield, start, {{Field::expr, operand}, {Field::await, kTrue}}));
  }
  if ((kind == plus || kind == minus) && operand.is(J2SNumber)) {
    if (const Node folded = fold_sign(start, kind == minus, operand)) return ended(start, folded);
  }
  if (kind == word_delete && context_.strict) {
    Node deleted = without_parentheses(operand);
    if (deleted.is(J2SOptionalChain)) deleted = deleted.child(Field::expr);
    if (deleted.is(J2SAccess) && is_private_name(deleted.child(Field::field))) {
      fail(start, "a private property cannot be deleted");
    }
    if (deleted.is(J2SUnresolvedRef) && deleted.get(Field::id) != known_symbol("this")) {
      fail(start, "strict mode cannot `delete` a variable");
    }
  }
  return ended(start, tree_.make(J2SUnary, start, {{Field::op, op}, {Field::expr, operand}}));
}

Node Reader::make_update(Class kind, Offset start, Value op, Node target) {
  if (!take_call_as_target(target)) check_simple_target(target);
  return ended(start, tree_.make(kind, start, {{Field::op, op}, {Field::lhs, target}}));
}

}  // namespace hopstage::parse
