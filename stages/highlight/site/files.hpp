// The files that a site reads and writes.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "schema/base/buffer.hpp"

namespace hopstage::highlight {

// What opens a site's style sheet and script.
inline constexpr std::string_view kAssetMark = "/* Written by hopstage site. */\n";

struct SourceFiles {
  std::filesystem::path root;      // the nearest folder that holds every input
  std::vector<std::string> names;  // from the root, sorted
};

Buffer read_source(const std::filesystem::path& path);

// Raises if something is there that an earlier site did not write.
void check_replaceable(const std::filesystem::path& path);
void write_output(const std::filesystem::path& path, std::string_view text);

}  // namespace hopstage::highlight
