// The files that a site, or a document's excerpts, are made from.
#pragma once

#include <filesystem>
#include <optional>
#include <set>

#include "schema/links/annotated.hpp"
#include "schema/literate/document.hpp"

namespace hopstage::highlight {

struct SourceFiles {
  std::filesystem::path root;      // the nearest folder that holds every input
  std::vector<std::string> names;  // from the root, sorted
  // Documents that were only met in a folder. Their blocks need not form a program.
  std::set<std::string> unasked;
};

// Raises `cannot-read`, or what the parser does.
links::Annotated annotate_file(const DiskFile& file, std::string_view name, FileKind asked);
// The JavaScript files that the roots import by relative names, and so on.
std::vector<std::string> files_imported_from(const std::vector<std::filesystem::path>& roots,
                                             FileKind asked);

}  // namespace hopstage::highlight
