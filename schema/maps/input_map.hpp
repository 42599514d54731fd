// The source map that a program came with, from whatever compiled it before.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "schema/maps/source_map.hpp"
#include "schema/source/record.hpp"

namespace hopstage {

struct MapComment {
  Span span;
  std::string_view url;
};

// The last `//# sourceMappingURL=` after the last token: one further up belongs to a bundle's part.
std::optional<MapComment> find_map_comment(Program& program);

// The map at `url`, whose sources are made relative to the code that names it. `code` is where that
// is on disk; if it is null, no file is read. Raises `bad-source-map` (422).
SourceMap load_source_map(std::string_view url, const std::filesystem::path* code);

}  // namespace hopstage
