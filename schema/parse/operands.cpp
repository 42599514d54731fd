// What operators work on: names, brackets, `new`, and chains of accesses and calls.

#include "schema/parse/reader.hpp"

namespace hopstage::parse {

using enum TokenKind;
using enum Class;

Node Reader::read_chain(Offset start, Node object, bool with_calls) {
  for (bool optional = false;;) {
    const Offset mark = token_.begin;
    switch (token_.kind) {
      case dot:
        advance();
        object = tree_.access(mark, object, read_property_name());
        break;
      case open_bracket:
        advance();
        object = tree_.access(mark, object, read_expression());
        expect(close_bracket, "`]`");
        break;
      case open_paren:
        if (!with_calls) return object;
        object = tree_.call(mark, object, read_arguments());
        break;
      case question_dot:
        if (!with_calls) fail(mark, "`new` cannot take an optional chain");
        optional = true;
        object = tree_.make(J2SUnary, mark,
                            {{Field::op, operator_symbol(token_)}, {Field::expr, object}});
        advance();
        if (!at(open_paren) && !at(open_bracket)) {
          object = tree_.access(mark, object, read_property_name());
        }
        break;
      case template_whole:
      case template_head:
        if (optional) fail(mark, "an optional chain cannot tag a template");
        object = read_tagged_template(start, object);
        break;
      default:
        return object;
    }
  }
}

Node Reader::read_property_name() {
  if (!is_word(token_.kind) && !at(private_name)) fail_expected("the name of a property");
  return read_word_as_string();
}

Node Reader::read_primary() {
  if (is_name(token_.kind)) return read_named_operand();
  switch (token_.kind) {
    case word_this:
      return tree_.name(advance(), tree_.symbols().this_);
    case word_null:
      return tree_.make(J2SNull, advance());
    case word_true:
      return tree_.make(J2SBool, advance(), {{Field::val, kTrue}});
    case word_false:
      return tree_.make(J2SBool, advance(), {{Field::val, kFalse}});
    case number:
    case bigint:
      return read_number();
    case string:
      return read_string();
    case template_whole:
    case template_head:
      return read_template();
    case open_paren:
      return read_parenthesized();
    case open_bracket:
      return read_array();
    case open_brace:
      return read_object();
    case word_function:
      return read_function(false, false);
    case word_class: {
      BoundName own_name{};
      return read_class(own_name, false);
    }
    case word_new:
      return read_new();
    case word_super:
      return read_super();
    case word_import:
      return read_import_expression();
    case less:
      if (!is_word(peek().kind)) break;
      fail_unsupported(token_.begin, "HTML tags (Hop's, or JSX)");
    default:
      if (text_of(token_).starts_with('/')) return read_regexp();
  }
  fail_expected("an expression");
}

Node Reader::read_named_operand() {
  const TokenKind kind = token_.kind;
  const bool may_be_arrow = token_.begin == assignment_start_;
  const BoundName word = read_name();
  if (at(arrow) && may_be_arrow) {
    return read_arrow(word.at, false, tree_.list({tree_.name(word.at, word.id)}), assignment_in_);
  }
  if ((kind == word_async || kind == word_service) && !token_.after_newline) {
    return read_after_async_or_service(word, kind == word_async, may_be_arrow, assignment_in_);
  }
  if (kind == word_await && context_.in_function && is_name(token_.kind) && !at(word_of) &&
      !token_.after_newline) {
    fail_about(word, "needs an async function here");
  }
  return tree_.name(word.at, word.id);
}

// Both words are plain names unless what follows shows a function.
Node Reader::read_after_async_or_service(BoundName word, bool is_async, bool may_be_arrow, In in) {
  if (is_async && at(word_function)) return read_function(false, true);
  if (is_name(token_.kind) && peek().kind == (is_async ? arrow : open_paren)) {
    if (!is_async && !at(word_of)) return read_service_expression(word.at, read_name(), {});
    if (is_async && may_be_arrow) {
      const BoundName only = read_name();
      return read_arrow(word.at, true, tree_.list({tree_.name(only.at, only.id)}), in);
    }
  }
  if (!at(open_paren)) return tree_.name(word.at, word.id);
  const Offset open = token_.begin;
  const Value arguments = read_arguments();
  if (is_async && at(arrow) && may_be_arrow) return read_arrow(open, true, arguments, in);
  if (!is_async && at(open_brace) && word.at != heritage_start_ &&
      (!token_.after_newline || context_.mode == Mode::hopscript)) {
    return read_service_expression(word.at, {}, arguments);
  }
  return tree_.call(open, tree_.name(word.at, word.id), arguments);
}

Node Reader::read_parenthesized() {
  const Offset open = token_.begin;
  const bool may_be_arrow = open == assignment_start_;
  const In in = assignment_in_;
  const std::size_t first = stack_.size();
  advance();
  bool only_parameters = true;  // `()`, `(a,)` and `(...a)` are no expressions
  while (!at(close_paren)) {
    const bool is_rest = at(ellipsis);
    stack_.push_back(read_element());
    only_parameters = is_rest || at(comma);
    if (is_rest || !take(comma)) break;
  }
  expect(close_paren, "`)`");
  if (at(arrow) && may_be_arrow) return read_arrow(open, false, pop_list(first), in);
  if (only_parameters) fail_expected("`=>` after these parameters");

  const Node head = program_.node(stack_[first]);
  if (stack_.size() == first + 1) {
    stack_.pop_back();
    return tree_.paren(open, head);
  }
  return tree_.paren(
      open, tree_.make(J2SSequence, Tree::offset_of(head), {{Field::exprs, pop_list(first)}}));
}

Node Reader::read_new() {
  const Deeper deeper(*this);
  const Offset start = advance();
  if (take(dot)) {
    if (!context_.can_read_new_target) fail(start, "`new.target` needs a function");
    return tree_.javascript_pragma(expect(word_target, "`target`"), "new.target");
  }
  if ((at(word_import) || at(word_super)) && peek().kind == open_paren) {
    fail(start, "`new` cannot take `import()` or `super()`");
  }
  const bool plain_word = (at(word_async) && peek().kind != word_function) || at(word_service);
  const Offset callee_at = token_.begin;
  const Node head = plain_word ? tree_.name(callee_at, read_word()) : read_primary();
  const Node callee = read_chain(start, head, false);
  const Value arguments = at(open_paren) ? read_arguments() : Value::empty_list();
  return tree_.make(J2SNew, start,
                    {{Field::clazz, callee},
                     {Field::protocol, tree_.protocol_of(arguments)},
                     {Field::args, arguments}});
}

Node Reader::read_super() {
  const Offset start = token_.begin;
  const Value id = read_word();
  if (at(open_paren)) {
    if (!context_.can_call_super) fail(start, "`super()` needs the constructor of a subclass");
  } else if (!at(dot) && !at(open_bracket)) {
    fail_expected("`.`, `[` or `(` after `super`");
  } else if (!context_.can_read_super) {
    fail(start, "`super` needs a method");
  }
  return tree_.name(start, id);
}

Node Reader::read_import_expression() {
  const Offset start = advance();
  if (take(dot)) {
    expect(word_meta, "`meta`");
    require_module(start);
    return tree_.hop_name(start, "%import-meta");
  }
  expect(open_paren, "`(` or `.meta` after `import`");
  const Node path = read_assignment();
  if (take(comma) && !at(close_paren)) fail_unsupported(token_.begin, "import attributes");
  expect(close_paren, "`)`");
  return tree_.make(J2SImportDynamic, start, {{Field::path, path}});
}

Node Reader::read_array() {
  const Offset open = advance();
  const std::size_t first = stack_.size();
  while (!take(close_bracket)) {
    if (at(comma)) {
      stack_.push_back(tree_.make(J2SArrayAbsent, advance()));
      continue;
    }
    stack_.push_back(read_element());
    if (!at(close_bracket)) expect(comma, "`,` or `]`");
  }
  return tree_.array(open, pop_list(first));
}

Node Reader::read_element() {
  if (!at(ellipsis)) return read_assignment();
  const Offset start = advance();
  const Node spread = tree_.make(
      J2SSpread, start, {{Field::stype, tree_.symbols().array}, {Field::expr, read_assignment()}});
  if (at(comma)) spreads_before_comma_.insert(spread.id());
  return spread;
}

Value Reader::read_arguments() {
  expect(open_paren, "`(`");
  const std::size_t first = stack_.size();
  while (!take(close_paren)) {
    stack_.push_back(read_element());
    if (!at(close_paren)) expect(comma, "`,` or `)`");
  }
  return pop_list(first);
}

}  // namespace hopstage::parse
