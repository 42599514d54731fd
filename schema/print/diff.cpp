// dtl finds a shortest edit script, in time and memory that can grow with the square of the
// input. So lines that occur once in each text cut the job into small ones first.

#include "schema/print/diff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <dtl/dtl.hpp>
#include <filesystem>
#include <span>
#include <utility>
#include <vector>

#include "schema/base/symbol_table.hpp"
#include "schema/source/characters.hpp"

namespace hopstage {
namespace {

constexpr size_t kContext = 3;
// dtl gets at most this many lines of each text at a time, which keeps the whole linear.
constexpr size_t kWindow = 400;

// A line, with its line end if it has one; or a word, in a diff of words.
struct Line {
  std::string_view text;
  uint32_t id;  // Equal for equal lines.
  bool changed = false;
};
using Lines = std::span<Line>;
using LineIds = SymbolTable;
using Match = std::pair<size_t, size_t>;

size_t line_length(std::string_view text) { return std::min(text.find('\n'), text.size() - 1) + 1; }

size_t word_length(std::string_view text) {
  const auto in_word = [](unsigned char c) { return c >= 0x80 || parse::kAsciiNamePart[c]; };
  return std::max<size_t>(1, std::ranges::find_if_not(text, in_word) - text.begin());
}

std::vector<Line> split(std::string_view text, size_t (*length)(std::string_view), LineIds& ids) {
  std::vector<Line> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, length(text));
    lines.push_back({line, ids.try_emplace(line, static_cast<uint32_t>(ids.size())).first->second});
    text.remove_prefix(line.size());
  }
  return lines;
}

// The longest run of lines that occur once in each text, and in the same order.
std::vector<Match> find_anchors(Lines before, Lines after, size_t id_count) {
  struct Occurrences {
    size_t before = 0, after = 0, place_after = 0;
  };
  std::vector<Occurrences> seen(id_count);
  for (const Line& line : before) ++seen[line.id].before;
  for (size_t i = 0; i < after.size(); ++i) {
    ++seen[after[i].id].after;
    seen[after[i].id].place_after = i;
  }

  const auto place_after = [&](size_t line) { return seen[before[line].id].place_after; };
  std::vector<size_t> run_ends;  // For each length, the run of it that ends earliest in `after`.
  std::vector<size_t> previous(before.size());
  for (size_t i = 0; i < before.size(); ++i) {
    if (seen[before[i].id].before != 1 || seen[before[i].id].after != 1) continue;
    const auto end = std::ranges::lower_bound(run_ends, place_after(i), {}, place_after);
    if (end != run_ends.begin()) previous[i] = *(end - 1);
    if (end == run_ends.end()) {
      run_ends.push_back(i);
    } else {
      *end = i;
    }
  }

  std::vector<Match> anchors(run_ends.size());
  size_t line = run_ends.empty() ? 0 : run_ends.back();
  for (size_t i = anchors.size(); i-- > 0; line = previous[line]) {
    anchors[i] = {line, place_after(line)};
  }
  return anchors;
}

std::vector<uint32_t> window_ids(Lines lines) {
  std::vector<uint32_t> ids;
  for (const Line& line : lines.first(std::min(lines.size(), kWindow))) ids.push_back(line.id);
  return ids;
}

// Marks the changes at the start of two texts, and returns how many lines of each it settled.
Match mark_window(Lines before, Lines after) {
  dtl::Diff<uint32_t> diff(window_ids(before), window_ids(after));
  diff.compose();
  const bool sees_all = before.size() <= kWindow && after.size() <= kWindow;
  Match done{0, 0};
  for (const auto& step : diff.getSes().getSequence()) {
    // The far half of a window is left for the next, which sees what follows it.
    if (!sees_all && std::max(done.first, done.second) >= kWindow / 2) break;
    const bool changed = step.second.type != dtl::SES_COMMON;
    if (step.second.type != dtl::SES_ADD) before[done.first++].changed = changed;
    if (step.second.type != dtl::SES_DELETE) after[done.second++].changed = changed;
  }
  return done;
}

void mark_changes(Lines before, Lines after) {
  while (!before.empty() && !after.empty()) {
    const Match done = before[0].id == after[0].id ? Match{1, 1} : mark_window(before, after);
    before = before.subspan(done.first);
    after = after.subspan(done.second);
  }
  for (Line& line : before) line.changed = true;
  for (Line& line : after) line.changed = true;
}

// Both texts, cut by `length`, with their changes marked.
std::pair<std::vector<Line>, std::vector<Line>> compare_pieces(std::string_view before,
                                                               std::string_view after,
                                                               size_t (*length)(std::string_view)) {
  constexpr size_t kUsualLine = 32;
  LineIds ids;
  ids.reserve(before.size() / kUsualLine);
  std::vector<Line> old_lines = split(before, length, ids);
  std::vector<Line> new_lines = split(after, length, ids);

  std::vector<Match> anchors = find_anchors(old_lines, new_lines, ids.size());
  anchors.emplace_back(old_lines.size(), new_lines.size());
  Match from{0, 0};
  for (const auto& [old_end, new_end] : anchors) {
    mark_changes(Lines(old_lines).subspan(from.first, old_end - from.first),
                 Lines(new_lines).subspan(from.second, new_end - from.second));
    from = {old_end + 1, new_end + 1};
  }
  return {std::move(old_lines), std::move(new_lines)};
}

