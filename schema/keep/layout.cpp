#include "schema/keep/layout.hpp"

#include <algorithm>

#include "schema/base/bytes.hpp"
#include "schema/base/trimming.hpp"

namespace hopstage::print {
namespace {

std::size_t start_of_text(std::string_view text) {
  return text.size() - without_byte_order_mark(text).size();
}

bool mentions_licence(std::string_view comment) {
  static constexpr std::string_view kWords[] = {"licens", "licenc", "copyright", "@preserve",
                                                "(c) 1",  "(c) 2",  "©"};
  if (comment.starts_with("/*!") || comment.starts_with("//!")) return true;
  // By hand, as a locale costs a look-up for each letter.
  const auto lower = [](char byte) {
    return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : +byte;
  };
  const auto is_at = [&](std::size_t at) {
    return std::ranges::any_of(kWords, [&](std::string_view word) {
      return std::ranges::equal(comment.substr(at, word.size()), word, {}, lower);
    });
  };
  // Few places have the first two bytes of a word. The source is padded.
  const simde__m128i case_bit = simde_mm_set1_epi8(0x20);
  for (std::size_t at = 0; at < comment.size(); at += wire::kLanes) {
    const simde__m128i first = simde_mm_or_si128(wire::load16(&comment[at]), case_bit);
    const simde__m128i second = simde_mm_or_si128(wire::load16(&comment[at] + 1), case_bit);
    unsigned lanes = 0;
    for (const std::string_view word : kWords) {
      lanes |= wire::equal_lanes(first, simde_mm_or_si128(simde_mm_set1_epi8(word[0]), case_bit)) &
               wire::equal_lanes(second, simde_mm_or_si128(simde_mm_set1_epi8(word[1]), case_bit));
    }
    for (; lanes != 0; lanes &= lanes - 1) {
      if (is_at(std::min(at + std::countr_zero(lanes), comment.size()))) return true;
    }
  }
  return false;
}

// The first piece that starts at the offset or after it. Questions come in about the order of the
// source, so the search spreads from the last answer.
std::size_t first_from(const Pool<Token>& pieces, Offset offset, std::size_t& last) {
  std::size_t low = last;
  std::size_t high = last;
  for (std::size_t step = 1; low > 0 && pieces[low - 1].begin >= offset; step *= 4) {
    high = low - 1;
    low -= std::min(step, low);
  }
  for (std::size_t step = 1; high < pieces.size() && pieces[high].begin < offset; step *= 4) {
    low = high + 1;
    high = std::min(high + step, pieces.size());
  }
  const Token* const all = pieces.begin();
  return last = std::ranges::lower_bound(all + low, all + high, offset, {}, &Token::begin) - all;
}

}  // namespace

std::string_view margin_at(std::string_view text, std::size_t at) {
  // A minified file is one line, which must not be searched for every edit.
  constexpr std::size_t kFurthest = 512;
  const std::size_t limit = at - std::min(at, kFurthest);
  std::size_t begin = at;
  while (begin > limit && !is_line_break(text[begin - 1])) --begin;
  if (begin == limit && limit != 0) return {};
  std::size_t end = begin;
  while (end < at && is_blank(text[end])) ++end;
  return text.substr(begin, end - begin);
}

bool begins_line(std::string_view text, std::size_t at) {
  while (at > 0 && is_blank(text[at - 1])) --at;
  return at <= start_of_text(text) || is_line_break(text[at - 1]);
}

bool ends_line(std::string_view text, std::size_t at) {
  while (at < text.size() && is_blank(text[at])) ++at;
  return at == text.size() || is_line_break(text[at]);
}

Token Layout::token_from(Offset offset) const {
  const std::size_t index = first_from(record.tokens, offset, last_token_);
  const auto size = static_cast<Offset>(source.size());
  return index < record.tokens.size() ? record.tokens[index] : Token{.begin = size, .end = size};
}

Token Layout::token_before(Offset offset) const {
  const std::size_t index = first_from(record.tokens, offset, last_token_);
  return index > 0 ? record.tokens[index - 1] : Token();
}

Offset Layout::past_blanks(Offset at) const {
  while (is_blank(this->at(at))) ++at;
  return at;
}

Offset Layout::before_blanks(Offset at) const {
  while (at > 0 && is_blank(source[at - 1])) --at;
  return at;
}

Offset Layout::past_space(Offset at) const {
  while (is_blank(this->at(at)) || is_line_break(this->at(at))) ++at;
  return at;
}

Offset Layout::before_space(Offset at) const {
  Offset begin = at;
  while (begin > 0 && (is_blank(source[begin - 1]) || is_line_break(source[begin - 1]))) --begin;
  const std::size_t next = record.comment_from(begin);
  return next > 0 && record.comments[next - 1].end >= begin ? before_blanks(at) : begin;
}

Offset Layout::next_line(Offset line_end) const {
  Offset next = past_blanks(line_end);
  if (at(next) == '\r') ++next;
  return at(next) == '\n' ? next + 1 : next;
}

bool Layout::follows_blank_line(Offset at) const {
  int breaks = 0;
  for (; at > 0 && (is_blank(source[at - 1]) || is_line_break(source[at - 1])); --at) {
    if (source[at - 1] == '\n') ++breaks;
  }
  return breaks > 1;
}

Offset Layout::with_comments_above(Offset at) const {
  Offset begin = at;
  Offset reached = at;
  for (std::size_t index = first_from(record.comments, at, last_comment_); index-- > 0;) {
    const Token& comment = record.comments[index];
    if (past_space(comment.end) != reached || follows_blank_line(reached)) break;
    // A licence may be a run of `//` lines, of which only one says so.
    if (belongs_to_file(comment)) {
      const bool runs_on = text(comment).starts_with("//") && source.substr(reached, 2) == "//";
      return runs_on ? at : begin;
    }
    reached = comment.begin;
    if (begins_line(source, reached)) begin = reached;
  }
  return begin;
}

Offset Layout::with_comments_beside(Offset at) const {
  if (this->at(past_blanks(at)) != '/') return at;
  Offset end = at;
  for (std::size_t index = first_from(record.comments, at, last_comment_);
       index < record.comments.size(); ++index) {
    const Token& comment = record.comments[index];
    if (comment.begin != past_blanks(end) || belongs_to_file(comment)) break;
    end = comment.end;
  }
  return ends_line(source, end) ? end : at;
}

Offset Layout::with_annotation(Offset at) const {
  const Offset end = before_blanks(at);
  if (end == 0 || source[end - 1] != '/') return at;
  const std::size_t next = first_from(record.comments, at, last_comment_);
  if (next == 0 || record.comments[next - 1].end != end) return at;
  const Token& comment = record.comments[next - 1];
  return text(comment).find("__PURE__") != std::string_view::npos ? comment.begin : at;
}

bool Layout::belongs_to_file(const Token& comment) const {
  const std::string_view words = text(comment);
  return words.starts_with("#!") || words.starts_with("//# source") || mentions_licence(words);
}

}  // namespace hopstage::print
