#include "schema/parse/file_kind.hpp"

#include <fmt/core.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>
#include <vector>

#include "schema/base/files.hpp"
#include "schema/base/text.hpp"

namespace hopstage {
namespace {

// Nothing if the extension is not JavaScript's.
std::optional<FileKind> kind_by_extension(std::string_view name) {
  if (name.ends_with(".mjs")) return FileKind::module;
  if (name.ends_with(".cjs")) return FileKind::commonjs;
  return name.ends_with(".js") ? std::optional(FileKind::unknown) : std::nullopt;
}

// Nothing if there is no such file to read. The parser passes over a byte-order mark, as Node does.
std::optional<StatedKind> read_package_type(const std::filesystem::path& path) {
  if (!is_file(path)) return std::nullopt;
  std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  const std::string shown = printable(path.string());
  try {
    const nlohmann::json package = nlohmann::json::parse(file);
    const auto type = package.find("type");
    if (type == package.end() || (*type != "module" && *type != "commonjs")) return StatedKind();
    return StatedKind{kind_named(type->get<std::string>()), shown};
  } catch (const nlohmann::json::exception& error) {
    const std::string_view cause = error.what();
    throw Error(
        422, "bad-package-json",
        fmt::format("{} is not JSON: {}", shown, printable(cause.substr(cause.find(' ') + 1, 200))))
        .hint("Its `type` says whether the file is a module. Repair it, or give --type.");
  }
}

}  // namespace

StatedKind PackageTypes::of_file(const std::filesystem::path& file) {
  // Node follows links first, which for most files is done once for their folder.
  std::error_code failure;
  const bool is_plain =
      std::filesystem::is_regular_file(std::filesystem::symlink_status(file, failure));
  const std::lock_guard lock(mutex_);
  if (!is_plain) return of_real_file(file);
  const std::string folder = file.parent_path();
  const auto known = by_given_folder_.find(folder);
  return known != by_given_folder_.end() ? known->second
                                         : by_given_folder_[folder] = of_real_file(file);
}

StatedKind PackageTypes::of_real_file(const std::filesystem::path& file) {
  std::error_code failure;
  std::filesystem::path folder = std::filesystem::canonical(file, failure).parent_path();
  if (failure) return {};  // A pipe has no folder.
  std::vector<std::string> passed;
  StatedKind found;
  for (; folder.filename() != "node_modules"; folder = folder.parent_path()) {
    if (const auto known = by_folder_.find(folder); known != by_folder_.end()) {
      found = known->second;
      break;
    }
    passed.push_back(folder);
    const std::optional<StatedKind> own = read_package_type(folder / "package.json");
    if (own) found = *own;
    if (own || !folder.has_relative_path()) break;
  }
  for (std::string& name : passed) by_folder_.emplace(std::move(name), found);
  return found;
}

StatedKind stated_kind(std::string_view name, const KindClues& clues) {
  if (clues.asked != FileKind::unknown) return {clues.asked, "the type that was given"};
  const FileKind by_name = kind_by_extension(name).value_or(FileKind::unknown);
  if (by_name != FileKind::unknown) return {by_name, "its extension"};
  return clues.on_disk != nullptr ? clues.on_disk->packages.of_file(clues.on_disk->path)
                                  : StatedKind();
}

FileKind kind_named(std::string_view name) {
  using enum FileKind;
  for (const FileKind kind : {unknown, module, commonjs, script}) {
    if (name == name_of(kind)) return kind;
  }
  throw Error(
      400, "unknown-type",
      fmt::format("the type is `module`, `commonjs` or `script`, not {}", quoted_excerpt(name)));
}

std::string_view name_of(FileKind kind) {
  constexpr std::string_view kNames[] = {"", "module", "commonjs", "script"};
  return kNames[static_cast<std::size_t>(kind)];
}

bool has_javascript_extension(std::string_view name) { return kind_by_extension(name).has_value(); }

}  // namespace hopstage
