#include "stages/highlight/site/files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <optional>
#include <set>

#include "schema/base/error.hpp"
#include "schema/base/text.hpp"
#include "schema/parse/file_kind.hpp"

namespace hopstage::highlight {
namespace {

namespace fs = std::filesystem;

Error failure(std::string_view verb, const fs::path& path,
              std::error_code cause = {errno, std::generic_category()}) {
  return {500, fmt::format("cannot-{}", verb),
          fmt::format("cannot {} {}: {}", verb, printable(path.string()), cause.message())};
}

fs::path shared_folder(const fs::path& one, const fs::path& other) {
  const auto end = std::mismatch(one.begin(), one.end(), other.begin(), other.end()).first;
  fs::path shared;
  std::for_each(one.begin(), end, [&](const fs::path& part) { shared /= part; });
  return shared;
}

void add_sources_under(const fs::path& folder, std::set<fs::path>& found) {
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || name == "node_modules") {
      entry.disable_recursion_pending();
    } else if (has_javascript_extension(name)) {
      if (entry->is_regular_file()) found.insert(entry->path());
    }
  }
}

}  // namespace

SourceFiles find_sources(const std::vector<std::string>& inputs, const fs::path& except) {
  std::set<fs::path> found;
  std::optional<fs::path> root;
  for (const std::string& input : inputs) {
    try {
      const fs::path target = fs::canonical(input);
      const bool is_folder = fs::is_directory(target);
      const fs::path folder = is_folder ? target : fs::canonical(fs::absolute(input).parent_path());
      root = shared_folder(root.value_or(folder), folder);
      if (is_folder) {
        add_sources_under(folder, found);
      } else {
        found.insert(folder / fs::path(input).filename());
      }
    } catch (const fs::filesystem_error& error) {
      throw failure("read", error.path1().empty() ? fs::path(input) : error.path1(), error.code());
    }
  }
  std::error_code ignored;
  found.erase(fs::weakly_canonical(fs::absolute(except), ignored));
  if (found.empty()) {
    throw Error(400, "no-sources", "there is no .js, .mjs or .cjs file in what was named")
        .hint("Within a folder, `node_modules` and names that start with a dot are passed over.");
  }
  SourceFiles sources{*root};
  for (const fs::path& path : found) sources.names.push_back(path.lexically_relative(*root));
  return sources;
}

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
