#include "stages/highlight/site/seal.hpp"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "schema/base/files.hpp"
#include "schema/base/text.hpp"

namespace hopstage::highlight {
namespace {

std::string seal_of(const std::filesystem::path& name, std::string_view text) {
  const bool is_asset = name.extension() == ".js" || name.extension() == ".css";
  return fmt::format("\n{} Written by hopstage site: {:016x} {}\n", is_asset ? "/*" : "<!--",
                     XXH3_64bits(text.data(), text.size()), is_asset ? "*/" : "-->");
}

// Release 0.1 wrote no hash, and a link to the index is what tells its pages from `highlight`'s.
bool has_mark_alone(std::string_view text) {
  return text.starts_with("/* Written by hopstage site. */\n") ||
         (text.substr(0, 200).find(R"(name="generator" content="hopstage">)") !=
              std::string::npos &&
          text.find(R"(index.html">Index</a><h1>)") != std::string::npos);
}

}  // namespace

void append_seal(const std::filesystem::path& name, Buffer& text) {
  text.append(seal_of(name, text.view()));
}

bool is_sealed(const std::filesystem::path& name, std::string_view text) {
  const std::size_t seal_size = std::min(seal_of(name, {}).size(), text.size());
  return text.ends_with(seal_of(name, text.substr(0, text.size() - seal_size))) ||
         has_mark_alone(text);
}

bool is_written_by_site(const std::filesystem::path& path) try {
  std::error_code ignored;
  return is_regular_file(symlink_status(path, ignored)) && is_sealed(path, read_file(path).view());
} catch (const Error&) {
  return false;
}

void check_replaceable(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!exists(symlink_status(path, ignored)) || is_written_by_site(path)) return;
  throw Error(
      400, "would-overwrite",
      fmt::format("{} exists, and is not as an earlier site left it", printable(path.string())))
      .hint("Nothing was written. Move that file, or choose another folder with -o.");
}

}  // namespace hopstage::highlight
