#include "server/project/covered_files.hpp"

#include <algorithm>

#include "server/project/file_walk.hpp"

namespace hopstage {

cover::Project covered_project(const std::filesystem::path& root,
                               const std::vector<std::string>& include,
                               std::vector<std::string> exclude) {
  namespace fs = std::filesystem;
  exclude.emplace_back("node_modules");
  const FileFilter filter(include, exclude, kNotCovered);
  const fs::path real_root = fs::canonical(root);
  const std::string prefix = real_root / "";

  const auto list_files = [real_root, filter] {
    const FoundFiles found = find_files({real_root}, {.filter = filter, .obey_gitignore = false});
    cover::Listing listing{{}, found.failures};
    for (const FoundFile& file : found.files) listing.files.push_back(found.root / file.name);
    return listing;
  };
  const auto takes = [prefix, filter](const fs::path& path) {
    return path.native().starts_with(prefix) && filter.selects(path.native().substr(prefix.size()));
  };
  // `--include` names the code that runs, which is not where its sources are.
  const auto takes_original =
      [prefix, filter, not_excluded = FileFilter({}, exclude, kNotCovered)](const fs::path& path) {
        if (!path.native().starts_with(prefix))
          return std::count(path.begin(), path.end(), "node_modules") == 0;
        const std::string name = path.native().substr(prefix.size());
        return not_excluded.selects(name) || filter.selects(name);
      };
  return {real_root, list_files, takes, takes_original};
}

}  // namespace hopstage
