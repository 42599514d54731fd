// Moving through tokens, reading names, and saying what went wrong.

#include <fmt/core.h>

#include "schema/parse/foreign_syntax.hpp"
#include "schema/parse/literals.hpp"
#include "schema/parse/reader.hpp"

namespace hopstage::parse {

using enum TokenKind;

Token Reader::peek() const {
  Lexer ahead = lexer_.looking_ahead();
  Token next;
  ahead.next(next);
  return next;
}

bool Reader::at_statement_end() const {
  return at(semicolon) || at(close_brace) || at(end) || token_.after_newline;
}

void Reader::end_statement() {
  if (!take(semicolon) && !at_statement_end()) fail_expected("`;` or a new line");
}

void Reader::refuse_invalid_token() const { fail(token_.begin, lexer_.problem()); }

void Reader::fail(Offset at, std::string_view message) const {
  const Impasse impasse{program_.file(), source_, record_->tokens, token_, peek(), at};
  if (std::optional<ForeignSyntax> foreign = find_foreign_syntax(impasse)) {
    throw std::move(foreign->error).at(program_.place(Tree::position(foreign->at)));
  }
  throw Error(422, "syntax-error", std::string(message)).at(program_.place(Tree::position(at)));
}

void Reader::fail_about(BoundName name, std::string_view complaint) const {
  fail(name.at, fmt::format("{} {}", quoted_excerpt(program_.text(name.id)), complaint));
}

void Reader::fail_expected(std::string_view wanted) const {
  fail(token_.begin,
       fmt::format("expected {}, found {}", wanted,
                   at(end) ? "the end of the source" : quoted_excerpt(text_of(token_))));
}

void Reader::fail_unsupported(Offset at, std::string_view syntax) const {
  throw Error(422, "unsupported-syntax", fmt::format("{} are not supported in source", syntax))
      .at(program_.place(Tree::position(at)));
}

void Reader::fail_too_deep() const {
  throw Error(413, "source-too-deep",
              fmt::format("the source nests more than {} levels deep", kMostSourceNesting))
      .at(program_.place(Tree::position(token_.begin)));
}

Value Reader::read_word() {
  const std::string_view text = text_of(token_);
  const Value id = symbols_.find_or(text, [&] {
    return token_.needs_decoding ? tree_.symbol(decode_text(text).value) : tree_.symbol(text);
  });
  advance();
  return id;
}

Node Reader::read_word_as_string() {
  const std::string_view text = text_of(token_);
  const Value value = strings_.find_or(text, [&] {
    return token_.needs_decoding ? program_.string(decode_text(text).value) : program_.string(text);
  });
  const Node node = tree_.make(Class::J2SString, token_.begin, {{Field::val, value}});
  if (at(private_name)) node.set(Field::private_, kTrue);
  return ended(advance(), node);
}

Reader::BoundName Reader::read_name() {
  if (!is_name(token_.kind)) fail_expected("a name");
  const Token word = token_;
  const BoundName read{read_word(), word.begin};
  if (word.needs_decoding) {
    check_name(read, word_kind(program_.text(read.id)));
  } else if (word.kind != name) {
    check_name(read, word.kind);
  }
  return read;
}

void Reader::check_name(BoundName name, TokenKind kind) {
  if (!is_name(kind)) fail_about(name, "is a reserved word");
  if (context_.strict && kind >= word_implements) fail_about(name, "is reserved in strict mode");
  if (kind == word_yield && context_.can_yield) fail_about(name, "is reserved in a generator");
  if (kind == word_arguments && context_.in_class_field) {
    fail_about(name, "cannot be used in the value of a class field, or in a static block");
  }
  if (kind != word_await) return;
  if (context_.in_static_block) fail_about(name, "cannot be used in a static block");
  if (context_.can_await) fail_about(name, "cannot be a name where it is an operator");
  if (is_module_) fail_about(name, "needs an async function here");
  context_.last_await_name_end = name.at + 1;
  found_await_at_top_level_ = found_await_at_top_level_ || !context_.in_function;
}

void Reader::check_strict_binding(BoundName name) const {
  const TokenKind kind = word_kind(program_.text(name.id));
  // A hopscript function has no `arguments` of its own.
  if (kind == word_arguments && context_.mode == Mode::hopscript) return;
  if (kind == word_eval || kind == word_arguments || kind >= word_implements) {
    fail_about(name, "cannot be declared or assigned in strict mode");
  }
}

void Reader::declare(BoundName name, As how) {
  if (context_.strict) check_strict_binding(name);
  if (how == As::lexical && name.id == known_symbol("let")) {
    fail_about(name, "cannot be declared by `let`, `const` or `class`");
  }
  if (!declared_.declare(name.id, how)) fail_about(name, "is already declared");
}

Node Reader::end_together(std::size_t first) {
  const Node whole = program_.node(stack_[first]);
  for (; stack_.size() > first; stack_.pop_back()) {
    tree_.span(program_.node(stack_.back())).end = previous_end_;
  }
  return whole;
}

Value Reader::pop_list(std::size_t first) {
  const Value list = program_.list(std::span(stack_).subspan(first));
  stack_.resize(first);
  return list;
}

}  // namespace hopstage::parse
