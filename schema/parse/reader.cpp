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
      tree_(program),
      source_(program.source().value_or("")),
      lexer_(source_, {.html_comments = !as_module}),
      mode_symbols_{tree_.symbol("normal"), tree_.symbol("strict"), tree_.symbol("hopscript")},
      first_node_(program.node_count()),
      goal_(goal),
      is_module_(as_module) {
  if (as_module) {
    context_.mode = Mode::strict;
    context_.strict = context_.can_await = true;
  }
  if (goal != SourceGoal::program) {
    context_.can_await = context_.can_yield = true;
    context_.can_call_super = context_.can_read_super = context_.can_read_new_target = true;
  }
}

Node Reader::read_program() {
  advance();
  declared_.enter_function();
  Mode mode = context_.mode;
  if (goal_ == SourceGoal::expression) {
    const Node value = read_expression();
    if (!at(TokenKind::end)) fail_expected("the end of the expression");
    stack_.push_back(tree_.statement(Tree::offset_of(value), value));
  } else {
    read_directives(mode);
    while (!at(TokenKind::end)) read_list_item();
  }
  finish_patterns();
  finish_exports();

  const Offset first = stack_.empty() ? 0 : Tree::offset_of(program_.node(stack_.front()));
  const Offset last = stack_.empty() ? 0 : Tree::offset_of(program_.node(stack_.back()));
  const std::string_view map_url = lexer_.source_map_url();
  return tree_.make(Class::J2SProgram, first,
                    {{Field::endloc, Tree::position(last)},
                     {Field::nodes, pop_list(0)},
                     {Field::mode, mode_symbol(mode)},
                     {Field::path, program_.string(program_.file())},
                     {Field::name, program_.string(module_name(program_.file()))},
                     {Field::main, kTrue},
                     {Field::source_map, map_url.empty() ? kFalse : program_.string(map_url)},
                     {Field::exports, program_.list(exports_)}});
}

}  // namespace hopstage::parse
