#include "stages/cover/report/original_files.hpp"

#include <algorithm>
#include <optional>

#include "schema/maps/map_urls.hpp"

namespace hopstage::cover {
namespace {

// Chooses the places that nyc does, so that the two reports agree.
class RangeMapper {
 public:
  struct Mapped {
    std::uint32_t source;
    Range range;
  };

  explicit RangeMapper(const SourceMap& map) : map_(map) {
    for (const SourceMap::Segment& segment : map.segments) {
      if (segment.source != SourceMap::kNone) originals_.push_back(original_of(segment));
    }
    std::ranges::sort(originals_);
  }

  std::optional<Mapped> operator()(const Range& range) const {
    const std::optional<Original> first = nearest(range.start);
    const std::optional<Original> last =
        nearest({range.end.line, std::max(range.end.column, 1U) - 1});
    if (!first || !last || first->first != last->first) return std::nullopt;
    // A segment says only where a token starts. It ends at the next one of its line.
    const auto next = std::ranges::upper_bound(originals_, *last);
    const bool is_on_line = next != originals_.end() && next->first == last->first &&
                            next->second.line == last->second.line;
    const Position end =
        is_on_line ? next->second : Position{last->second.line, Position::kLineEnd};
    return Mapped{first->first, {first->second, end}};
  }

 private:
  using Original = std::pair<std::uint32_t, Position>;

  static Original original_of(const SourceMap::Segment& segment) {
    return {segment.source, {segment.original.line + 1, segment.original.column}};
  }
  static Position generated_of(const SourceMap::Segment& segment) {
    return {segment.generated.line + 1, segment.generated.column};
  }

  // The segment that holds the position, or else the next one of its line.
  std::optional<Original> nearest(Position position) const {
    if (const SourceMap::Segment* holder = map_.find({position.line - 1, position.column})) {
      return original_of(*holder);
    }
    const auto next = std::ranges::lower_bound(map_.segments, position, {}, generated_of);
    if (next == map_.segments.end() || next->source == SourceMap::kNone ||
        generated_of(*next).line != position.line) {
      return std::nullopt;
    }
    return original_of(*next);
  }

  const SourceMap& map_;
  std::vector<Original> originals_;
};

void map_branching(const CountedBranching& branching, const RangeMapper& mapped,
                   std::vector<FileCoverage>& by_source) {
  CountedBranching moved{branching.type};
  std::uint32_t source = SourceMap::kNone;
  for (const CountedRange& branch : branching.branches) {
    const auto place = mapped(branch.range);
    if (!place) continue;
    if (!moved.branches.empty() && place->source != source) return;
    source = place->source;
    moved.branches.push_back({place->range, branch.count});
  }
  if (moved.branches.empty()) return;
  const auto whole = mapped(branching.range);
  moved.range = whole && whole->source == source ? whole->range : moved.branches.front().range;
  by_source[source].branchings.push_back(std::move(moved));
}

}  // namespace

CoverageByPath on_original_files(const std::string& path, FileCoverage compiled,
                                 const SourceMap& map) {
  const RangeMapper mapped(map);
  std::vector<FileCoverage> by_source(map.sources.size());
  for (const CountedRange& statement : compiled.statements) {
    if (const auto place = mapped(statement.range)) {
      by_source[place->source].statements.push_back({place->range, statement.count});
    }
  }
  for (const CountedFunction& function : compiled.functions) {
    const auto name = mapped(function.declaration);
    const auto body = mapped(function.body);
    if (!name || !body || name->source != body->source) continue;
    by_source[name->source].functions.push_back(
        {function.name, name->range, body->range, function.count});
  }
  for (const CountedBranching& branching : compiled.branchings) {
    map_branching(branching, mapped, by_source);
  }

  CoverageByPath files;
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  for (std::size_t index = 0; index < by_source.size(); ++index) {
    const std::optional<std::string>& url = map.sources[index].url;
    if (const auto named = url ? path_of_url(*url) : std::nullopt) {
      files[(folder / *named).lexically_normal()].add(std::move(by_source[index]));
    }
  }
  if (files.empty()) files[path] = std::move(compiled);
  return files;
}

}  // namespace hopstage::cover
