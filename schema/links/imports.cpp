#include "schema/links/imports.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "schema/base/files.hpp"

namespace hopstage::links {
namespace {

namespace fs = std::filesystem;

bool is_relative(std::string_view specifier) {
  const std::string_view first_part = specifier.substr(0, specifier.find('/'));
  return first_part == "." || first_part == "..";
}

// Empty if the folder has none.
std::string main_of(const fs::path& folder) {
  if (!is_file(folder / "package.json")) return {};
  const auto package =
      nlohmann::json::parse(std::ifstream(folder / "package.json"), nullptr, false);
  const auto main = package.find("main");
  return main != package.end() && main->is_string() ? main->get<std::string>() : "";
}

}  // namespace

std::optional<fs::path> find_imported(const fs::path& root, const fs::path& from,
                                      std::string_view specifier,
                                      const std::function<bool(const fs::path&)>& is_there) {
  if (!is_relative(specifier) || specifier.find('\0') != std::string_view::npos) return {};
  const auto as_file = [&](const fs::path& named) -> std::optional<fs::path> {
    if (!named.has_filename() || named.filename() == "." || named.filename() == "..") return {};
    for (const char* ending : {"", ".js", ".json", ".mjs", ".cjs"}) {
      const fs::path path = fs::path(named).concat(ending).lexically_normal();
      if (is_there(path)) return path;
    }
    return {};
  };
  const fs::path named = from.parent_path() / specifier;
  if (auto file = as_file(named)) return file;
  if (const std::string main = main_of((root / named).lexically_normal()); !main.empty()) {
    if (auto file = as_file(named / main)) return file;
    if (auto file = as_file(named / main / "index")) return file;
  }
  return as_file(named / "index");
}

}  // namespace hopstage::links
