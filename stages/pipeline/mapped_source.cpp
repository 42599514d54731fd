#include "stages/pipeline/mapped_source.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "schema/maps/input_map.hpp"
#include "schema/maps/map_urls.hpp"
#include "schema/maps/printed_map.hpp"

namespace hopstage {
namespace {

namespace fs = std::filesystem;

// Node follows links before it looks for a map, so paths are compared as they really are.
fs::path real_path(const fs::path& path) {
  std::error_code failure;
  const fs::path whole = fs::absolute(path, failure);
  const fs::path real = fs::weakly_canonical(whole, failure);
  return failure ? whole : real;
}

// As seen from the output, which is in the working folder if it has no name.
std::string source_url(const Program& program, const Job& job) {
  const fs::path file = program.file();
  if (job.on_disk == nullptr && job.output.empty()) return url_of_path(file);
  const fs::path folder = real_path(fs::path(job.output).parent_path() / ".");
  return url_of_path(real_path(file).lexically_relative(folder));
}

// Many packages name a map that they do not ship, so a bad one costs a message, not the compile.
std::optional<SourceMap> earlier_map(Program& program, const MapComment& comment, const Job& job,
                                     Outcome& outcome) try {
  const bool has_path = job.on_disk != nullptr && program.dialect() == Dialect::source;
  return load_source_map(comment.url, has_path ? &job.on_disk->path : nullptr);
} catch (const Error& error) {
  outcome.messages.push_back(
      {"source-map",
       fmt::format("the source map {} is left out, so the new one leads to this file: {}",
                   quoted_excerpt(comment.url), error.message),
       program.place(program.position(comment.span.begin))});
  return std::nullopt;
}

void append_map_comment(std::string_view url, Buffer& code) {
  const std::size_t last_end = code.view().rfind('\n');
  const bool is_crlf =
      last_end != std::string_view::npos && code.view().substr(0, last_end).ends_with('\r');
  const std::string_view line_end = is_crlf ? "\r\n" : "\n";
  if (last_end + 1 != code.size()) code.append(line_end);
  code.append("//# sourceMappingURL=");
  code.append(url);
  code.append(line_end);
}

}  // namespace

void check_source_map_option(const Job& job) {
  if (job.source_map.empty()) return;
  const auto refusal = [](std::string message) {
    return Error(400, "bad-source-map-option", std::move(message));
  };
  if (job.source_map != "inline" && job.source_map != "file") {
    throw refusal(
        fmt::format("a source map is `inline` or `file`, not {}", quoted_excerpt(job.source_map)));
  }
  if (job.source_map == "file" && job.output.empty()) {
    throw refusal("a source map's file goes beside the output's, and the output has none")
        .hint("Name it with `hopstage run -o FILE`, or ask for `inline`.");
  }
  const OutputForm* form = find_output_form(job.emit);
  if (!job.emit.empty() &&
      (form == nullptr || form->write_mapped == nullptr || form->shows == OutputForm::Shows::map)) {
    throw refusal(fmt::format("a source map goes with JavaScript, not with the output {}",
                              quoted_excerpt(job.emit)));
  }
}

void note_outdated_map(Program& program, Outcome& outcome) {
  if (!program.source() || outcome.body.view() == *program.source()) return;
  const std::optional<MapComment> comment = find_map_comment(program);
  if (!comment) return;
  outcome.messages.push_back(
      {"source-map",
       "this source map does not fit the edited text; --source-map writes one that does",
       program.place(program.position(comment->span.begin))});
}

void write_mapped_source(Program& program, const OutputForm& form, const Job& job,
                         Outcome& outcome) {
  if (!program.source()) {
    throw needs_bridge("a source map needs the source's lines, and none was sent");
  }
  const bool map_alone = form.shows == OutputForm::Shows::map;
  Buffer& code = outcome.body;
  std::vector<Mapping> mappings;
  form.write_mapped(program, code, mappings);
  const std::optional<MapComment> comment = find_map_comment(program);
  if (comment && !map_alone) remove_kept_text(comment->span, code, mappings);

  SourceMap map = map_printed(program, code.view(), mappings, source_url(program, job));
  if (auto earlier = comment ? earlier_map(program, *comment, job, outcome) : std::nullopt) {
    map = compose(std::move(map), std::move(*earlier));
  }
  if (!map_alone) map.file = fs::path(job.output).filename();
  std::string json = source_map_json(map);
  if (job.source_map == "inline") return append_map_comment(json_data_url(json), code);
  json += '\n';
  if (map_alone) {
    code.truncate(0);
    return code.append(json);
  }
  append_map_comment(url_of_path(map.file + std::string(kMapEnding)), code);
  outcome.source_map = std::move(json);
}

}  // namespace hopstage
