// `var`, `let`, `const` and `using`.

#include "schema/parse/reader.hpp"

namespace hopstage::parse {

using enum TokenKind;
using enum Class;

// Outside strict mode, `let` can also be a variable.
bool Reader::at_let_declaration() const {
  const TokenKind next = peek().kind;
  return is_name(next) || next == open_bracket || next == open_brace;
}

// `using` is a name unless another follows on its line. `for (using of x)` assigns to it.
bool Reader::at_using_declaration(bool in_loop_head) const {
  const bool awaits = at(word_await) && context_.can_await;
  if (!awaits && !at(word_using)) return false;
  Lexer ahead = lexer_.looking_ahead();
  Token next;
  ahead.next(next);
  if (awaits) {
    if (next.kind != word_using || next.after_newline) return false;
    ahead.next(next);
  }
  if (!is_name(next.kind) || next.after_newline) return false;
  if (awaits || !in_loop_head || next.kind != word_of) return true;
  ahead.next(next);
  return next.kind == assign;
}

Binder Reader::read_binder() {
  Binder binder = at(word_var) ? Binder::var : Binder::let;
  if (at(word_const)) binder = Binder::constant;
  if (at(word_using)) binder = Binder::using_;
  if (take(word_await)) binder = Binder::await_using;
  advance();
  return binder;
}

Reader::Declarator Reader::read_declarator(Binder binder) {
  const std::size_t first_name = bound_names_.size();
  Declarator declarator{token_.begin};
  if (disposes(binder) && !is_name(token_.kind))
    fail_expected("a name, as `using` has no patterns");
  declarator.pattern = read_binding_target(binder);
  if (!declarator.pattern) {
    declarator.id = bound_names_.back().id;
    declarator.type = read_annotation();
  }
  declare_bound_names(first_name, binder == Binder::var ? As::var : As::lexical);
  return declarator;
}

Node Reader::make_declarator(const Declarator& declarator, Binder binder, Node value) {
  Node made;
  if (declarator.pattern) {
    made = tree_.make(J2SDeclPattern, declarator.at,
                      {{Field::pattern, declarator.pattern}, {Field::val, value}});
  } else if (value) {
    made =
        tree_.make(J2SDeclInit, declarator.at, {{Field::id, declarator.id}, {Field::val, value}});
  } else {
    made = tree_.make(J2SDecl, declarator.at, {{Field::id, declarator.id}});
  }
  if (declarator.type != Value()) made.set(Field::utype, declarator.type);
  return ended(declarator.at, tree_.bound(made, binder));
}

Node Reader::read_declarations() {
  const Offset start = token_.begin;
  const Binder binder = read_binder();
  const Node statement =
      finish_declarations(start, binder, read_declarator(binder), In::is_operator);
  end_statement();
  return statement;
}

Node Reader::finish_declarations(Offset start, Binder binder, Declarator declarator, In in) {
  const std::size_t first = stack_.size();
  for (;; declarator = read_declarator(binder)) {
    if (!at(assign) && (declarator.pattern || is_constant(binder))) {
      fail_expected("`=` and a value");
    }
    Node value = take(assign) ? read_assignment(in) : Node();
    if (!value && binder == Binder::let) value = tree_.undefined(declarator.at);
    stack_.push_back(make_declarator(declarator, binder, value));
    if (!take(comma)) break;
  }
  return ended(start, tree_.make(J2SVarDecls, start, {{Field::decls, pop_list(first)}}));
}

}  // namespace hopstage::parse
