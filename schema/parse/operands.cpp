// What operators work on: names, brackets, `new`, and chains of accesses and calls.

#include "schema/parse/reader.hpp"

namespace hopstage::parse {

using enum TokenKind;
using enum Class;

Node Reader::read_chain(Offset start, Node object, bool with_calls) {
  for (bool is_optional_chain = false;;) {
    switch (token_.kind) {
      case question_dot:
        if (!with_calls) fail(token_.begin, "`new` cannot take an optional chain");
        is_optional_chain = true;
        object = read_link(object, true);
        continue;
      case open_paren:
        if (!with_calls) break;
        [[fallthrough]];
      case dot:
      case open_bracket:
        object = read_link(object, false);
        continue;
      case template_whole:
      case template_head:
        if (is_optional_chain) fail(token_.begin, "an optional chain cannot tag a template");
        object = read_tagged_template(start, object);
        continue;
      default:
        break;
    }
    if (!is_optional_chain) return object;
    return ended(object,
                 tree_.make(J2SOptionalChain, Tree::offset_of(object), {{Field::expr, object}}));
  }
}

Node Reader::read_link(Node object, bool optional) {
  Offset mark = token_.begin;
  if (optional) advance();
  Node link;
  if (at(open_paren)) {
    mark = token_.begin;
    link = make_call(mark, object, read_arguments());
  } else {
    Node key;
    if (at(open_bracket)) {
      mark = advance();
      key = read_expression();
      expect(close_bracket, "`]`");
    } else {
      if (!optional) advance();
      key = read_property_name();
    }
    link = ended(object, tree_.make(J2SAccess, mark, {{Field::obj, object}, {Field::field, key}}));
  }
  if (optional) link.set(Field::optional, kTrue);
  return link;
}

Node Reader::make_call(Offset at, Node callee, Value arguments) {
  return ended(callee, tree_.make(J2SCall, at, {{Field::fun, callee}, {Field::args, arguments}}));
}

Node Reader::read_property_name() {
  if (!is_word(token_.kind) && !at(private_name)) fail_expected("the name of a property");
  return read_word_as_string();
}

Node Reader::read_primary() {
  if (is_name(token_.kind)) return read_named_operand();
  switch (token_.kind) {
    case word_this:
      return read_token_as(J2SUnresolvedRef, {{Field::id, known_symbol("this")}});
    case word_null:
      return read_token_as(J2SNull);
    case word_true:
      return read_token_as(J2SBool, {{Field::val, kTrue}});
    case word_false:
      return read_token_as(J2SBool, {{Field::val, kFalse}});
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
      return read_function(token_.begin, false, false);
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
      if (const Node tag = read_tag()) return tag;
      break;
    case tilde:
      if (at_client_code()) return read_client_operand();
      break;
    case scheme_escape:
      return read_scheme_escape();
    default:
      if (text_of(token_).starts_with('/')) return read_regexp();
  }
  fail_expected("an expression");
}

Node Reader::read_named_operand() {
  if (const Node computed = server_context_ != nullptr ? read_server_operand() : Node())
    return computed;
  const TokenKind kind = token_.kind;
  const bool may_be_arrow = token_.begin == assignment_start_;
  const BoundName word = read_name();
  const Node as_name = tree_.name({word.at, previous_end_}, word.id);
  if (at(arrow) && may_be_arrow) {
    return read_arrow(word.at, false, tree_.list({as_name}), assignment_in_);
  }
  if ((kind == word_async || kind == word_service) && !token_.after_newline) {
    return read_after_async_or_service(word, as_name, kind == word_async, may_be_arrow,
                                       assignment_in_);
  }
  if (kind == word_await && context_.in_function && is_name(token_.kind) && !at(word_of) &&
      !token_.after_newline) {
    fail_about(word, "needs an async function here");
  }
  return as_name;
}

// Both words are plain names unless what follows shows a function.
Node Reader::read_after_async_or_service(BoundName word, Node as_name, bool is_async,
                                         bool may_be_arrow, In in) {
  if (is_async && at(word_function)) return read_function(word.at, false, true);
  if (is_name(token_.kind) && peek().kind == (is_async ? arrow : open_paren)) {
    if (!is_async && !at(word_of)) return read_service_expression(word.at, read_name(), {});
    if (is_async && may_be_arrow) {
      const BoundName only = read_name();
      return read_arrow(word.at, true, tree_.list({tree_.name({only.at, previous_end_}, only.id)}),
                        in);
    }
  }
  if (!at(open_paren)) return as_name;
  const Offset open = token_.begin;
  const Value arguments = read_arguments();
  if (is_async && at(arrow) && may_be_arrow) {
    return ended(word.at, read_arrow(open, true, arguments, in));
  }
  if (!is_async && at(open_brace) && word.at != heritage_start_ &&
      (!token_.after_newline || context_.mode == Mode::hopscript)) {
    return read_service_expression(word.at, {}, arguments);
  }
  return make_call(open, as_name, arguments);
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
  const Offset inner_end = previous_end_;
  expect(close_paren, "`)`");
  if (at(arrow) && may_be_arrow) return read_arrow(open, false, pop_list(first), in);
  if (only_parameters) fail_expected("`=>` after these parameters");

  Node inner = program_.node(stack_[first]);
  if (stack_.size() == first + 1) {
    stack_.pop_back();
  } else {
    inner = tree_.with_span(
        tree_.make(J2SSequence, Tree::offset_of(inner), {{Field::exprs, pop_list(first)}}),
        {tree_.span(inner).begin, inner_end});
  }
  return ended(open, tree_.make(J2SParen, open, {{Field::expr, inner}}));
}

Node Reader::read_new() {
  const Deeper deeper(*this);
  const Offset start = advance();
  if (take(dot)) {
    if (!context_.can_read_new_target) fail(start, "`new.target` needs a function");
    return ended(start, tree_.make(J2SNewTarget, expect(word_target, "`target`")));
  }
  if ((at(word_import) || at(word_super)) && peek().kind == open_paren) {
    fail(start, "`new` cannot take `import()` or `super()`");
  }
  const bool plain_word = (at(word_async) && peek().kind != word_function) || at(word_service);
  const Span word{token_.begin, token_.end};
  const Node head = plain_word ? tree_.name(word, read_word()) : read_primary();
  const Node callee = read_chain(start, head, false);
  const Value arguments = at(open_paren) ? read_arguments() : Value::empty_list();
  return ended(start,
               tree_.make(J2SNew, start, {{Field::clazz, callee}, {Field::args, arguments}}));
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
  } else if (peek().kind == private_name && at(dot)) {
    fail(start, "`super` has no private properties");
  }
  return tree_.name({start, previous_end_}, id);
}

Node Reader::read_import_expression() {
  const Offset start = advance();
  if (take(dot)) {
    expect(word_meta, "`meta`");
    require_module(start);
    return ended(start, tree_.make(J2SImportMeta, start));
  }
  expect(open_paren, "`(` or `.meta` after `import`");
  const Node path = read_assignment();
  const Node options = take(comma) && !at(close_paren) ? read_assignment() : Node();
  if (options) take(comma);
  expect(close_paren, "`)`");
  return ended(
      start, tree_.make(J2SImportDynamic, start, {{Field::path, path}, {Field::options, options}}));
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
  const Value length = program_.integer(static_cast<std::int64_t>(stack_.size() - first));
  return ended(open,
               tree_.make(J2SArray, open, {{Field::len, length}, {Field::exprs, pop_list(first)}}));
}

Node Reader::read_element() {
  if (!at(ellipsis)) {
    const Node value = read_assignment();
    return at(colon) ? read_annotated(value) : value;
  }
  const Offset start = advance();
  const Node spread = tree_.make(
      J2SSpread, start, {{Field::stype, known_symbol("array")}, {Field::expr, read_assignment()}});
  if (at(comma)) spreads_before_comma_.insert(spread.id());
  return ended(start, spread);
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
