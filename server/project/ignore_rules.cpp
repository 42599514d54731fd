#include "server/project/ignore_rules.hpp"

#include <fstream>
#include <string>

#include "schema/base/files.hpp"
#include "schema/base/trimming.hpp"

namespace hopstage {

namespace {

bool holds_repository(const std::filesystem::path& folder) {
  std::error_code ignored;
  return std::filesystem::exists(folder / ".git", ignored);
}

std::string_view without_line_end(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  std::size_t end = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == ' ') continue;
    if (line[at] == '\\') ++at;
    end = at + 1;
  }
  return line.substr(0, end);
}

}  // namespace

IgnoreRules IgnoreRules::above(const std::filesystem::path& folder) {
  const std::vector<std::string> names = names_in_path(folder.native());
  const std::filesystem::path current = std::filesystem::current_path();
  IgnoreRules rules;
  bool within_project = false;
  std::filesystem::path outer = "/";
  for (std::size_t depth = 0; depth < names.size(); outer /= names[depth++]) {
    within_project = within_project || outer == current || holds_repository(outer);
    if (!within_project) continue;
    rules.enter(outer, depth);
    if (rules.ignores(PathNames(names).first(depth + 1), true)) rules.rules_.clear();
  }
  return rules;
}

void IgnoreRules::enter(const std::filesystem::path& folder, std::size_t depth) {
  if (holds_repository(folder)) {
    rules_.clear();
    read(folder / ".git/info/exclude", depth);
  }
  read(folder / ".gitignore", depth);
}

bool IgnoreRules::ignores(PathNames path, bool is_folder) const {
  for (auto rule = rules_.rbegin(); rule != rules_.rend(); ++rule) {
    if (rule->glob.matches(path.subspan(rule->depth), is_folder)) return !rule->keeps;
  }
  return false;
}

void IgnoreRules::read(const std::filesystem::path& file, std::size_t depth) {
  if (!is_file(file)) return;
  std::ifstream lines(file, std::ios::binary);
  bool is_first = true;
  for (std::string text; std::getline(lines, text); is_first = false) {
    std::string_view line = without_line_end(text);
    if (is_first) line = without_byte_order_mark(line);
    if (line.empty() || line.starts_with('#')) continue;
    const bool keeps = line.starts_with('!');
    rules_.push_back({Glob(line.substr(keeps ? 1 : 0)), keeps, depth});
  }
}

}  // namespace hopstage
