// `var`, `let` and `const`.

#include "schema/parse/destructuring.hpp"
#include "schema/parse/reader.hpp"

namespace hopstage::parse {

using enum TokenKind;

// Outside strict mode, `let` can also be a variable.
bool Reader::at_let_declaration() const {
  const TokenKind next = peek().kind;
  return is_name(next) || next == open_bracket || next == open_brace;
}

Binder Reader::read_binder() {
  Binder binder = at(word_var) ? Binder::var : Binder::let;
  if (at(word_const)) binder = Binder::constant;
  advance();
  return binder;
}

Reader::Declarator Reader::read_declarator(Binder binder) {
  const std::size_t first_name = bound_names_.size();
  Declarator declarator{token_.begin};
  declarator.pattern = read_binding_target();
  if (!declarator.pattern) declarator.id = bound_names_.back().id;
  declare_bound_names(first_name, binder == Binder::var ? As::var : As::lexical);
  return declarator;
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
    if (!at(assign) && (declarator.pattern || binder == Binder::constant)) {
      fail_expected("`=` and a value");
    }
    const Node value = take(assign) ? read_assignment(in) : Node();
    if (declarator.pattern) {
      declare_pattern(tree_, declarator.at, declarator.pattern, binder, value, stack_);
    } else {
      stack_.push_back(tree_.variable(declarator.at, declarator.id, binder, value));
    }
    if (!take(comma)) return tree_.declarations(start, pop_list(first));
  }
}

}  // namespace hopstage::parse
