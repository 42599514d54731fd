#include "stages/instrument/source_spans.hpp"

#include <algorithm>

#include "schema/graph/walker.hpp"
#include "schema/parse/token_stream.hpp"
#include "schema/print/rewritten_forms.hpp"

namespace hopstage {
namespace {

bool opens(TokenKind kind) {
  return kind == TokenKind::open_brace || kind == TokenKind::open_paren ||
         kind == TokenKind::open_bracket || kind == TokenKind::template_head ||
         kind == TokenKind::template_middle;
}

bool closes(TokenKind kind) {
  return kind == TokenKind::close_brace || kind == TokenKind::close_paren ||
         kind == TokenKind::close_bracket || kind == TokenKind::template_middle ||
         kind == TokenKind::template_tail;
}

}  // namespace

SourceSpans::SourceSpans(Program& program) : extents_(program.node_count()) {
  measure(program);
  if (const auto source = program.source()) tokenize(program, *source);
}

void SourceSpans::measure(Program& program) {
  for (Cursor cursor(program.root()); cursor.next();) {
    if (cursor.entering()) continue;
    const Node node = cursor.node();
    const Node parent = cursor.parent();
    Extent& own = extents_[node.id()];
    // These take the position of the construct that they are left out of.
    const bool is_implied = node.kind() == Class::J2SUndefined ||
                            (node.kind() == Class::J2SNop && !parent.is(Class::J2SLoop));
    const std::int64_t offset = program.is_new(node) || is_implied ? -1 : offset_of(node);
    if (offset >= 0 && offset < kNone) {
      const auto place = static_cast<std::uint32_t>(offset);
      const bool is_object = node.kind() == Class::J2SObjInit;
      if (is_object || place < own.first) own.closer = is_object ? place : kNone;
      own.first = std::min(own.first, place);
      own.last = std::max(own.last, place);
      // A clause of a switch ends at the next one's first token.
      if (node.has(Field::endloc) && !parent.is(Class::J2SCase)) {
        own.last = std::max<std::int64_t>(own.last, offset_of(node, Field::endloc));
      }
    }
    if (!parent || own.first == kNone) continue;
    Extent& outer = extents_[parent.id()];
    if (own.first < outer.first) outer.closer = own.closer;
    outer.first = std::min(outer.first, own.first);
    outer.last = std::max(outer.last, own.last);
  }
}

void SourceSpans::tokenize(Program& program, std::string_view source) {
  const std::vector<std::uint32_t> regexps = regexp_starts(program);
  const auto opens_regexp = [&](const Token& slash) {
    return std::ranges::binary_search(regexps, slash.begin);
  };
  std::vector<std::uint32_t> open;
  pieces_.reserve(2 * program.original_count());
  const auto add = [&](const Token& token) {
    if (token.kind == TokenKind::comment) return;
    const auto index = static_cast<std::uint32_t>(pieces_.size());
    pieces_.push_back({token, static_cast<std::uint32_t>(open.size()), index});
    if (closes(token.kind) && !open.empty()) {
      pieces_.back().opener = open.back();
      open.pop_back();
    }
    if (opens(token.kind)) open.push_back(index);
  };
  for_each_token(source, program.file().ends_with(".mjs"), opens_regexp, add);
  const auto size = static_cast<std::uint32_t>(source.size());
  add({.kind = TokenKind::end, .begin = size, .end = size});
  pieces_.back().depth = 0;
  starts_ = TokenStarts(size, pieces_, [](const Piece& piece) { return piece.token.begin; });
}

// The last token that starts at or before the offset.
std::size_t SourceSpans::index_at(std::uint32_t offset) const {
  const std::size_t count = starts_.before(std::size_t{offset} + 1);
  return std::clamp<std::size_t>(count, 1, pieces_.size() - 1) - 1;
}

// Moves past the tokens that end a node but have no node of their own.
std::size_t SourceSpans::last_index(Node node, std::size_t first, std::size_t last) const {
  const auto kind_at = [&](std::size_t index) {
    return pieces_[std::min(index, pieces_.size() - 1)].token.kind;
  };
  for (; last + 2 < pieces_.size(); ++last) {
    const Token& next = pieces_[last + 1].token;
    const TokenKind kind = kind_at(last);
    const bool is_suffix =
        !next.after_newline && kind != TokenKind::close_brace && kind != TokenKind::semicolon &&
        (next.kind == TokenKind::increment || next.kind == TokenKind::decrement ||
         ((kind == TokenKind::word_break || kind == TokenKind::word_continue) &&
          is_name(next.kind)));
    const bool is_sign = kind == TokenKind::minus || kind == TokenKind::plus;
    const bool is_empty_new = next.kind == TokenKind::open_paren && is_word(kind) &&
                              kind_at(last + 2) == TokenKind::close_paren;
    const bool is_open = pieces_[last + 1].depth > pieces_[first].depth;
    if (!is_open && !is_suffix && !is_sign && !is_empty_new) break;
  }
  const bool ends_itself = kind_at(last) == TokenKind::semicolon;
  return last +
         (node.is(Class::J2SStmt) && !ends_itself && kind_at(last + 1) == TokenKind::semicolon);
}

std::optional<Span> SourceSpans::of(Node node) const {
  if (node.id() >= extents_.size() || extents_[node.id()].first == kNone) return std::nullopt;
  const Extent& extent = extents_[node.id()];
  if (pieces_.size() < 2) return Span{extent.first, extent.last + 1};
  std::size_t first = index_at(extent.first);
  if (extent.closer != kNone)
    first = std::min<std::size_t>(first, pieces_[index_at(extent.closer)].opener);
  // `new.target` is recorded at its last word.
  if (first > 1 && pieces_[first - 1].token.kind == TokenKind::dot) first -= 2;
  // An async function is recorded at what follows `async`.
  if (first > 0 && pieces_[first - 1].token.kind == TokenKind::word_async &&
      !pieces_[first].token.after_newline) {
    --first;
  }
  const std::size_t last = last_index(node, first, std::max(first, index_at(extent.last)));
  return Span{pieces_[first].token.begin, pieces_[last].token.end};
}

Span SourceSpans::token_at(std::uint32_t offset, bool following) const {
  if (pieces_.size() < 2) return {offset, offset + 1};
  const Token& token = pieces_[index_at(offset) + (following ? 1 : 0)].token;
  return {token.begin, token.end};
}

}  // namespace hopstage
