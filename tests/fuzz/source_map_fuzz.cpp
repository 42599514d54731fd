// Any bytes are refused as a source map, or give one whose segments stay within its lists.
// Seeds: tests/fuzz/source_map

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "schema/base/error.hpp"
#include "schema/maps/map_urls.hpp"
#include "schema/maps/source_map.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): an escaping exception is a finding.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  using namespace hopstage;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (content_of_data_url(json_data_url(text)) != text) std::abort();

  const SourceMap map = read_source_map(content_of_data_url(text).value_or(std::string(text)));
  for (const SourceMap::Segment& segment : map.segments) {
    const SourceMap::Segment* found = map.find(segment.generated);
    if (found == nullptr) continue;
    if (found->generated.column != segment.generated.column) std::abort();
    if (found->source >= map.sources.size()) std::abort();
    if (found->name != SourceMap::kNone && found->name >= map.names.size()) std::abort();
  }
  for (const SourceMap::Source& source : map.sources)
    resolve_url("a/b.js", source.url.value_or(""));
  return 0;
} catch (const hopstage::Error& error) {
  if (error.code != "bad-source-map") std::abort();
  return 0;
}
