#include "schema/maps/input_map.hpp"

#include <fstream>

#include "schema/maps/map_urls.hpp"
#include "schema/parse/recorded.hpp"

namespace hopstage {
namespace {

std::optional<std::string_view> url_in_comment(std::string_view comment) {
  constexpr std::string_view kKey = "sourceMappingURL=";
  if (comment.starts_with("/*")) comment.remove_suffix(2);
  if (!comment.starts_with('/') || comment.find_first_of("#@") != 2) return std::nullopt;
  comment.remove_prefix(std::min(comment.find_first_not_of(" \t", 3), comment.size()));
  if (!comment.starts_with(kKey)) return std::nullopt;
  comment.remove_prefix(kKey.size());
  return comment.substr(0, comment.find_last_not_of(" \t\r\n") + 1);
}

std::string read_map_file(std::string_view url, const std::filesystem::path* code) {
  constexpr std::uintmax_t kLargestFile = 1 << 30;
  const auto refuse = [](std::string cause) {
    throw Error(422, "bad-source-map", std::move(cause));
  };
  const std::optional<std::filesystem::path> named = path_of_url(url);
  if (!named) refuse("it is not a file of this machine");
  if (code == nullptr) refuse("only an inline map can be read for source that has no path");
  // A link's target is the file that the map was written for.
  std::error_code failure;
  const auto path = std::filesystem::canonical(*code, failure).parent_path() / named.value_or("");
  // This fails for a device or a pipe too.
  const std::uintmax_t size = std::filesystem::file_size(path, failure);
  if (failure) refuse(failure.message());
  if (size > kLargestFile) refuse("it is larger than 1 GiB");
  std::string text(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(text.data(), text.size())) {
    refuse("it cannot be read");
  }
  return text;
}

}  // namespace

std::optional<MapComment> find_map_comment(Program& program) {
  const SourceRecord& record = source_record(program);
  const std::string_view source = program.source().value_or("");
  const std::size_t tokens = record.token_from(source.size());
  const std::size_t first = tokens == 0 ? 0 : record.comment_from(record.tokens[tokens - 1].end);
  for (std::size_t index = record.comments.size(); index > first; --index) {
    const Token& comment = record.comments[index - 1];
    const auto url = url_in_comment(source.substr(comment.begin, comment.end - comment.begin));
    if (url) return MapComment{{comment.begin, comment.end}, *url};
  }
  return std::nullopt;
}

SourceMap load_source_map(std::string_view url, const std::filesystem::path* code) {
  const std::optional<std::string> inlined = content_of_data_url(url);
  if (inlined) return read_source_map(*inlined);
  SourceMap map = read_source_map(read_map_file(url, code));
  for (SourceMap::Source& source : map.sources) {
    if (source.url) source.url = resolve_url(url, *source.url);
  }
  return map;
}

}  // namespace hopstage
