#include "stages/highlight/analysis/plain_lexing.hpp"

#include <vector>

#include "schema/parse/recorded.hpp"

namespace hopstage::highlight {
namespace {

// Only the grammar can tell a regular expression from a division, and the tree has.
std::vector<bool> regexp_starts(Program& program, std::size_t source_size) {
  const SourceRecord& record = source_record(program);
  std::vector<bool> starts(source_size);
  for (NodeId id = 0; id < record.spans.size(); ++id) {
    const Node node(program, id);
    const auto span = node.kind() == Class::J2SRegExp ? record.span(node) : std::nullopt;
    if (span && span->begin < source_size) starts[span->begin] = true;
  }
  return starts;
}

}  // namespace

SourceRecord lex_plainly(Program& program) {
  using enum TokenKind;
  const std::string_view source = program.source().value_or("");
  const std::vector<bool> opens_regexp = regexp_starts(program, source.size());
  SourceRecord found;
  Lexer lexer(source, {&found.comments, !program.file().ends_with(".mjs")});
  std::vector<bool> brace_opened_template;
  Token token;
  for (lexer.next(token); token.kind != end; lexer.next(token)) {
    if (token.kind == close_brace && !brace_opened_template.empty()) {
      if (brace_opened_template.back()) lexer.reread_as_template(token);
      brace_opened_template.pop_back();
    } else if (token.kind != invalid && source[token.begin] == '/' && opens_regexp[token.begin]) {
      lexer.reread_as_regexp(token);
    }
    if (token.kind == open_brace || token.kind == template_head || token.kind == template_middle) {
      brace_opened_template.push_back(token.kind != open_brace);
    }
    if (token.end <= token.begin) break;
    found.tokens.push_back(token);
    if (found.tokens.size() % 65536 == 0) program.deadline().check();
  }
  return found;
}

}  // namespace hopstage::highlight
