// Moves counts from compiled code to the files that it was compiled from.
#pragma once

#include "schema/maps/source_map.hpp"
#include "stages/cover/report/file_coverage.hpp"

namespace hopstage::cover {

// What the map does not lead to a file, such as a compiler's own functions, is left out. If the map
// names no file of this machine, the counts stay on `path`.
CoverageByPath on_original_files(const std::string& path, FileCoverage compiled,
                                 const SourceMap& map);

}  // namespace hopstage::cover
