#include "stages/cover/ignore_comments.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "schema/base/line_index.hpp"
#include "schema/graph/walker.hpp"
#include "schema/graph/written.hpp"
#include "schema/parse/recorded.hpp"

namespace hopstage::cover {
namespace {

bool is_word_byte(unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_'; }

void skip_blanks(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

bool take_word(std::string_view& text, std::string_view word) {
  skip_blanks(text);
  if (!text.starts_with(word)) return false;
  if (text.size() > word.size() && is_word_byte(text[word.size()])) return false;
  text.remove_prefix(word.size());
  return true;
}

void join_overlaps(std::vector<Span>& spans) {
  std::ranges::sort(spans, {}, &Span::begin);
  std::vector<Span> joined;
  for (const Span span : spans) {
    if (joined.empty() || span.begin >= joined.back().end) joined.push_back(span);
    joined.back().end = std::max(joined.back().end, span.end);
  }
  spans = std::move(joined);
}

const Span* span_around(const std::vector<Span>& spans, std::uint32_t offset) {
  const auto found = std::ranges::upper_bound(spans, offset, {}, &Span::end);
  return found != spans.end() && found->begin <= offset ? &*found : nullptr;
}

bool holds(const std::vector<Span>& spans, Span inner) {
  const Span* outer = span_around(spans, inner.begin);
  return outer != nullptr && inner.end <= outer->end;
}

}  // namespace

IgnoreComments::IgnoreComments(Program& program) {
  const SourceRecord& record = source_record(program);
  const std::string_view source = program.source().value_or("");
  Hints hints;
  for (const Token& comment : record.comments) {
    std::string_view words = source.substr(comment.begin + 2, comment.end - comment.begin - 2);
    if (take_word(words, "c8")) {
      if (take_word(words, "ignore")) read_c8_comment(program, comment.begin, words);
    } else if (take_word(words, "istanbul") && take_word(words, "ignore")) {
      if (take_word(words, "file")) lines_.push_back({0, UINT32_MAX});
      const std::size_t next = record.token_from(comment.end);
      if (next >= record.tokens.size()) continue;
      const std::uint32_t at = record.tokens[next].begin;
      if (take_word(words, "next")) {
        hints[at] = Hint::next;
      } else if (take_word(words, "if")) {
        hints[at] = Hint::if_;
      } else if (take_word(words, "else")) {
        hints[at] = Hint::else_;
      }
    }
  }
  if (!hints.empty()) find_hinted_nodes(program, std::move(hints));
  join_overlaps(nodes_);
  join_overlaps(lines_);
}

void IgnoreComments::read_c8_comment(Program& program, std::uint32_t begin,
                                     std::string_view words) {
  const LineIndex& index = program.lines();
  const auto start_of = [&](std::size_t line) -> std::uint32_t {
    return line < index.line_count() ? index.line_start(line) : UINT32_MAX;
  };
  const std::size_t line = index.point(begin).line;
  if (has_open_start_) {
    has_open_start_ = !take_word(words, "stop");
    if (!has_open_start_) lines_[open_start_].end = start_of(line + 1);
  } else if (take_word(words, "start")) {
    has_open_start_ = true;
    open_start_ = lines_.size();
    lines_.push_back({start_of(line), UINT32_MAX});
  } else if (take_word(words, "next")) {
    std::uint32_t count = 1;
    skip_blanks(words);
    std::from_chars(words.data(), words.data() + words.size(), count);
    // After code, it means its own line.
    const std::string_view before =
        program.source().value_or("").substr(start_of(line), begin - start_of(line));
    if (std::any_of(before.rbegin(), before.rend(), is_word_byte)) count = 0;
    lines_.push_back({start_of(line), start_of(line + 1 + count)});
  }
}

// A comment belongs to the outermost node that starts just after it.
void IgnoreComments::find_hinted_nodes(Program& program, Hints hints) {
  const SourceRecord& record = source_record(program);
  const auto ignore = [&](Node node) {
    if (const std::optional<Span> span = record.span(node)) nodes_.push_back(*span);
  };
  for (Cursor cursor(program.root()); !hints.empty() && cursor.next();) {
    const Node node = cursor.node();
    const std::optional<Span> span = cursor.entering() ? record.span(node) : std::nullopt;
    const auto hint = span ? hints.find(span->begin) : hints.end();
    if (!span || hint == hints.end()) continue;
    // The statements of a program or of a `case` have no brace before the first.
    if (node.is(Class::J2SSeq) && program.source().value_or("")[span->begin] != '{') continue;
    if (cursor.depth() == 0) continue;
    if (hint->second == Hint::next) {
      ignore(node);
      const std::optional<Span> value = record.span(without_parentheses(node));
      if (value && node.is(Class::J2SExpr)) values_[value->begin] = *value;
    } else if (node.kind() == Class::J2SIf) {
      ignore(node.child(hint->second == Hint::if_ ? Field::then : Field::else_));
      ifs_.insert(*hint);
    }
    hints.erase(hint);
  }
}

// In `x = /* istanbul ignore next */ () => {}` the function is ignored, and the statement is not.
bool IgnoreComments::ignores(const Site& statement) const {
  if (span_around(lines_, statement.span.begin) != nullptr) return true;
  const Span* node = span_around(nodes_, statement.span.begin);
  if (node == nullptr || node->end < statement.span.end) return false;
  const auto value = values_.find(node->begin);
  return value == values_.end() || value->second != statement.span;
}

// Moves those that stay to the front, and counts them.
std::size_t IgnoreComments::remove_ignored_branches(const Branching& branching,
                                                    std::span<Site> branches) const {
  if (holds(nodes_, branching.span)) return 0;
  const bool is_if = branching.type == "if";
  if (const auto hint = ifs_.find(branching.span.begin); is_if && hint != ifs_.end()) {
    if (hint->second == Hint::if_) branches[0] = branches[1];
    branches = branches.first(1);
  }
  const auto kept_end = std::remove_if(branches.begin(), branches.end(), [&](const Site& branch) {
    return span_around(lines_, branch.span.begin) != nullptr ||
           (!is_if && holds(nodes_, branch.span));
  });
  return static_cast<std::size_t>(kept_end - branches.begin());
}

void IgnoreComments::remove_ignored(CoverageTable& table) const {
  if (nodes_.empty() && lines_.empty() && ifs_.empty()) return;
  std::erase_if(table.statements, [&](const Site& site) { return ignores(site); });
  std::erase_if(table.functions, [&](const FunctionSite& site) {
    return span_around(lines_, site.declaration.begin) != nullptr ||
           holds(nodes_, {site.declaration.begin, site.body.span.end});
  });
  for (Branching& each : table.branchings) {
    each.branch_count = remove_ignored_branches(
        each, std::span(table.branches).subspan(each.first_branch, each.branch_count));
  }
  std::erase_if(table.branchings, [](const Branching& each) { return each.branch_count == 0; });
}

}  // namespace hopstage::cover
