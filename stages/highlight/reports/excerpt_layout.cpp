#include "stages/highlight/reports/excerpt_layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "schema/base/line_index.hpp"

namespace hopstage::highlight {
namespace {

class Layout {
 public:
  Layout(const Annotated& text, std::string_view subject)
      : text_(text), lines_(text.source), subject_(subject) {}

  std::vector<Piece> write(const std::vector<Part>& parts) && {
    const Part* before = nullptr;
    for (const Part& part : parts) {
      margin_ = indentation_at(part.root);
      is_asked_ = false;
      const std::uint32_t begin = text_.ranges[part.first].begin;
      std::string_view own = indentation_at(part.first);
      const bool starts_line = own.data() + own.size() == text_.source.data() + begin;
      own.remove_prefix(within_margin(own));
      const std::string indent =
          starts_line ? std::string(own) : std::string(2 * std::min(part.depth, kDeepest), ' ');
      const std::uint32_t start = starts_line ? begin - own.size() : begin;
      if (!subject_.empty() && before != nullptr && has_code_between(before->last, part.first)) {
        add_glue(start, (part.closes ? inner_indent_ : indent) + "// ...\n");
      }
      if (!subject_.empty() && part.is_asked)
        add_glue(start, fmt::format("{}// >>> {}\n", indent, subject_));
      is_asked_ = !subject_.empty() && part.is_asked;
      if (!starts_line && !indent.empty()) add_glue(start, indent);
      add_part(part, start);
      inner_indent_ = indent;
      before = &part;
    }
    return std::move(pieces_);
  }

 private:
  static constexpr std::size_t kDeepest = 20;

  std::string_view indentation_at(TokenId token) const {
    constexpr std::size_t kWidest = 256;
    const std::size_t start = lines_.line_start(lines_.point(text_.ranges[token].begin).line);
    const std::string_view line = text_.source.substr(start, kWidest);
    return line.substr(0, line.find_first_not_of(" \t"));
  }

  std::size_t within_margin(std::string_view line) const {
    return std::ranges::mismatch(line, margin_).in1 - line.begin();
  }

  bool has_code_between(TokenId last, TokenId first) const {
    TokenId token = text_.next(last);
    while (text_.kind(token) == TokenKind::comma || text_.kind(token) == TokenKind::semicolon)
      token = text_.next(token);
    return token < first;
  }

  void add_glue(std::uint32_t at, std::string glue) {
    pieces_.push_back({at, at, std::move(glue), false, is_asked_});
  }

  void add(std::uint32_t end, bool in_comment = false) {
    if (at_ < end) pieces_.push_back({at_, end, {}, in_comment, is_asked_});
    at_ = end;
  }

  // Ends a piece at each line end in this space or comment, and passes over the margin after it.
  void cut_margins(std::uint32_t begin, std::uint32_t end, bool in_comment) {
    const std::string_view text = text_.source.substr(0, end);
    std::size_t found = text.find('\n', begin);
    if (margin_.empty() || found == std::string_view::npos) return;
    if (in_comment) add(begin);
    for (; found != std::string_view::npos; found = text.find('\n', at_)) {
      add(found + 1, in_comment);
      at_ += within_margin(text.substr(at_));
    }
    if (in_comment) add(end, true);
  }

  // A template or a tag's text keeps its lines as they are, since they are its value.
  void add_part(const Part& part, std::uint32_t start) {
    at_ = start;
    for (TokenId token = part.first; token <= part.last; ++token) {
      const Range& range = text_.ranges[token];
      if (token != part.first) cut_margins(text_.ranges[token - 1].end, range.begin, false);
      if (token == part.keyword_before && part.keyword != kNone) {
        add(range.begin);
        add_glue(at_, fmt::format("{} ", text_.text(part.keyword)));
      }
      if (range.kind == TokenKind::comment) cut_margins(range.begin, range.end, true);
    }
    add(text_.ranges[part.last].end);
    pieces_.back().glue = part.ending;
  }

  const Annotated& text_;
  const LineIndex lines_;
  std::string_view subject_;
  std::vector<Piece> pieces_;
  std::string_view margin_;
  std::string inner_indent_;
  std::uint32_t at_ = 0;
  bool is_asked_ = false;
};

}  // namespace

std::vector<Piece> lay_out(const Annotated& text, std::vector<Part> parts,
                           std::string_view subject) {
  std::ranges::stable_sort(parts, {}, &Part::first);
  // Only a graph whose positions contradict its source gives such parts.
  const auto crosses = [](const Part& a, const Part& b) { return a.last >= b.first; };
  const auto is_backward = [](const Part& part) { return part.first > part.last; };
  if (std::ranges::adjacent_find(parts, crosses) != parts.end() ||
      std::ranges::any_of(parts, is_backward))
    return {};
  return Layout(text, subject).write(parts);
}

}  // namespace hopstage::highlight
