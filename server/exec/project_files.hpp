// Which files under the current folder `hopstage exec` sends through the pipeline.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "server/project/file_walk.hpp"

namespace hopstage {

class ProjectFiles {
 public:
  ProjectFiles(const std::vector<std::string>& include, const std::vector<std::string>& exclude,
               bool skips_tests);

  const std::string& root() const { return root_; }  // ends in a slash

  // Paths are absolute.
  std::string_view name_of(std::string_view path) const { return path.substr(root_.size()); }
  bool holds(std::string_view path) const;
  bool is_test(std::string_view path) const { return tests_.selects(name_of(path)); }
  std::vector<std::string> list() const;

 private:
  std::string root_;
  FileFilter chosen_;
  FileFilter tests_;
};

}  // namespace hopstage
