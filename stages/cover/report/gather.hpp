// A project's coverage, from the counts of all its processes.
#pragma once

#include <functional>

#include "stages/cover/report/file_coverage.hpp"

namespace hopstage::cover {

struct Listing {
  std::vector<std::filesystem::path> files;
  std::vector<Error> failures;  // what could not be read
};

// Which files count. All paths are real and absolute.
struct Project {
  std::filesystem::path root;
  // Those that count as uncovered if they were never loaded.
  std::function<Listing()> list_files;
  std::function<bool(const std::filesystem::path&)> takes;           // a file that was loaded
  std::function<bool(const std::filesystem::path&)> takes_original;  // one that a map leads to
};

// Raises `no-counts`, `lost-counts` and `bad-counts` (422).
Coverage gather_coverage(const std::filesystem::path& counts_folder, const Project& project);

}  // namespace hopstage::cover
