#include "schema/views/changes_json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "schema/base/memory_account.hpp"
#include "schema/print/diff.hpp"

namespace hopstage {
namespace {

using ChangesJson = nlohmann::ordered_json;
using DiffLines = std::span<const DiffLine>;

// Beyond this, words that happen to recur say little, and cost much to find.
constexpr std::size_t kMostCutIntoWords = 20'000;

std::string_view text_of_lines(DiffLines lines) {
  if (lines.empty()) return {};
  return {lines.front().text.begin(), lines.back().text.end()};
}

// Unchanged and changed text in turn. Takes the line's own words off the front of `words`.
ChangesJson parts_of(std::string_view line, std::span<const std::string_view>& words) {
  const char* const next_line = line.end();
  if (line.ends_with('\n')) line.remove_suffix(line.ends_with("\r\n") ? 2 : 1);
  std::vector<const char*> cuts{line.begin()};
  for (; !words.empty() && words.front().begin() < next_line; words = words.subspan(1)) {
    const std::string_view word = words.front();
    if (word.begin() >= line.end()) continue;
    const std::string_view gap(cuts.back(), word.begin());
    if (cuts.size() > 1 && gap.find_first_not_of(' ') == std::string_view::npos) {
      cuts.back() = word.end();
    } else {
      cuts.insert(cuts.end(), {word.begin(), word.end()});
    }
  }
  cuts.push_back(line.end());
  ChangesJson parts;
  for (std::size_t at = 1; at < cuts.size(); ++at)
    parts.emplace_back(std::string(cuts[at - 1], cuts[at]));
  return parts;
}

DiffLines take_signed(char sign, DiffLines& lines) {
  const auto end =
      std::ranges::find_if(lines, [&](const DiffLine& line) { return line.sign != sign; });
  const DiffLines taken(lines.begin(), end);
  lines = lines.subspan(taken.size());
  return taken;
}

ChangesJson hunk_json(DiffLines rest) {
  ChangesJson hunk;
  const auto add = [&](DiffLines lines, std::span<const std::string_view> words) {
    for (const DiffLine& line : lines) {
      MemoryAccount::check();
      hunk.push_back({{"sign", std::string(1, line.sign)},
                      {"line", line.number},
                      {"parts", parts_of(line.text, words)}});
    }
  };
  while (!rest.empty()) {
    add(take_signed(' ', rest), {});
    const DiffLines removed = take_signed('-', rest);
    const DiffLines added = take_signed('+', rest);
    const std::string_view before = text_of_lines(removed);
    const std::string_view after = text_of_lines(added);
    const bool is_cut =
        !before.empty() && !after.empty() && before.size() + after.size() <= kMostCutIntoWords;
    const ChangedWords words = is_cut ? diff_words(before, after) : ChangedWords();
    add(removed, words.removed);
    add(added, words.added);
  }
  return hunk;
}

}  // namespace

std::string changes_json(std::string_view stage, std::string_view before, std::string_view after) {
  if (before == after) return {};
  ChangesJson changes{{"stage", stage}};
  for (const Hunk& hunk : diff_hunks(before, after))
    changes["hunks"].push_back(hunk_json(hunk.lines));
  return changes.dump(-1, ' ', false, ChangesJson::error_handler_t::replace) + "\n";
}

}  // namespace hopstage
