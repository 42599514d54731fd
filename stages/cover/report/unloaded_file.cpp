#include "stages/cover/report/unloaded_file.hpp"

#include <fmt/core.h>

#include "schema/base/files.hpp"
#include "schema/maps/input_map.hpp"
#include "schema/wire/intern.hpp"
#include "stages/cover/counting.hpp"
#include "stages/cover/report/original_files.hpp"
#include "stages/highlight/site/seal.hpp"

namespace hopstage::cover {
namespace {

CoverageTable table_of(Program& program) {
  Options options;
  for (const Option& option : with_runtime_options({})) options[option.name] = option.default_value;
  Remarks unused;
  const Runtime runtime(program, Context("cover", std::move(options), unused), "cover");
  Counters counters(program, runtime);
  return insert_counters(program, runtime, counters);
}

FileCoverage at_zero(const CoverageTable& table, const LineIndex& lines) {
  const auto position = [&](std::uint32_t offset) {
    const LineIndex::Point point = lines.point(offset);
    return Position{point.line + 1, point.column};
  };
  const auto range = [&](Span span) { return Range{position(span.begin), position(span.end)}; };
  FileCoverage file;
  for (const Site& site : table.statements) file.statements.push_back({range(site.span)});
  for (const FunctionSite& site : table.functions) {
    file.functions.push_back({site.name.empty()
                                  ? fmt::format("(anonymous_{})", file.functions.size())
                                  : std::string(site.name),
                              range(site.declaration), range(site.body.span)});
  }
  for (const Branching& branching : table.branchings) {
    file.branchings.push_back({std::string(branching.type), range(branching.span)});
    for (const Site& site : table.branches_of(branching)) {
      file.branchings.back().branches.push_back({range(site.span)});
    }
  }
  return file;
}

// As in the stage, a map that cannot be read leaves the coverage on the file itself.
SourceMap map_of(Program& program, const std::filesystem::path& path) try {
  const std::optional<MapComment> comment = find_map_comment(program);
  return comment ? load_source_map(comment->url, &path) : SourceMap();
} catch (const Error&) {
  return {};
}

}  // namespace

CoverageByPath unloaded_coverage(const DiskFile& file, std::string_view name) {
  Buffer source = read_file(file.path);
  // A script of an earlier HTML report.
  if (highlight::is_sealed(file.path, source.view())) return {};
  Program program;
  intern(program, source, BodyType::javascript, name, {FileKind::unknown, &file});
  const SourceMap map = map_of(program, file.path);
  return on_original_files(file.path, at_zero(table_of(program), program.lines()), map);
}

}  // namespace hopstage::cover
