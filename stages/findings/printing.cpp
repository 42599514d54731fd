#include "stages/findings/printing.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <uniwidth.h>

#include <algorithm>
#include <cstdlib>

#include "schema/base/plural.hpp"
#include "schema/base/text.hpp"

namespace hopstage {
namespace {

std::size_t width_on_screen(std::string_view text) {
  return u8_width(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(), "UTF-8");
}

std::string_view style_of(Severity severity) {
  if (severity == Severity::error) return "1;31";
  return severity == Severity::warning ? "1;33" : "1;36";
}

std::string kind_of(const PlacedFinding& finding) {
  return fmt::format("{}[{}]", name_of(finding.severity), printable(finding.code));
}

std::string fix_in_words(const PlacedFinding& finding) {
  if (!finding.fix_description.empty()) return printable(finding.fix_description);
  const PlacedFinding::Edit& edit = finding.edits.front();
  if (finding.edits.size() > 1 || !finding.range ||
      edit.range.begin.offset != finding.range->begin.offset ||
      edit.range.end.offset != finding.range->end.offset) {
    return "see --emit findings";
  }
  return edit.text.empty() ? "remove it" : "write " + quoted_excerpt(edit.text);
}

}  // namespace

bool shows_colour(int descriptor) {
  const char* const refused = std::getenv("NO_COLOR");
  const char* const terminal = std::getenv("TERM");
  return (refused == nullptr || *refused == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb") && isatty(descriptor) != 0;
}

std::string finding_title(const PlacedFinding& finding) {
  return fmt::format("{}: {}", kind_of(finding), printable(finding.message));
}

std::optional<Place> finding_place(const PlacedFinding& finding) {
  if (!finding.range) return std::nullopt;
  const PlacedFinding::Point& begin = finding.range->begin;
  return Place{finding.file, begin.offset, begin.line, begin.column};
}

std::string match_line(const PlacedFinding& finding) {
  const std::optional<Place> place = finding_place(finding);
  std::string text = finding.message;
  std::ranges::replace(text, '\t', ' ');
  return fmt::format("{}: {}\n", place ? place->label() : printable(finding.file), printable(text));
}

std::string findings_text(std::span<const PlacedFinding> findings, bool colour) {
  const auto paint = [&](std::string_view style, std::string words) {
    return colour ? fmt::format("\x1b[{}m{}\x1b[0m", style, words) : std::move(words);
  };
  std::string text;
  for (const PlacedFinding& finding : findings) {
    const std::optional<Place> place = finding_place(finding);
    const std::string_view style = style_of(finding.severity);
    text +=
        fmt::format("{}: {}: {}\n", paint("1", place ? place->label() : printable(finding.file)),
                    paint(style, kind_of(finding)), printable(finding.message));
    const std::string number = fmt::format("{:5}", place ? place->line : 0);
    const std::string margin(number.size(), ' ');
    if (place && place->line != 0) {
      const auto& [before, marked, after] = finding.excerpt;
      const std::size_t width = std::max<std::size_t>(width_on_screen(marked), 1);
      text += fmt::format("{} | {}{}{}\n{} | {}{}\n", number, before, marked, after, margin,
                          std::string(width_on_screen(before), ' '),
                          paint(style, "^" + std::string(width - 1, '~')));
    }
    if (finding.fixed) text += fmt::format("{} = {}\n", margin, paint("1;32", "fixed"));
    if (!finding.not_fixed.empty()) {
      text += fmt::format("{} = {}: {}\n", margin, paint("1", "not fixed"),
                          printable(finding.not_fixed));
    }
    if (!finding.edits.empty() && !finding.fixed) {
      text += fmt::format("{} = {}: {}\n", margin, paint("1;32", "fix"), fix_in_words(finding));
    }
  }
  return text;
}

std::string findings_summary(std::span<const PlacedFinding> findings) {
  std::string text;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    const auto count = std::ranges::count(findings, severity, &PlacedFinding::severity);
    if (count == 0) continue;
    text += (text.empty() ? "" : ", ") + counted(count, name_of(severity));
  }
  const auto fixed = std::ranges::count(findings, true, &PlacedFinding::fixed);
  return fixed == 0 ? text : fmt::format("{} ({} fixed)", text, fixed);
}

}  // namespace hopstage
