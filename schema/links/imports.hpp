// Which file an `import` or a `require` means.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

namespace hopstage::links {

// As Node finds a relative name: with or without its ending, or as a folder with a `main` or an
// index. The paths are from `root`. A package's name gives nothing.
std::optional<std::filesystem::path> find_imported(
    const std::filesystem::path& root, const std::filesystem::path& from,
    std::string_view specifier, const std::function<bool(const std::filesystem::path&)>& is_there);

}  // namespace hopstage::links
