// Which files belong to a project.

#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "schema/base/error.hpp"
#include "server/project/glob.hpp"

namespace hopstage {

// `--include` and `--exclude`. A glob is a line of .gitignore, with `{a,b}` as well; one that
// matches a folder stands for all that is in it.
class FileFilter {
 public:
  FileFilter() = default;
  // With no `include`, everything is included. Throws `Error`.
  // `usually_out` is left out too, unless the glob that includes it is itself such a name.
  FileFilter(const std::vector<std::string>& include, const std::vector<std::string>& exclude,
             const std::vector<std::string>& usually_out = {});

  // Paths are from the project's folder. Neither looks at the disk.
  bool selects(std::string_view file) const;
  bool excludes_folder(std::string_view folder) const;

 private:
  std::vector<Glob> include_;
  std::vector<Glob> exclude_;
  std::vector<Glob> usually_out_;
  std::vector<Glob> brought_back_;
};

struct WalkOptions {
  // Sees paths from the current folder; for a named folder outside it, from that folder.
  FileFilter filter;
  bool obey_gitignore = true;
  bool lists_others = false;
  std::filesystem::path except;  // a file or folder to pass over, such as the output
};

struct FoundFile {
  std::string path;  // as the user would write it: what they named, then the names below that
  std::string name;  // from `FoundFiles::root`
};

struct FoundFiles {
  std::filesystem::path root;     // canonical: the nearest folder that holds all that was named
  std::vector<FoundFile> files;   // each once, in the byte order of `name`
  std::vector<FoundFile> others;  // if asked for: not JavaScript, or left out by the filter
  std::vector<Error> failures;    // what could not be read
};

// For the hint of an error that says that no file was found.
inline constexpr std::string_view kPassedOver =
    "Within a folder, `node_modules`, names that start with a dot and what .gitignore lists are "
    "passed over.";

// A named file is always taken. A folder gives its .js, .mjs and .cjs files at any depth, less
// `node_modules`, names that start with a dot, and links to folders.
FoundFiles find_files(const std::vector<std::string>& paths, const WalkOptions& options = {});

}  // namespace hopstage
