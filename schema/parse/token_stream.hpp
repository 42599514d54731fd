// Reads a whole source as tokens, without parsing it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "schema/graph/program.hpp"
#include "schema/source/lexer.hpp"

namespace hopstage {

// Only the grammar can tell a regular expression from a division, and a tree already has. These
// are the offsets of those in the program's own source, sorted.
std::vector<std::uint32_t> regexp_starts(Program& program);

// Calls `visit(token)` for each token and comment. `opens_regexp(token)` decides on each `/`.
template <class OpensRegexp, class Visit>
void for_each_token(std::string_view source, bool is_module, OpensRegexp opens_regexp,
                    Visit visit) {
  using enum TokenKind;
  Lexer lexer(source, {.keep_comments = true, .html_comments = !is_module});
  std::vector<bool> brace_opened_template;
  Token token;
  for (lexer.next(token); token.kind != end; lexer.next(token)) {
    if (token.kind == close_brace && !brace_opened_template.empty()) {
      if (brace_opened_template.back()) lexer.reread_as_template(token);
      brace_opened_template.pop_back();
    } else if (source[token.begin] == '/' && token.kind != comment && token.kind != invalid &&
               opens_regexp(token)) {
      lexer.reread_as_regexp(token);
    }
    if (token.kind == open_brace || token.kind == template_head || token.kind == template_middle) {
      brace_opened_template.push_back(token.kind != open_brace);
    }
    if (token.end <= token.begin) return;
    visit(token);
  }
}

}  // namespace hopstage
