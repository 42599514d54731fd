// Patterns for paths, in the syntax of .gitignore.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hopstage {

using PathNames = std::span<const std::string>;

// `a/b` gives `a` and `b`. Empty names and `.` are dropped.
std::vector<std::string> names_in_path(std::string_view path);

// With no slash before its end, a pattern matches a name at any depth. With one at its end, it
// matches only folders.
class Glob {
 public:
  explicit Glob(std::string_view pattern);

  bool matches(PathNames path, bool is_folder) const;

 private:
  std::vector<std::string> parts_;
  bool folders_only_;
};

// One glob for each choice in `{a,b}`. Throws `Error` if there are too many.
std::vector<Glob> globs_with_braces(const std::string& pattern);

}  // namespace hopstage
