// What the .gitignore files in a folder and above it leave out.

#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "server/project/glob.hpp"

namespace hopstage {

// Paths are given as their names from the file system's root.
class IgnoreRules {
 public:
  // The rules that reach `folder`, which is canonical, from above: from the top of its repository,
  // or else from the current folder. None if they leave it out, since it was asked for by name.
  static IgnoreRules above(const std::filesystem::path& folder);

  // Adds the rules of a folder whose path has `depth` names.
  void enter(const std::filesystem::path& folder, std::size_t depth);
  bool ignores(PathNames path, bool is_folder) const;

 private:
  struct Rule {
    Glob glob;
    bool keeps;
    std::size_t depth;
  };

  void read(const std::filesystem::path& file, std::size_t depth);

  std::vector<Rule> rules_;  // the last that matches decides
};

}  // namespace hopstage
