// Questions about how the source is laid out: its lines, and whose its comments are.
#pragma once

#include <cstdint>
#include <string_view>

#include "schema/source/record.hpp"

namespace hopstage::print {

using Offset = std::uint32_t;

inline bool is_blank(char byte) { return byte == ' ' || byte == '\t'; }
inline bool is_line_break(char byte) { return byte == '\n' || byte == '\r'; }

// The blanks that open the line of `at`; nothing far into a very long line.
std::string_view margin_at(std::string_view text, std::size_t at);
// True if there are only blanks between `at` and the start, or the end, of its line.
bool begins_line(std::string_view text, std::size_t at);
bool ends_line(std::string_view text, std::size_t at);

class Layout {
 public:
  Layout(std::string_view text, const SourceRecord& record) : source(text), record(record) {}

  std::string_view text(Span span) const {
    return source.substr(span.begin, span.end - span.begin);
  }
  std::string_view text(const Token& token) const { return text(Span{token.begin, token.end}); }
  char at(Offset offset) const { return offset < source.size() ? source[offset] : '\0'; }
  // Empty, at the end of the source, if there is no such token.
  Token token_from(Offset offset) const;
  Token token_before(Offset offset) const;

  Offset past_blanks(Offset at) const;
  Offset before_blanks(Offset at) const;
  Offset past_space(Offset at) const;
  // Stays on the line if the one before ends in a comment.
  Offset before_space(Offset at) const;
  Offset next_line(Offset line_end) const;
  bool follows_blank_line(Offset at) const;

  // Where the comments begin that stand on their own lines right above `at`, short of a licence.
  Offset with_comments_above(Offset at) const;
  // Where the comments end that finish the line after `at`.
  Offset with_comments_beside(Offset at) const;
  // Where a mark such as `/*#__PURE__*/` begins, if one stands right before `at`.
  Offset with_annotation(Offset at) const;
  // True for a licence, a hashbang, and whatever else speaks of the whole file.
  bool belongs_to_file(const Token& comment) const;

  const std::string_view source;
  const SourceRecord& record;

 private:
  mutable std::size_t last_token_ = 0;
  mutable std::size_t last_comment_ = 0;
};

}  // namespace hopstage::print
