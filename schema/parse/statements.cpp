// Statements, other than loops, declarations, `import` and `export`.

#include "schema/parse/reader.hpp"

namespace hopstage::parse {

using enum TokenKind;
using enum Class;

// Reads the strings that open a body, and obeys them. A statement that only opens with a string is
// left on the stack.
Reader::Prologue Reader::read_directives(Mode& mode) {
  Prologue prologue;
  const std::size_t first = stack_.size();
  Offset octal_at = kNoOffset;
  Node other;
  while (at(string)) {
    const Token literal = token_;
    const Node statement = read_statement(Spot::in_list);
    const Node value = statement.child(Field::expr);
    if (!value.is(J2SString)) {
      other = statement;
      break;
    }
    stack_.push_back(ended(literal.begin, tree_.make(J2SDirective, Tree::offset_of(value),
                                                     {{Field::val, value.get(Field::val)},
                                                      {Field::escape, value.get(Field::escape)}})));
    if (value.list(Field::escape).size() > 1) octal_at = literal.begin;
    const std::string_view text = literal.needs_decoding ? "" : value.text(Field::val);
    if (text != "use strict" && text != "use hopscript") continue;
    if (text == "use strict") prologue.use_strict_at = literal.begin;
    if (octal_at != kNoOffset) fail(octal_at, "strict mode has no octal escapes: write \\x or \\u");
    context_.strict = true;
    is_hop_ = is_hop_ || text == "use hopscript";
    mode = std::max(mode, text == "use strict" ? Mode::strict : Mode::hopscript);
    context_.mode = std::max(context_.mode, mode);
  }
  prologue.directives = pop_list(first);
  if (other) stack_.push_back(other);
  return prologue;
}

Node Reader::read_unspanned_statement(Spot spot) {
  const Deeper deeper(*this);
  switch (token_.kind) {
    case open_brace:
      return read_block();
    case semicolon:
      return tree_.nop(advance());
    case word_var:
      return read_declarations();
    case word_const:
      require_list(spot);
      return read_declarations();
    case word_class:
      require_list(spot);
      return read_class_declaration();
    case word_function:
      return read_function_statement(token_.begin, spot, false);
    case word_if:
      return read_if();
    case word_for:
      return read_for();
    case word_while:
      return read_while();
    case word_do:
      return read_do();
    case word_break:
    case word_continue:
      return read_jump();
    case word_return:
    case word_throw:
      return read_return_or_throw();
    case word_switch:
      return read_switch();
    case word_try:
      return read_try();
    case word_with:
      return read_with();
    case word_debugger: {
      const Offset start = advance();
      end_statement();
      return tree_.make(J2SDebugger, start);
    }
    case word_import:
      if (const TokenKind next = peek().kind; next == open_paren || next == dot) break;
      [[fallthrough]];
    case word_export:
      if (spot != Spot::in_list || !declared_.at_top_level()) {
        fail(token_.begin, "`import` and `export` belong at the top level");
      }
      require_module(token_.begin);
      return at(word_import) ? read_import() : read_export();
    case end:
      fail_expected("a statement or `}`");
    default:
      if (is_name(token_.kind)) return read_named_statement(spot);
  }
  return read_expression_statement();
}

void Reader::require_list(Spot spot) const {
  if (spot > Spot::in_case) fail(token_.begin, "this declaration needs braces around it");
}

Node Reader::read_named_statement(Spot spot) {
  // Most open with a call or an access, and are spared reading the next token twice.
  const std::string_view after = source_.substr(token_.end);
  if (after.starts_with('(') || after.starts_with('.')) return read_expression_statement();
  const Token next = peek();
  if (next.kind == colon) return read_label(spot);
  if (at(word_let) && at_let_declaration() &&
      (spot <= Spot::in_case || !next.after_newline || next.kind == open_bracket)) {
    require_list(spot);
    return read_declarations();
  }
  if (next.after_newline || !is_word(next.kind)) return read_expression_statement();
  if (at(word_async) && next.kind == word_function) {
    return read_function_statement(advance(), spot, true);
  }
  if (at(word_service) && is_name(next.kind)) return read_service_declaration();
  if (at_using_declaration(false)) {
    require_list(spot == Spot::in_case ? Spot::nested : spot);
    return read_declarations();
  }
  if (text_of(token_) == "sealed" && next.kind == word_class) {
    require_list(spot);
    return read_sealed_class();
  }
  return read_expression_statement();
}

Node Reader::read_function_statement(Offset start, Spot spot, bool is_async) {
  if (spot == Spot::nested || context_.strict || is_async || peek().kind == star)
    require_list(spot);
  if (spot != Spot::after_if) return read_function(start, true, is_async);
  declared_.enter_block();
  const Node declaration = read_function(start, true, is_async);
  declared_.leave();
  return declaration;
}

Node Reader::read_expression_statement() {
  const Node value = read_expression();
  end_statement();
  return tree_.make(J2SStmtExpr, Tree::offset_of(value), {{Field::expr, value}});
}

Node Reader::read_block() {
  declared_.enter_block();
  const Node block = read_block_in_scope();
  declared_.leave();
  return block;
}

Node Reader::read_block_in_scope() {
  const Offset open = expect(open_brace, "`{`");
  const std::size_t first = stack_.size();
  while (!at(close_brace)) stack_.push_back(read_statement(Spot::in_list));
  const Offset close = advance();
  return ended(open, tree_.block(open, close, pop_list(first)));
}

Node Reader::read_condition() {
  expect(open_paren, "`(`");
  const Node condition = read_expression();
  expect(close_paren, "`)`");
  return condition;
}

Node Reader::read_if() {
  const std::size_t first = stack_.size();
  for (;;) {
    const Offset start = advance();
    const Node test = read_condition();
    const Node branch = tree_.make(
        J2SIf, start, {{Field::test, test}, {Field::then, read_statement(Spot::after_if)}});
    if (stack_.size() > first) program_.node(stack_.back()).set(Field::else_, branch);
    stack_.push_back(ended(start, branch));
    const bool has_else = take(word_else);
    if (has_else && at(word_if)) continue;
    branch.set(Field::else_, has_else ? read_statement(Spot::after_if) : tree_.nop(start));
    return end_together(first);
  }
}

Node Reader::read_with() {
  if (context_.strict) fail(token_.begin, "strict mode has no `with`");
  const Offset start = advance();
  const Node object = read_condition();
  return tree_.make(J2SWith, start,
                    {{Field::obj, object}, {Field::block, read_statement(Spot::nested)}});
}

const Reader::Label* Reader::find_label(Value id) const {
  for (const Label& label : std::span(labels_).subspan(context_.first_label)) {
    if (label.id == id) return &label;
  }
  return nullptr;
}

Node Reader::read_label(Spot spot) {
  const BoundName label = read_name();
  if (find_label(label.id) != nullptr) fail_about(label, "is already a label here");
  advance();
  const bool on_loop = at(word_for) || at(word_while) || at(word_do);
  // In `a: b: for`, both labels are the loop's.
  for (Label& outer : std::span(labels_).subspan(context_.first_label)) {
    if (outer.body_at == label.at) outer = {outer.id, token_.begin, on_loop};
  }
  labels_.push_back({label.id, token_.begin, on_loop});
  const Node body = read_statement(spot <= Spot::after_label ? Spot::after_label : Spot::nested);
  labels_.pop_back();
  return tree_.make(J2SLabel, label.at, {{Field::id, label.id}, {Field::body, body}});
}

Node Reader::read_jump() {
  const bool continues = at(word_continue);
  const Offset start = advance();
  const bool leaves_fragment = goal_ != SourceGoal::program && !context_.in_function;
  Value id = kFalse;
  if (!at_statement_end()) {
    const BoundName wanted = read_name();
    const Label* const label = find_label(wanted.id);
    if (label == nullptr && !leaves_fragment) fail_about(wanted, "is not an enclosing label");
    if (label != nullptr && continues && !label->on_loop) fail_about(wanted, "labels no loop");
    id = wanted.id;
  } else if (!context_.in_loop && (continues || !context_.in_switch) && !leaves_fragment) {
    fail(start, continues ? "`continue` needs a loop" : "`break` needs a loop or a `switch`");
  }
  end_statement();
  return tree_.make(continues ? J2SContinue : J2SBreak, start, {{Field::id, id}});
}

// CommonJS may `return` at its top level, because Node and Hop run it as a function's body.
Node Reader::read_return_or_throw() {
  const bool throws = at(word_throw);
  const Offset start = advance();
  if (throws && token_.after_newline) fail(start, "`throw` needs a value on its line");
  const bool in_body = context_.in_function ? !context_.in_static_block : is_function_body();
  if (!throws && !in_body) fail(start, "`return` needs a function");
  const Node value =
      !throws && at_statement_end() ? tree_.untyped_undefined(start) : read_expression();
  end_statement();
  return tree_.make(throws ? J2SThrow : J2SReturn, start, {{Field::expr, value}});
}

Node Reader::read_switch() {
  const Offset start = advance();
  const Node key = read_condition();
  expect(open_brace, "`{`");
  declared_.enter_block();
  const bool was_in_switch = std::exchange(context_.in_switch, true);
  const std::size_t first_case = stack_.size();
  for (bool has_default = false; !take(close_brace);) {
    const bool is_default = at(word_default);
    const Offset mark = is_default ? advance() : expect(word_case, "`case`, `default` or `}`");
    if (is_default && std::exchange(has_default, true)) fail(mark, "a `switch` has one `default`");
    const Node test = is_default ? tree_.undefined(mark) : read_expression();
    const Offset colon_end = expect(colon, "`:`") + 1;
    const std::size_t first = stack_.size();
    while (!at(word_case) && !at(word_default) && !at(close_brace))
      stack_.push_back(read_statement(Spot::in_case));
    const Node body = tree_.block(mark, token_.begin, pop_list(first));
    stack_.push_back(
        ended(mark, tree_.make(is_default ? J2SDefault : J2SCase, mark,
                               {{Field::expr, test}, {Field::body, ended(colon_end, body)}})));
  }
  context_.in_switch = was_in_switch;
  declared_.leave();
  return tree_.make(J2SSwitch, start, {{Field::key, key}, {Field::cases, pop_list(first_case)}});
}

Node Reader::read_try() {
  const Offset start = advance();
  const Node body = read_block();
  if (!at(word_catch) && !at(word_finally)) fail_expected("`catch` or `finally`");
  const Node handler = at(word_catch) ? read_catch() : tree_.nop(start);
  const Node finally = take(word_finally) ? read_block() : tree_.nop(start);
  return tree_.make(J2STry, start,
                    {{Field::body, body}, {Field::catch_, handler}, {Field::finally, finally}});
}

Node Reader::read_catch() {
  const Offset start = advance();
  declared_.enter_block();
  Node caught;
  if (take(open_paren)) {
    const std::size_t first_name = bound_names_.size();
    Declarator declarator{token_.begin};
    declarator.pattern = read_binding_target(Binder::parameter);
    if (!declarator.pattern) declarator.id = bound_names_.back().id;
    caught = make_declarator(declarator, Binder::parameter, {});
    if (!declarator.pattern) caught.set(Field::loc, Tree::position(start));
    declare_bound_names(first_name, declarator.pattern ? As::lexical : As::caught);
    expect(close_paren, "`)`");
  }
  const Node body = read_block_in_scope();
  declared_.leave();
  return ended(start, tree_.make(J2SCatch, start, {{Field::param, caught}, {Field::body, body}}));
}

}  // namespace hopstage::parse
