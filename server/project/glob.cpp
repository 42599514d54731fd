#include "server/project/glob.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <optional>

#include "schema/base/error.hpp"

namespace hopstage {

namespace {

bool is_any_depth(std::string_view part) {
  return part.size() > 1 && part.find_first_not_of('*') == std::string_view::npos;
}

// The offsets of the first `{`, `,`... `}` to close. Empty if the pattern has no choice.
std::vector<std::size_t> first_choice(std::string_view pattern) {
  std::vector<std::vector<std::size_t>> open;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char letter = pattern[at];
    if (letter == '\\') ++at;
    if (letter == '{') open.emplace_back();
    if (open.empty()) continue;
    if (letter == '{' || letter == ',' || letter == '}') open.back().push_back(at);
    if (letter != '}') continue;
    if (open.back().size() > 2) return open.back();
    open.pop_back();
  }
  return {};
}

}  // namespace

std::vector<std::string> names_in_path(std::string_view path) {
  std::vector<std::string> names;
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find('/'));
    if (!name.empty() && name != ".") names.emplace_back(name);
    path.remove_prefix(std::min(path.size(), name.size() + 1));
  }
  return names;
}

Glob::Glob(std::string_view pattern)
    : parts_(names_in_path(pattern)), folders_only_(pattern.ends_with('/')) {
  if (folders_only_) pattern.remove_suffix(1);
  if (parts_.empty()) return;
  if (pattern.find('/') == std::string_view::npos) parts_.insert(parts_.begin(), "**");
  // `a/**` is what lies in `a`, and not `a` itself.
  if (is_any_depth(parts_.back())) parts_.emplace_back("*");
}

// Only the latest `**` ever needs to take more names, so there is one place to go back to.
bool Glob::matches(PathNames path, bool is_folder) const {
  if (folders_only_ && !is_folder) return false;
  std::optional<std::size_t> retry_part;
  std::size_t retry_name = 0;
  std::size_t part = 0;
  for (std::size_t name = 0; name < path.size();) {
    if (part < parts_.size() && is_any_depth(parts_[part])) {
      retry_part = ++part;
      retry_name = name;
    } else if (part < parts_.size() && fnmatch(parts_[part].c_str(), path[name].c_str(), 0) == 0) {
      ++part;
      ++name;
    } else if (retry_part) {
      part = *retry_part;
      name = ++retry_name;
    } else {
      return false;
    }
  }
  return part == parts_.size();
}

std::vector<Glob> globs_with_braces(const std::string& pattern) {
  constexpr std::size_t kMostChoices = 10'000;
  std::vector<Glob> globs;
  std::vector<std::string> waiting{pattern};
  while (!waiting.empty()) {
    const std::string text = std::move(waiting.back());
    waiting.pop_back();
    const std::vector<std::size_t> marks = first_choice(text);
    if (marks.empty()) globs.emplace_back(text);
    for (std::size_t index = 1; index < marks.size(); ++index) {
      const std::size_t start = marks[index - 1] + 1;
      waiting.push_back(text.substr(0, marks.front()) + text.substr(start, marks[index] - start) +
                        text.substr(marks.back() + 1));
    }
    if (globs.size() + waiting.size() > kMostChoices) {
      throw Error(400, "bad-glob",
                  fmt::format("{} has over {} choices", quoted_excerpt(pattern), kMostChoices));
    }
  }
  return globs;
}

}  // namespace hopstage
