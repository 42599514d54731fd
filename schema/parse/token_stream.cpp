#include "schema/parse/token_stream.hpp"

#include <algorithm>

#include "schema/parse/parser.hpp"

namespace hopstage {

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
  slashes.regexp_starts = regexp_starts(program);
  return slashes;
}

bool may_precede_regexp(TokenKind kind) {
  using enum TokenKind;
  if (is_word(kind)) return !is_name(kind) && kind != word_this && kind != word_super;
  if (kind == template_head || kind == template_middle || kind == end) return true;
  // `</` closes one of Hop's HTML tags.
  return token_category(kind) == TokenCategory::punctuation && kind != close_paren &&
         kind != close_bracket && kind != increment && kind != decrement && kind != less;
}

}  // namespace

std::vector<std::uint32_t> regexp_starts(Program& program) {
  const std::size_t size = program.source().value_or("").size();
  std::vector<std::uint32_t> starts;
  // Before a program is sealed, all its nodes are its own.
  const std::size_t count =
      program.original_count() != 0 ? program.original_count() : program.node_count();
  for (NodeId id = 0; id < count; ++id) {
    const Node node(program, id);
    if (node.kind() != Class::J2SRegExp || !node.loc().is(Kind::position)) continue;
    const Position place = program.position_of(node.loc());
    if (place.in_main_file && static_cast<std::size_t>(place.offset) < size)
      starts.push_back(place.offset);
  }
  std::ranges::sort(starts);
  return starts;
}

std::vector<Token> tokenize_javascript(std::string_view source) {
  const Slashes slashes = ask_parser(source);
  std::vector<Token> tokens;
  TokenKind previous = TokenKind::end;
  const auto opens_regexp = [&](const Token& slash) {
    return slash.begin < slashes.known_until
               ? std::ranges::binary_search(slashes.regexp_starts, slash.begin)
               : may_precede_regexp(previous);
  };
  for_each_token(source, false, opens_regexp, [&](const Token& token) {
    if (token.kind != TokenKind::comment) previous = token.kind;
    tokens.push_back(token);
  });
  return tokens;
}

}  // namespace hopstage
