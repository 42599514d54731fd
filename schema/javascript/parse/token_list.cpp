// All the tokens of a source, for tools that show or measure its text.

#include <algorithm>

#include "schema/javascript/lexer.hpp"
#include "schema/javascript/parser.hpp"

namespace hopstage {

using enum TokenKind;

namespace {

// What the parser found out about each `/`.
struct Slashes {
  std::vector<std::uint32_t> regexp_starts;  // sorted
  std::size_t known_until;
};

Slashes ask_parser(std::string_view source) {
  Program program;
  program.set_source(source);
  Slashes slashes{{}, source.size()};
  try {
    parse_javascript(program);
  } catch (const Error& error) {
    slashes.known_until = error.place ? error.place->offset : 0;
  }
  for (NodeId id = 0; id < program.node_count(); ++id) {
    const Node node(program, id);
    if (node.kind() == Class::J2SRegExp) slashes.regexp_starts.push_back(node.loc().payload());
  }
  std::ranges::sort(slashes.regexp_starts);
  return slashes;
}

bool may_precede_regexp(TokenKind kind) {
  if (is_word(kind)) return !is_name(kind) && kind != word_this && kind != word_super;
  if (kind == template_head || kind == template_middle || kind == end) return true;
  // `</` closes one of Hop's HTML tags.
  return token_category(kind) == TokenCategory::punctuation && kind != close_paren &&
         kind != close_bracket && kind != increment && kind != decrement && kind != less;
}

}  // namespace

std::vector<Token> tokenize_javascript(std::string_view source) {
  const Slashes slashes = ask_parser(source);
  std::vector<Token> tokens;
  std::vector<bool> brace_opened_template;
  Lexer lexer(source, {.keep_comments = true});
  TokenKind previous = end;
  Token token;
  for (lexer.next(token); token.kind != end; lexer.next(token)) {
    if (token.kind != comment && source[token.begin] == '/' && token.kind != invalid) {
      const bool opens_regexp = token.begin < slashes.known_until
                                    ? std::ranges::binary_search(slashes.regexp_starts, token.begin)
                                    : may_precede_regexp(previous);
      if (opens_regexp) lexer.reread_as_regexp(token);
    } else if (token.kind == close_brace && !brace_opened_template.empty()) {
      if (brace_opened_template.back()) lexer.reread_as_template(token);
      brace_opened_template.pop_back();
    }
    if (token.kind == open_brace || token.kind == template_head || token.kind == template_middle) {
      brace_opened_template.push_back(token.kind != open_brace);
    }
    if (token.kind != comment) previous = token.kind;
    tokens.push_back(token);
  }
  return tokens;
}

}  // namespace hopstage
