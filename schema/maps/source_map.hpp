// A source map, as ECMA-426 defines it: its parts, its JSON, and the look-up of a position.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/base/line_index.hpp"

namespace hopstage {

struct SourceMap {
  static constexpr std::uint32_t kNone = -1;

  struct Source {
    std::optional<std::string> url;  // with `sourceRoot` before it; may be relative to the map
    std::optional<std::string> content;
    bool ignored = false;
  };
  struct Segment {
    LineIndex::Point generated;
    std::uint32_t source = kNone;  // kNone for code that came from nowhere
    LineIndex::Point original{0, 0};
    std::uint32_t name = kNone;
  };

  // The last segment of the point's line that starts at it or before. Null if there is none, or if
  // that one has no source.
  const Segment* find(LineIndex::Point generated) const;

  std::string file;  // of the generated code; may be empty
  std::vector<Source> sources;
  std::vector<std::string> names;
  std::vector<Segment> segments;  // in the order of the generated code
};

// Takes an index map too. Raises `bad-source-map` (422).
SourceMap read_source_map(std::string_view json);
std::string source_map_json(const SourceMap& map);

}  // namespace hopstage
