#include "stages/findings/ignoring.hpp"

#include <algorithm>

#include "schema/base/line_index.hpp"
#include "schema/parse/parser.hpp"

namespace hopstage {
namespace {

constexpr std::string_view kIgnoreWord = "hopstage-ignore";

std::string_view take_word(std::string_view& text) {
  constexpr std::string_view kGaps = " \t\r\n,*";
  text.remove_prefix(std::min(text.find_first_not_of(kGaps), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(kGaps));
  text.remove_prefix(word.size());
  return word;
}

IgnoredCodes ignored_in(Program& program, const SourceRecord& record) {
  IgnoredCodes ignored;
  for (const Token& comment : record.comments) {
    std::string_view text =
        program.source().value_or("").substr(comment.begin, comment.end - comment.begin);
    if (text.starts_with("/*")) text.remove_suffix(2);
    text.remove_prefix(2);
    if (take_word(text) != kIgnoreWord) continue;
    const std::size_t next_line = program.lines().point(comment.end).line + 2;
    for (std::string_view code; !(code = take_word(text)).empty() && code != "--";) {
      ignored.emplace(next_line, code);
    }
  }
  return ignored;
}

}  // namespace

IgnoredCodes ignored_codes(Program& program) {
  if (program.source().value_or("").find(kIgnoreWord) == std::string_view::npos) return {};
  const SourceRecord* const record = program.record();
  if (record != nullptr && record->exact) return ignored_in(program, *record);
  // hopc's own graph has no record of the comments.
  Program parsed(program.limits(), program.deadline());
  parsed.set_file(program.file());
  parsed.set_kind(program.kind());
  parsed.set_source(program.source().value_or(""));
  try {
    parse_javascript(parsed);
  } catch (const Error& error) {
    if (error.status != 422 && error.status != 413) throw;
    return {};
  }
  return ignored_in(program, *parsed.record());
}

void remove_ignored(Program& program, std::vector<PlacedFinding>& findings) {
  if (findings.empty()) return;
  const IgnoredCodes ignored = ignored_codes(program);
  std::erase_if(findings, [&](const PlacedFinding& finding) {
    return finding.range && ignored.contains({finding.range->begin.line, finding.code});
  });
}

}  // namespace hopstage
