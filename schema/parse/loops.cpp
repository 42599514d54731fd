// `while`, `do`, and the kinds of `for`.

#include "schema/parse/reader.hpp"

namespace hopstage::parse {

using enum TokenKind;
using enum Class;

Node Reader::read_loop_body() {
  const bool was_in_loop = std::exchange(context_.in_loop, true);
  const Node body = read_statement(Spot::nested);
  context_.in_loop = was_in_loop;
  return body;
}

Node Reader::read_while() {
  const Offset start = advance();
  return tree_.make(J2SWhile, start,
                    {{Field::test, read_condition()}, {Field::body, read_loop_body()}});
}

Node Reader::read_do() {
  const Offset start = advance();
  const Node body = read_loop_body();
  expect(word_while, "`while`");
  const Node test = read_condition();
  take(semicolon);
  return tree_.make(J2SDo, start, {{Field::test, test}, {Field::body, body}});
}

Node Reader::read_for() {
  const Offset start = advance();
  const bool awaits = at(word_await);
  if (awaits && !context_.can_await) {
    if (context_.in_function) fail(start, "`for await` needs an async function");
    require_module(start);
  }
  if (awaits) advance();
  expect(open_paren, "`(`");
  declared_.enter_block();
  Node loop;
  if (at(semicolon)) {
    loop = read_for_clauses(start, tree_.nop(start));
  } else if (at(word_var) || at(word_const) || (at(word_let) && at_let_declaration()) ||
             at_using_declaration(true)) {
    loop = read_for_with_declaration(start);
  } else {
    loop = read_for_with_expression(start, awaits);
  }
  declared_.leave();
  if (awaits) {
    if (!loop.is(J2SForIn) || loop.text(Field::op) != "of") fail(start, "`for await` needs `of`");
    loop.set(Field::op, tree_.symbol("await-of"));
  }
  return loop;
}

Node Reader::read_for_with_declaration(Offset start) {
  const Offset keyword_at = token_.begin;
  const Binder binder = read_binder();
  const Declarator declarator = read_declarator(binder);
  if (at(word_in) && disposes(binder)) fail(keyword_at, "`using` cannot declare in `for ... in`");
  if (!at(word_in) && !at(word_of)) {
    const Node init = finish_declarations(keyword_at, binder, declarator, In::ends_expression);
    // Old scripts may say `for (var a = 0 in b)`.
    const bool old_form = at(word_in) && binder == Binder::var && !context_.strict &&
                          init.children(Field::decls).size() == 1 && !declarator.pattern;
    return old_form ? read_for_each(start, init) : read_for_clauses(start, init);
  }
  const Value variable = tree_.list({make_declarator(declarator, binder, {})});
  return read_for_each(
      start, ended(keyword_at, tree_.make(J2SVarDecls, keyword_at, {{Field::decls, variable}})));
}

Node Reader::read_for_with_expression(Offset start, bool awaits) {
  const Token opening = token_;
  const Node head = read_expression(In::ends_expression);
  if (!at(word_in) && !at(word_of)) return read_for_clauses(start, head);
  const bool is_async = opening.kind == word_async && opening.end == previous_end_ && !awaits;
  if (at(word_of) && (opening.kind == word_let || is_async)) {
    fail(opening.begin, "`let` and `async` cannot be the variable of `for ... of`");
  }
  return read_for_each(start, take_call_as_target(head) ? head : to_target(head, {}));
}

Node Reader::read_for_clauses(Offset start, Node init) {
  expect(semicolon, "`;`");
  const Node test =
      at(semicolon) ? tree_.make(J2SBool, start, {{Field::val, kTrue}}) : read_expression();
  expect(semicolon, "`;`");
  const Node step = at(close_paren) ? tree_.undefined(start) : read_expression();
  expect(close_paren, "`)`");
  return tree_.make(J2SFor, start,
                    {{Field::init, init},
                     {Field::test, test},
                     {Field::incr, step},
                     {Field::body, read_loop_body()}});
}

Node Reader::read_for_each(Offset start, Node variable) {
  const bool over_keys = at(word_in);
  const Value op = read_word();
  const Node object = over_keys ? read_expression() : read_assignment();
  expect(close_paren, "`)`");
  const Node body = read_loop_body();
  return tree_.make(
      J2SForIn, start,
      {{Field::op, op}, {Field::lhs, variable}, {Field::obj, object}, {Field::body, body}});
}

}  // namespace hopstage::parse
