#include "stages/findings/finding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "schema/base/line_index.hpp"
#include "schema/base/text.hpp"
#include "schema/base/trimming.hpp"
#include "schema/parse/recorded.hpp"

namespace hopstage {
namespace {

bool starts_character(std::string_view source, std::size_t offset) {
  return offset >= source.size() || !is_continuation(source[offset]);
}

PlacedFinding::Range range_of(Program& program, Span span) {
  const std::optional<std::string_view> source = program.source();
  const auto refuse = [&](std::string_view why) {
    return Error(422, "bad-finding",
                 fmt::format("a finding's span, {} to {}, {}", span.begin, span.end, why))
        .hint("Spans count bytes of the source, from 0.");
  };
  if (span.begin > span.end) throw refuse("ends before it begins");
  if (!source) return {{span.begin}, {span.end}};
  if (span.end > source->size()) throw refuse("goes past the end of the source");
  const auto point = [&](std::size_t offset) -> PlacedFinding::Point {
    const LineIndex::Point found = program.lines().point(offset);
    return {offset, found.line + 1, found.column + 1};
  };
  if (!starts_character(*source, span.begin) || !starts_character(*source, span.end)) {
    throw refuse("splits a character");
  }
  return {point(span.begin), point(span.end)};
}

PlacedFinding::Excerpt excerpt_of(Program& program, const PlacedFinding::Range& range) {
  constexpr std::size_t kReach = 60;  // a minified file is one line
  const std::string_view source = program.source().value_or("");
  const LineIndex& lines = program.lines();
  const std::size_t begin = range.begin.offset;
  const std::size_t line_start = lines.line_start(range.begin.line - 1);
  std::size_t line_end =
      range.begin.line < lines.line_count() ? lines.line_start(range.begin.line) : source.size();
  for (const std::string_view ending : {"\r\n", "\n", "\r", "\u2028", "\u2029"}) {
    if (!source.substr(begin, line_end - begin).ends_with(ending)) continue;
    line_end -= ending.size();
    break;
  }
  const auto whole = [&](std::size_t offset) {
    for (int step = 0; step < 3 && offset != begin && !starts_character(source, offset); ++step) {
      ++offset;
    }
    return std::min(offset, line_end);
  };
  const std::size_t first = whole(std::max(line_start, begin - std::min(begin, kReach)));
  const std::size_t end = whole(std::min(range.end.offset, begin + 2 * kReach));
  const std::size_t last = end < range.end.offset ? end : whole(end + kReach);
  const auto shown = [&](std::size_t from, std::size_t to) {
    const std::string_view part = source.substr(from, to - from);
    std::string text(from == 0 ? without_byte_order_mark(part) : part);
    std::ranges::replace(text, '\t', ' ');
    return printable(text);
  };
  return {(first > line_start ? "..." : "") + shown(first, begin), shown(begin, end),
          shown(end, last) + (last < line_end ? "..." : "")};
}

std::vector<PlacedFinding::Edit> edits_of(Program& program, const Fix& fix,
                                          std::optional<Span> own) {
  std::vector<PlacedFinding::Edit> edits;
  for (const Replacement& edit : fix.edits) {
    const std::optional<Span> span = edit.span ? edit.span : own;
    if (!span || !program.source()) return {};
    edits.push_back({range_of(program, *span), valid_utf8(edit.text)});
  }
  std::ranges::stable_sort(edits, {}, [](const PlacedFinding::Edit& edit) {
    return std::pair(edit.range.begin.offset, edit.range.end.offset);
  });
  for (std::size_t index = 1; index < edits.size(); ++index) {
    const std::size_t begin = edits[index].range.begin.offset;
    if (begin >= edits[index - 1].range.end.offset) continue;
    throw Error(422, "bad-finding", fmt::format("two edits of a fix overlap at byte {}", begin));
  }
  return edits;
}

}  // namespace

std::string_view name_of(Severity severity) {
  if (severity == Severity::error) return "error";
  return severity == Severity::warning ? "warning" : "note";
}

void check_finding_code(std::string_view code) {
  constexpr std::size_t kLongest = 100;
  const auto allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-_./@").find(letter) != std::string_view::npos;
  };
  if (code.size() <= kLongest && std::ranges::all_of(code, allowed)) return;
  throw Error(422, "bad-finding", quoted_excerpt(code) + " cannot be a finding's code")
      .hint("Use up to 100 letters, digits, `-`, `_`, `.`, `/` and `@`.");
}

PlacedFinding place_finding(Program& program, Node at, std::string stage, Finding finding) {
  check_finding_code(finding.code);
  if (finding.message.empty()) throw Error(422, "bad-finding", "a finding has no message");
  std::string code = finding.code.empty() ? stage : std::move(finding.code);
  PlacedFinding placed{.stage = std::move(stage),
                       .severity = finding.severity,
                       .code = std::move(code),
                       .message = valid_utf8(finding.message),
                       .file = std::string(program.file()),
                       .fixed = finding.fixed,
                       .not_fixed = valid_utf8(finding.not_fixed)};
  std::optional<Span> span = finding.span;
  bool stale = false;
  if (!span && at) {
    const SourceRecord& record = source_record(program);
    if (record.exact) span = record.span(at);
    stale = at.id() < record.stale.size() && record.stale[at.id()];
  }
  if (span) {
    placed.range = range_of(program, *span);
  } else if (const std::optional<Place> place = program.place(at)) {
    const PlacedFinding::Point point{place->offset, place->line, place->column};
    placed.range = {point, point};
    placed.file = place->file;
  }
  if (placed.range && placed.range->begin.line != 0) {
    placed.excerpt = excerpt_of(program, *placed.range);
  }
  if (placed.file == program.file() && !stale) placed.edits = edits_of(program, finding.fix, span);
  if (!placed.edits.empty()) placed.fix_description = valid_utf8(finding.fix.description);
  return placed;
}

PlacedFinding finding_of_failure(const Error& error, const std::string& file) {
  PlacedFinding finding{.stage = error.stage,
                        .severity = Severity::error,
                        .code = error.code,
                        .message = valid_utf8(error.message),
                        .file = file};
  if (error.place && error.place->file == file) {
    const PlacedFinding::Point point{error.place->offset, error.place->line, error.place->column};
    finding.range = {point, point};
  }
  return finding;
}

bool has_error(std::span<const PlacedFinding> findings) {
  return std::ranges::any_of(findings, [](const PlacedFinding& finding) {
    return finding.severity == Severity::error && !finding.fixed;
  });
}

}  // namespace hopstage
