#include "stages/highlight/analysis/tokens.hpp"

#include <algorithm>

#include "schema/parse/literals.hpp"
#include "schema/parse/token_stream.hpp"

namespace hopstage::highlight {
namespace {

std::int64_t offset_of(const Program& program, Value position) {
  if (!position.is(Kind::position)) return -1;
  const Position place = program.position_of(position);
  return place.in_main_file ? place.offset : -1;
}

Aspect aspect_of(TokenKind kind) {
  if (kind >= TokenKind::open_brace) return Aspect::symbol;
  if (kind == TokenKind::name) return Aspect::name;
  // Until the tree claims it as a name, a word that the grammar knows is a keyword.
  if (is_word(kind)) return Aspect::keyword;
  switch (token_category(kind)) {
    case TokenCategory::comment:
      return Aspect::comment;
    case TokenCategory::name:
      return Aspect::name;
    case TokenCategory::number:
      return Aspect::number;
    case TokenCategory::string:
    case TokenCategory::template_text:
      return Aspect::string;
    case TokenCategory::regexp:
      return Aspect::regexp;
    default:
      return Aspect::error;
  }
}

}  // namespace

std::vector<Range> lex(Program& program) {
  const std::string_view source = program.source().value_or("");
  const std::vector<std::uint32_t> regexps = regexp_starts(program);
  const auto opens_regexp = [&](const Token& slash) {
    return std::ranges::binary_search(regexps, slash.begin);
  };
  std::vector<Range> ranges;
  ranges.reserve(source.size() / 4);
  bool after_dot = false;
  bool after_newline = false;
  for_each_token(source, program.file().ends_with(".mjs"), opens_regexp, [&](const Token& token) {
    Aspect aspect = aspect_of(token.kind);
    after_newline |= token.after_newline;
    if (after_dot && (aspect == Aspect::name || aspect == Aspect::keyword)) {
      aspect = Aspect::property;
    } else if (token.kind == TokenKind::open_paren && !ranges.empty() &&
               ranges.back().aspect == Aspect::property) {
      ranges.back().aspect = Aspect::method;
    }
    ranges.push_back({token.begin, token.end, kNone, token.kind, aspect, 0, false, after_newline});
    if (token.kind == TokenKind::comment) return;
    after_dot = token.kind == TokenKind::dot || token.kind == TokenKind::question_dot;
    after_newline = false;
    if (ranges.size() % 65536 == 0) program.deadline().check();
  });
  return ranges;
}

TokenFinder::TokenFinder(const Program& program, const Highlighting& text)
    : program_(program),
      text_(text),
      starts_(text.source.size(), text.ranges, [](const Range& range) { return range.begin; }) {}

TokenId TokenFinder::at(Value position) const {
  const auto offset = static_cast<std::uint64_t>(offset_of(program_, position));
  return starts_.contains(offset) ? starts_.before(offset) : kNone;
}

bool TokenFinder::spells(TokenId token, std::string_view name) const {
  const TokenKind kind = text_.kind(token);
  if (!is_word(kind) && kind != TokenKind::private_name) return false;
  const std::string_view text = text_.text(token);
  return text == name ||
         (text.find('\\') != std::string_view::npos && parse::decode_text(text).value == name);
}

TokenId TokenFinder::spelling(Value position, std::string_view name) const {
  const TokenId token = at(position);
  return spells(token, name) ? token : kNone;
}

TokenId TokenFinder::declaring(Value position, std::string_view name) const {
  TokenId token = at(position);
  const auto fits = [&] { return is_name(text_.kind(token)) && spells(token, name); };
  const auto pass = [&](TokenKind kind) {
    if (text_.kind(token) == kind) token = text_.next(token);
  };
  if (fits()) return token;
  switch (text_.kind(token)) {
    case TokenKind::assign:  // 3.3's `var x = e`
    case TokenKind::comma:   // `import x, {y}`
      token = text_.previous(token);
      break;
    case TokenKind::word_catch:
      token = text_.next(text_.next(token));
      break;
    default:  // after `function *`, `class`, `service`, `...`, `y as` or `key:`
      if (!is_word(text_.kind(token)) && text_.kind(token) != TokenKind::ellipsis) return kNone;
      pass(TokenKind::word_async);
      token = text_.next(token);
      if (fits()) return token;
      pass(TokenKind::star);
      pass(TokenKind::word_as);
      pass(TokenKind::colon);
  }
  return fits() ? token : kNone;
}

}  // namespace hopstage::highlight
