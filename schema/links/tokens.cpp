#include "schema/links/tokens.hpp"

#include <algorithm>
#include <numeric>

#include "schema/graph/written.hpp"
#include "schema/parse/literals.hpp"
#include "schema/parse/parser.hpp"
#include "schema/source/tags.hpp"

namespace hopstage::links {
namespace {

constexpr std::size_t kBlockBytes = 16;

Aspect aspect_of(TokenKind kind) {
  if (kind >= TokenKind::open_brace) return Aspect::symbol;
  if (kind == TokenKind::name) return Aspect::name;
  // Until the tree claims it as a name, a word that the grammar knows is a keyword.
  if (is_word(kind)) return Aspect::keyword;
  if (kind == TokenKind::markup_name) return Aspect::attribute;
  if (kind == TokenKind::markup_text) return Aspect::text;
  if (kind == TokenKind::scheme_escape) return Aspect::keyword;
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

// `<ui.box` and `</p>` are one token each to the parser, and here a range for each name in them.
void add_tag(std::vector<Range>& ranges, std::string_view source, const Token& token) {
  const std::string_view text = source.substr(token.begin, token.end - token.begin);
  std::uint32_t at = 0;
  const auto add = [&](std::size_t length, Aspect aspect) {
    if (length == 0) return;
    const std::uint32_t begin = token.begin + std::exchange(at, at + length);
    ranges.push_back({begin, token.begin + at, kNone, token.kind, aspect});
  };
  if (text.starts_with("<!") || text.starts_with("<?")) return add(text.size(), Aspect::comment);
  if (text.starts_with('<')) {
    add(text.starts_with("</") ? 2 : 1, Aspect::symbol);
    while (const std::size_t length = tags::attribute_name_length(text.substr(at))) {
      add(length, Aspect::tag);
      add(text.substr(at).starts_with('.') ? 1 : 0, Aspect::symbol);
    }
  }
  add(text.size() - at, Aspect::symbol);
}

std::vector<Range> merged(const SourceRecord& record, std::string_view source) {
  std::vector<Range> ranges;
  ranges.reserve(record.tokens.size() + record.comments.size());
  const auto add = [&](const Token& token, Aspect aspect) {
    ranges.push_back({token.begin, token.end, kNone, token.kind, aspect});
  };
  const Token* comment = record.comments.begin();
  const auto add_comments_before = [&](std::uint32_t offset) {
    for (; comment != record.comments.end() && comment->begin < offset; ++comment) {
      add(*comment, Aspect::comment);
    }
  };
  bool after_dot = false;
  for (const Token& token : record.tokens) {
    add_comments_before(token.begin);
    if (token.kind == TokenKind::markup) {
      add_tag(ranges, source, token);
      continue;
    }
    Aspect aspect = aspect_of(token.kind);
    if (aspect == Aspect::text) {
      const bool is_value = !ranges.empty() && source[ranges.back().begin] == '=';
      if (is_value) aspect = Aspect::string;
      if (source.substr(token.begin).starts_with("<!--")) aspect = Aspect::comment;
    } else if (after_dot && (aspect == Aspect::name || aspect == Aspect::keyword)) {
      aspect = Aspect::property;
    } else if (token.kind == TokenKind::open_paren && !ranges.empty() &&
               ranges.back().aspect == Aspect::property) {
      ranges.back().aspect = Aspect::method;
    }
    add(token, aspect);
    after_dot = token.kind == TokenKind::dot || token.kind == TokenKind::question_dot;
  }
  add_comments_before(UINT32_MAX);
  return ranges;
}

}  // namespace

std::vector<Range> read_ranges(Program& program, const SourceRecord& record) {
  if (record.exact) return merged(record, *program.source());
  // This raises the parser's own error, if that is why there is no record.
  Program parsed(program, program.shared_classes());
  parse_javascript(parsed);
  throw Error(422, "tree-too-late", "`highlight` needs the tree as it was written")
      .hint("Run it just after hopc's `syntax` or `symbol`.");
}

TokenFinder::TokenFinder(const SourceRecord& record, const Annotated& text)
    : record_(record), text_(text), blocks_(text.source.size() / kBlockBytes + 2) {
  for (const Range& range : text.ranges) ++blocks_[range.begin / kBlockBytes + 1];
  std::partial_sum(blocks_.begin(), blocks_.end(), blocks_.begin());
}

TokenId TokenFinder::count_before(std::size_t offset) const {
  TokenId token = blocks_[std::min(offset / kBlockBytes, blocks_.size() - 1)];
  while (token < text_.ranges.size() && text_.ranges[token].begin < offset) ++token;
  return token;
}

TokenId TokenFinder::at(std::size_t offset) const {
  const TokenId token = count_before(offset);
  return token < text_.ranges.size() && text_.ranges[token].begin == offset ? token : kNone;
}

TokenId TokenFinder::first(Node node) const {
  const std::optional<Span> span = record_.span(node);
  return span ? at(span->begin) : kNone;
}

TokenId TokenFinder::last(Node node) const {
  const std::optional<Span> span = record_.span(node);
  return span ? count_before(span->end) - 1 : kNone;
}

TokenId TokenFinder::start(Node node) const {
  if (record_.span(node)) return first(node);
  if (!node || node.program().is_new(node) || !node.loc().is(Kind::position)) return kNone;
  const Position position = node.program().position_of(node.loc());
  return position.in_main_file ? at(position.offset) : kNone;
}

bool TokenFinder::spells(TokenId token, std::string_view name) const {
  if (!is_word(text_.kind(token))) return false;
  const std::string_view text = text_.text(token);
  return text == name ||
         (text.find('\\') != std::string_view::npos && parse::decode_text(text).value == name);
}

TokenId TokenFinder::spelling(Node node, std::string_view name) const {
  const TokenId token = start(node);
  return spells(token, name) ? token : kNone;
}

TokenId TokenFinder::key(Node name) const {
  if (!name.is(Class::J2SString)) return kNone;
  if (!is_private_name(name)) return spelling(name, name.text(Field::val));
  const TokenId token = start(name);
  return text_.kind(token) == TokenKind::private_name ? token : kNone;
}

TokenId TokenFinder::property(Node name) const {
  const TokenId token = name.is(Class::J2SString) ? start(name) : kNone;
  const bool is_plain = text_.kind(token) == TokenKind::private_name ||
                        (token != kNone && text_.name_at(token) == name.text(Field::val));
  return is_plain ? token : key(name);
}

TokenId TokenFinder::declaring(Node node, std::string_view word) const {
  using enum TokenKind;
  TokenId token = start(node);
  // Some positions are those of the sign after the name.
  if (text_.kind(token) == assign || text_.kind(token) == comma) token = text_.previous(token);
  // As in `async function async` and `a as a`.
  const auto is_prefix = [&] {
    if (node.is(Class::J2SImportName)) return text_.kind(text_.next(token)) == word_as;
    return node.is(Class::J2SDeclFun) && is_word(text_.kind(text_.next(token)));
  };
  constexpr int kLongestHead = 6;  // `export default async function * f`
  for (int step = 0; step < kLongestHead; ++step, token = text_.next(token)) {
    if (is_name(text_.kind(token)) && spells(token, word) && !is_prefix()) return token;
  }
  return kNone;
}

std::pair<TokenId, TokenId> TokenFinder::listed(Node entry) const {
  const std::string_view id = entry.text(Field::id);
  const TokenId name = start(entry);
  const bool is_renamed = text_.kind(text_.next(name)) == TokenKind::word_as;
  const TokenId alias = is_renamed ? text_.next(text_.next(name)) : name;
  return {spells(name, id) ? name : kNone, spells(alias, entry.text(Field::alias)) ? alias : kNone};
}

}  // namespace hopstage::links
