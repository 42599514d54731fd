// Hop's own syntax, other than tags: client code, escapes to Scheme, sealed classes and types.

#include <fmt/core.h>

#include "schema/parse/reader.hpp"

namespace hopstage::parse {

using enum TokenKind;
using enum Class;

void Reader::resume_at(Offset offset) {
  previous_end_ = offset;
  lexer_.move_to(offset);
  lexer_.next(token_);
  if (at(invalid)) refuse_invalid_token();
}

// Passes the `}` without reading on, since what follows may be a tag's text.
void Reader::stop_after_brace() {
  if (!at(close_brace)) fail_expected("`}`");
  record_->tokens.push_back(token_);
  previous_end_ = token_.end;
}

// `${ EXPRESSION }`, from its `$`.
Node Reader::read_braced_expression(Offset start) {
  record_->tokens.push_back({.kind = open_brace, .begin = start, .end = start + 2});
  resume_at(start + 2);
  const Node value = read_expression();
  stop_after_brace();
  return value;
}

// In JavaScript, `~{}` is the complement of an object. Until a file has shown that it is Hop's,
// whatever starts as an object does is read as one.
bool Reader::at_client_code() const {
  if (!source_.substr(token_.begin).starts_with("~{")) return false;
  if (is_hop_) return true;
  Lexer ahead = lexer_.looking_ahead();
  Token first;
  Token next{.kind = open_brace};
  const auto skip_brackets = [&] {
    for (std::size_t depth = 1; depth != 0 && next.kind != end && next.kind != invalid;) {
      ahead.next(next);
      if (next.kind == open_paren || next.kind == open_bracket) ++depth;
      if (next.kind == close_paren || next.kind == close_bracket) --depth;
    }
  };
  ahead.next(first);
  ahead.next(first);
  if (first.kind == close_brace || first.kind == ellipsis || first.kind == star) return false;
  if (first.kind == open_bracket) skip_brackets();
  ahead.next(next);
  if (next.kind == colon) return false;
  if (next.kind == comma || next.kind == close_brace) return !is_name(first.kind);
  if (next.kind != open_paren) {
    return first.kind != word_get && first.kind != word_set &&
           (first.kind != word_async || next.kind == word_function);
  }
  skip_brackets();
  ahead.next(next);
  return next.kind != open_brace || (is_word(first.kind) && !is_name(first.kind));
}

// `~{ STATEMENTS }`, or the content of a `<script>`. It runs in the browser, as a script of its
// own.
Node Reader::read_client_code(Offset start, Offset content, bool is_script) {
  const Deeper deeper(*this);
  is_hop_ = true;
  if (!is_script) record_->tokens.push_back({.kind = open_brace, .begin = start, .end = content});
  const bool was_in_script = lexer_.stop_at_script_end(is_script);
  const Context server =
      std::exchange(context_, {.in_function = true, .first_label = labels_.size()});
  const Context* const outer_server = std::exchange(server_context_, &server);
  declared_.enter_function();
  resume_at(content);
  const std::size_t first = stack_.size();
  while (!at(is_script ? end : close_brace))
    stack_.push_back(at_client_import() ? read_client_import() : read_statement(Spot::in_list));
  if (!is_script) {
    stop_after_brace();
  } else if (token_.begin == source_.size()) {
    fail(start, "this `<script>` is never closed");
  }
  declared_.leave();
  server_context_ = outer_server;
  context_ = server;
  lexer_.stop_at_script_end(was_in_script);
  const Span span{is_script ? content : start, is_script ? token_.begin : previous_end_};
  const Node statements = tree_.with_span(
      tree_.make(J2SSeq, start, {{Field::nodes, pop_list(first)}}), {content, token_.begin});
  return tree_.with_span(tree_.make(J2STilde, start, {{Field::stmt, statements}}), span);
}

bool Reader::at_client_import() const {
  return at(word_import) && peek().kind != open_paren && peek().kind != dot;
}

Node Reader::read_client_import() {
  const Offset start = token_.begin;
  return ended(start, read_import());
}

Node Reader::read_client_operand() {
  const Node code = read_client_code(token_.begin, token_.begin + 2, false);
  resume_at(previous_end_);
  return code;
}

// `${ EXPRESSION }` in client code, which the server computes. Null if there is none here.
Node Reader::read_server_operand() {
  const Offset start = token_.begin;
  if (server_context_ == nullptr || !source_.substr(start).starts_with("${")) return {};
  const Context* const server = std::exchange(server_context_, nullptr);
  const Context client = std::exchange(context_, *server);
  context_.mode = client.mode;
  const Node value = read_braced_expression(start);
  context_ = client;
  server_context_ = server;
  resume_at(previous_end_);
  return ended(start, tree_.make(J2SDollar, start, {{Field::node, value}}));
}

// `#:name`, or `#:pragma("CODE")`.
Node Reader::read_scheme_escape() {
  is_hop_ = true;
  const std::string_view id = text_of(token_).substr(2);
  if (id != "pragma") return read_token_as(J2SEscape, {{Field::id, tree_.symbol(id)}});
  const Offset start = advance();
  expect(open_paren, "`(`");
  if (!at(string)) fail_expected("Scheme code in quotes");
  const Value code = read_string().get(Field::val);
  expect(close_paren, "`)`");
  return ended(start, tree_.make(J2SSchemeCode, start, {{Field::val, code}}));
}

// `hop.system` for "hop:system", or `${}` in client code. False if the path is neither.
bool Reader::read_hop_module_path(Node statement) {
  if (const Node computed = statement.is(J2SImport) ? read_server_operand() : Node()) {
    statement.set(Field::path, program_.string(""));
    statement.set(Field::dollarpath, computed);
  } else if (text_of(token_) == "hop" && peek().kind == dot) {
    is_hop_ = true;
    advance();
    advance();
    statement.set(Field::path,
                  program_.string(fmt::format("hop:{}", read_property_name().text(Field::val))));
  } else {
    return false;
  }
  end_statement();
  return true;
}

Node Reader::read_sealed_class() {
  is_hop_ = true;
  advance();
  const Node statement = read_class_declaration(J2SRecord);
  const Node declaration = statement.children(Field::decls).front();
  declaration.set(Field::writable, kFalse);
  declaration.child(Field::val).set(Field::type, {});
  return statement;
}

// The type after a `:`, in a file that is Hop's. Unset if there is none.
Value Reader::read_annotation() { return is_hop_ && take(colon) ? read_type() : Value(); }

Value Reader::read_type() {
  const Deeper deeper(*this);
  const Offset start = token_.begin;
  if (!is_name(token_.kind) && !at(word_null) && !at(word_void))
    fail_expected("the name of a type");
  std::string name(program_.text(read_word()));
  while (take(dot)) name += fmt::format(".{}", read_property_name().text(Field::val));
  const Value named = tree_.symbol(name == "vector" ? "jsvector" : name);
  if (take(open_bracket)) {
    expect(close_bracket, "`]`");
    return tree_.make(TsTypeArray, start, {{Field::of, named}});
  }
  if (!at(bit_or) && !at(bit_and)) return named;
  const Value op = operator_symbol(token_);
  advance();
  return tree_.make(TsTypeBinary, start,
                    {{Field::op, op}, {Field::lhs, named}, {Field::rhs, read_type()}});
}

// `a: T` or `a: T = 1` among what may prove to be parameters.
Node Reader::read_annotated(Node name) {
  if (!is_hop_ || name.kind() != J2SUnresolvedRef) return name;
  faults_unless_pattern_[name.id()] = {token_.begin, "only a parameter can have a type"};
  annotations_[name.id()] = read_annotation();
  if (!at(assign)) return name;
  const Offset mark = advance();
  return ended(name,
               tree_.make(J2SAssig, mark, {{Field::lhs, name}, {Field::rhs, read_assignment()}}));
}

void Reader::annotate_parameter(Node parameter, Node name) {
  const auto found = annotations_.extract(name.id());
  if (!found) return;
  faults_unless_pattern_.erase(name.id());
  parameter.set(Field::utype, found.mapped());
}

}  // namespace hopstage::parse
