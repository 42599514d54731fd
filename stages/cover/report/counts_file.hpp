// Reads what one covered process wrote.
#pragma once

#include "stages/cover/report/file_coverage.hpp"

namespace hopstage::cover {

struct SavedModule {
  std::string path;
  std::string source_map;  // its JSON; empty if there is none
  FileCoverage coverage;
};

// Raises `bad-counts` (422).
std::vector<SavedModule> read_counts_file(const std::filesystem::path& file);

}  // namespace hopstage::cover
