// Fills the blocks of a document that are marked `excerpt=FILE#DEFINITION`.
#pragma once

#include <filesystem>

#include "schema/literate/document.hpp"

namespace hopstage::highlight {

struct FilledDocument {
  std::string text;
  std::size_t excerpts = 0;
  std::vector<std::string> stale;  // `file:line: excerpt`, for each block that changed
};

// Raises Error, at the block whose excerpt cannot be had.
FilledDocument fill_excerpts(const literate::Document& document, const std::filesystem::path& path);

}  // namespace hopstage::highlight
