#include "stages/highlight/site/files.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>

#include "schema/base/error.hpp"
#include "schema/base/text.hpp"

namespace hopstage::highlight {
namespace {

namespace fs = std::filesystem;

Error failure(std::string_view verb, const fs::path& path,
              std::error_code cause = {errno, std::generic_category()}) {
  return {500, fmt::format("cannot-{}", verb),
          fmt::format("cannot {} {}: {}", verb, printable(path.string()), cause.message())};
}

}  // namespace

Buffer read_source(const fs::path& path) {
  constexpr std::size_t kStep = std::size_t{64} << 10U;
  std::ifstream file(path, std::ios::binary);
  Buffer text;
  while (file) text.commit(file.read(text.prepare(kStep), kStep).gcount());
  if (!file.eof() || file.bad()) throw failure("read", path);
  return text;
}

void check_replaceable(const fs::path& path) {
  std::error_code ignored;
  if (!fs::exists(fs::symlink_status(path, ignored))) return;
  std::string start(200, '\0');
  if (fs::is_regular_file(path, ignored)) std::ifstream(path).read(start.data(), start.size());
  if (start.starts_with(kAssetMark) ||
      start.find(R"(<meta name="generator" content="hopstage">)") != std::string::npos) {
    return;
  }
  throw Error(
      400, "would-overwrite",
      fmt::format("{} exists, and is not part of an earlier site", printable(path.string())))
      .hint("Nothing was written. Move that file, or choose another folder with -o.");
}

// By way of a second name, so that an interrupted run leaves no file that the next would refuse.
void write_output(const fs::path& path, std::string_view text) {
  std::error_code cause;
  fs::create_directories(path.parent_path(), cause);
  if (cause) throw failure("write", path.parent_path(), cause);
  const fs::path draft = path.parent_path() / ".hopstage-draft";
  std::ofstream file(draft, std::ios::binary);
  file.write(text.data(), text.size());
  file.close();
  if (!file) throw failure("write", path);
  fs::rename(draft, path, cause);
  if (cause) throw failure("write", path, cause);
}

}  // namespace hopstage::highlight
