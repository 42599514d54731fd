// Which file an `import` or a `require` means.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "schema/links/annotated.hpp"

namespace hopstage::links {

// As Node finds a relative name: with or without its ending, or as a folder with a `main` or an
// index. The paths are from `root`. A package's name gives nothing.
std::optional<std::filesystem::path> find_imported(
    const std::filesystem::path& root, const std::filesystem::path& from,
    std::string_view specifier, const std::function<bool(const std::filesystem::path&)>& is_file);

struct MissingImport {
  std::filesystem::path from;
  std::string specifier;
};

struct ImportedFiles {
  std::vector<std::filesystem::path> files;  // absolute, each once, and the roots first
  std::vector<MissingImport> missing;        // relative names that lead to no file
};

// Everything on disk that the roots import by relative names, and so on. `imports_of` is called
// once for each file, whatever its ending, and gives none for one that it does not read.
ImportedFiles files_imported_by(
    const std::vector<std::filesystem::path>& roots,
    const std::function<std::vector<Import>(const std::filesystem::path&)>& imports_of);

}  // namespace hopstage::links
