// Whether a file is a module, CommonJS or a classic script, as far as can be told without reading
// it. The parser settles the rest from the content.
#pragma once

#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "schema/graph/program.hpp"

namespace hopstage {

struct StatedKind {
  FileKind kind = FileKind::unknown;
  std::string stated_by;  // for errors: "its extension", or the path of a package.json
};

// The `type` of the nearest package.json, found as Node finds it. Each folder is looked at once, so
// keep one of these for a whole walk. Safe for any thread.
class PackageTypes {
 public:
  // Raises `bad-package-json` (422).
  StatedKind of_file(const std::filesystem::path& file);

 private:
  StatedKind of_real_file(const std::filesystem::path& file);

  std::mutex mutex_;
  std::unordered_map<std::string, StatedKind> by_folder_;
  std::unordered_map<std::string, StatedKind> by_given_folder_;  // before links are followed
};

// A file that the user of a command named. A name that came from a client is never one.
struct DiskFile {
  std::filesystem::path path;
  PackageTypes& packages;
};

struct KindClues {
  FileKind asked = FileKind::unknown;  // by `--type` or `?type=`
  const DiskFile* on_disk = nullptr;
};

// What was asked for; or else by the extension; or else by the nearest package.json.
StatedKind stated_kind(std::string_view name, const KindClues& clues);

// `unknown` for an empty name. Raises `unknown-type` (400).
FileKind kind_named(std::string_view name);
std::string_view name_of(FileKind kind);

bool has_javascript_extension(std::string_view name);

}  // namespace hopstage
