// The coverage of a file that no process loaded: all that `cover` would count, at zero.
#pragma once

#include "schema/parse/file_kind.hpp"
#include "stages/cover/report/file_coverage.hpp"

namespace hopstage::cover {

// On the files that it was compiled from, if it has a source map. Raises Error.
CoverageByPath unloaded_coverage(const DiskFile& file, std::string_view name);

}  // namespace hopstage::cover
