#include "server/exec/project_files.hpp"

#include <filesystem>

#include "server/project/covered_files.hpp"

namespace hopstage {

namespace {

std::vector<std::string> all_excluded(std::vector<std::string> globs) {
  globs.emplace_back("node_modules");
  return globs;
}

}  // namespace

ProjectFiles::ProjectFiles(const std::vector<std::string>& include,
                           const std::vector<std::string>& exclude, bool skips_tests)
    : root_(std::filesystem::current_path() / ""),
      chosen_(include, all_excluded(exclude),
              skips_tests ? kNotCovered : std::vector<std::string>()),
      tests_(kNotCovered, {}) {}

bool ProjectFiles::holds(std::string_view path) const {
  return path.starts_with(root_) && chosen_.selects(name_of(path));
}

std::vector<std::string> ProjectFiles::list() const {
  std::vector<std::string> paths;
  const FoundFiles found = find_files({"."}, {.filter = chosen_, .obey_gitignore = false});
  paths.reserve(found.files.size());
  for (const FoundFile& file : found.files) paths.push_back(root_ + file.name);
  return paths;
}

}  // namespace hopstage
