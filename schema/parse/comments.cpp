#include "schema/parse/comments.hpp"

#include "schema/base/line_index.hpp"
#include "schema/parse/recorded.hpp"

namespace hopstage {
namespace {

// The comments between two tokens.
struct CommentGap {
  CommentGap(Program& program, std::size_t next_token) {
    const SourceRecord& record = source_record(program);
    const std::string_view source = program.source().value_or("");
    const auto line = [&](std::size_t offset) { return program.lines().point(offset).line; };
    const std::uint32_t begin = next_token > 0 ? record.tokens[next_token - 1].end : 0;
    const std::size_t end =
        next_token < record.tokens.size() ? record.tokens[next_token].begin : source.size();
    for (std::size_t index = record.comment_from(begin); index < record.comment_from(end);
         ++index) {
      const Token& comment = record.comments[index];
      const std::string_view text = source.substr(comment.begin, comment.end - comment.begin);
      if (text.starts_with("#!")) continue;
      comments.push_back({{comment.begin, comment.end}, text});
      if (next_token > 0 && line(comment.begin) == line(begin)) on_first_line = comments.size();
    }
    ends_line = on_first_line > 0 &&
                (end == source.size() || line(comments[on_first_line - 1].span.end) != line(end));
  }

  std::vector<Comment> comments;
  std::size_t on_first_line = 0;  // how many start on the line of the token before
  bool ends_line = false;         // no code follows those on their line
};

// After any other, as after `{` or `=`, a comment can only be about what follows.
bool can_be_trailed(TokenKind kind) {
  using enum TokenKind;
  return token_category(kind) != TokenCategory::punctuation || kind == close_brace ||
         kind == close_paren || kind == close_bracket || kind == semicolon || kind == comma ||
         kind == increment || kind == decrement;
}

}  // namespace

std::vector<Comment> leading_comments(Node node) {
  const SourceRecord& record = source_record(node.program());
  const std::optional<Span> span = record.span(node);
  if (!span || !record.exact || node.is(Class::J2SProgram)) return {};
  const std::size_t first = record.token_from(span->begin);
  CommentGap gap(node.program(), first);
  if (gap.ends_line && can_be_trailed(record.tokens[first - 1].kind)) {
    gap.comments.erase(gap.comments.begin(), gap.comments.begin() + gap.on_first_line);
  }
  return std::move(gap.comments);
}

std::vector<Comment> trailing_comments(Node node) {
  const SourceRecord& record = source_record(node.program());
  const std::optional<Span> span = record.span(node);
  if (!span || !record.exact || node.is(Class::J2SProgram)) return {};
  const auto is_separator = [&](std::size_t token) {
    return token < record.tokens.size() && (record.tokens[token].kind == TokenKind::comma ||
                                            record.tokens[token].kind == TokenKind::semicolon);
  };
  const std::size_t next = record.token_from(span->end);
  CommentGap gap(node.program(), next);
  // In `a; /* why */ b;` the comment leads `b`.
  gap.comments.resize(is_separator(next - 1) && !gap.ends_line ? 0 : gap.on_first_line);
  if (is_separator(next) && !record.tokens[next].after_newline) {
    const CommentGap further(node.program(), next + 1);
    const std::size_t count = further.ends_line ? further.on_first_line : 0;
    gap.comments.insert(gap.comments.end(), further.comments.begin(),
                        further.comments.begin() + count);
  }
  return std::move(gap.comments);
}

}  // namespace hopstage
