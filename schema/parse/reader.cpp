// The program as a whole.

#include "schema/parse/reader.hpp"

namespace hopstage::parse {
namespace {

// `a/b.js` gives `b`.
std::string_view module_name(std::string_view path) {
  const std::string_view file = path.substr(path.rfind('/') + 1);
  return file.substr(0, file.rfind('.'));
}

}  // namespace

Reader::Reader(Program& program, SourceGoal goal, bool as_module)
    : program_(program),
      tree_(program, record_->spans),
      source_(program.source().value_or("")),
      lexer_(source_, {.comments = &record_->comments, .html_comments = !as_module}),
      goal_(goal),
      is_module_(as_module) {
  program.forget_nodes();
  // Room that is never used costs nothing.
  record_->tokens.reserve(source_.size() / 4);
  record_->spans.reserve(source_.size() / 6);
  if (as_module) {
    context_.mode = Mode::strict;
    context_.strict = context_.can_await = true;
  }
  context_.can_read_new_target = is_function_body();
  if (goal != SourceGoal::program) {
    context_.can_await = context_.can_yield = true;
    context_.can_call_super = context_.can_read_super = context_.can_read_new_target = true;
  }
}

Node Reader::read_program() {
  lexer_.next(token_);
  if (at(TokenKind::invalid)) refuse_invalid_token();
  declared_.enter_function();
  Mode mode = context_.mode;
  Prologue prologue;
  if (goal_ == SourceGoal::expression) {
    const Node value = read_expression();
    if (!at(TokenKind::end)) fail_expected("the end of the expression");
    stack_.push_back(
        tree_.make(Class::J2SStmtExpr, Tree::offset_of(value), {{Field::expr, value}}));
  } else {
    // A piece of a program has no start, so a string there is a statement like any other.
    if (goal_ == SourceGoal::program) prologue = read_directives(mode);
    while (!at(TokenKind::end)) stack_.push_back(read_statement(Spot::in_list));
  }
  refuse_unused_patterns();
  refuse_undeclared_exports();

  const List directives = program_.items(prologue.directives);
  const auto offset = [&](Value node) { return Tree::offset_of(program_.node(node)); };
  Offset first = stack_.empty() ? 0 : offset(stack_.front());
  Offset last = stack_.empty() ? 0 : offset(stack_.back());
  if (!directives.empty()) first = offset(directives.front());
  if (!directives.empty() && stack_.empty()) last = offset(directives.back());
  const std::string_view map_url = lexer_.source_map_url();
  const Node root =
      tree_.make(Class::J2SProgram, first,
                 {{Field::endloc, Tree::position(last)},
                  {Field::directives, prologue.directives},
                  {Field::nodes, pop_list(0)},
                  {Field::mode, mode_symbol(mode)},
                  {Field::ismodule, Value::boolean(is_module_)},
                  {Field::path, program_.string(program_.file())},
                  {Field::name, program_.string(module_name(program_.file()))},
                  {Field::main, kTrue},
                  {Field::source_map, map_url.empty() ? kFalse : program_.string(map_url)},
                  {Field::exports, program_.list(exports_)}});
  program_.set_record(record_);
  return tree_.with_span(root, {0, static_cast<Offset>(source_.size())});
}

}  // namespace hopstage::parse