// The hunk that opens with the change at `at`, which moves to its end.
Hunk take_hunk(Lines before, Lines after, Match& at) {
  size_t& old_line = at.first;
  size_t& new_line = at.second;
  const size_t lead = std::min({kContext, old_line, new_line});
  Hunk hunk{old_line -= lead, new_line -= lead};
  const auto take_same = [&](size_t count) {
    for (; count > 0; --count, ++old_line, ++new_line) {
      hunk.lines.push_back({' ', new_line + 1, after[new_line].text});
    }
  };
  take_same(lead);
  for (bool more = true; more;) {
    for (; old_line < before.size() && before[old_line].changed; ++old_line) {
      hunk.lines.push_back({'-', old_line + 1, before[old_line].text});
    }
    for (; new_line < after.size() && after[new_line].changed; ++new_line) {
      hunk.lines.push_back({'+', new_line + 1, after[new_line].text});
    }
    size_t same = 0;
    while (same <= 2 * kContext && old_line + same < before.size() &&
           new_line + same < after.size() && !before[old_line + same].changed &&
           !after[new_line + same].changed) {
      ++same;
    }
    more =
        same <= 2 * kContext && (old_line + same < before.size() || new_line + same < after.size());
    take_same(more ? same : std::min(same, kContext));
  }
  return hunk;
}

// `other_sign` is that of the lines which are not in this text.
std::string hunk_range(const Hunk& hunk, size_t start, char other_sign) {
  const size_t count =
      hunk.lines.size() - std::ranges::count(hunk.lines, other_sign, &DiffLine::sign);
  if (count == 1) return std::to_string(start + 1);
  return std::to_string(count == 0 ? start : start + 1) + "," + std::to_string(count);
}

void write_hunk(const Hunk& hunk, std::string& out) {
  out += "@@ -" + hunk_range(hunk, hunk.lines_before, '+') + " +" +
         hunk_range(hunk, hunk.lines_after, '-') + " @@\n";
  for (const DiffLine& line : hunk.lines) {
    out += line.sign;
    out += line.text;
    if (!line.text.ends_with('\n')) out += "\n\\ No newline at end of file\n";
  }
}

// A label may hold a file's name, which must not start a line of its own.
std::string label_line(std::string_view mark, std::string_view label) {
  std::string line = std::string(mark).append(label);
  std::ranges::replace_if(
      line, [](unsigned char c) { return c < ' ' && c != '\t'; }, '?');
  return line + '\n';
}

// As git writes a name: in C's quotes if it has a character that would end it or be lost.
std::string path_label(const std::string& path) {
  const auto is_odd = [](unsigned char c) { return c < ' ' || c == '"' || c == '\\' || c == 0x7F; };
  if (std::ranges::none_of(path, is_odd) && !path.ends_with(' ')) {
    return path.find(' ') == std::string::npos ? path : path + '\t';
  }
  std::string label = "\"";
  for (const unsigned char c : path) {
    is_odd(c) ? label.append(fmt::format("\\{:03o}", c)) : label.append(1, c);
  }
  return label + '"';
}

}  // namespace

std::string file_patch(std::string_view before, std::string_view after, std::string_view file) {
  // Neither tool takes `..` in a name.
  std::filesystem::path path;
  for (const auto& part : std::filesystem::path(file).lexically_normal().relative_path()) {
    if (part != "..") path /= part;
  }
  return unified_diff(before, after, path_label("a/" + path.string()),
                      path_label("b/" + path.string()));
}

std::string unified_diff(std::string_view before, std::string_view after,
                         std::string_view before_label, std::string_view after_label) {
  if (before == after) return {};
  std::string out = label_line("--- ", before_label) + label_line("+++ ", after_label);
  for (const Hunk& hunk : diff_hunks(before, after)) write_hunk(hunk, out);
  return out;
}

std::vector<Hunk> diff_hunks(std::string_view before, std::string_view after) {
  auto [old_lines, new_lines] = compare_pieces(before, after, line_length);
  std::vector<Hunk> hunks;
  for (Match at{0, 0}; at.first < old_lines.size() || at.second < new_lines.size();) {
    if ((at.first < old_lines.size() && old_lines[at.first].changed) ||
        (at.second < new_lines.size() && new_lines[at.second].changed)) {
      hunks.push_back(take_hunk(old_lines, new_lines, at));
    } else {
      at = {at.first + 1, at.second + 1};
    }
  }
  return hunks;
}

ChangedWords diff_words(std::string_view before, std::string_view after) {
  const auto changed = [](const std::vector<Line>& words) {
    std::vector<std::string_view> texts;
    for (const Line& word : words) {
      if (word.changed) texts.push_back(word.text);
    }
    return texts;
  };
  const auto [old_words, new_words] = compare_pieces(before, after, word_length);
  return {changed(old_words), changed(new_words)};
}

}  // namespace hopstage
