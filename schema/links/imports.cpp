#include "schema/links/imports.hpp"

#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

namespace hopstage::links {
namespace {

namespace fs = std::filesystem;

bool is_relative(std::string_view specifier) {
  const std::string_view first_part = specifier.substr(0, specifier.find('/'));
  return first_part == "." || first_part == "..";
}

bool is_on_disk(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

// Empty if the folder has none.
std::string main_of(const fs::path& folder) {
  if (!is_on_disk(folder / "package.json")) return {};
  const auto package =
      nlohmann::json::parse(std::ifstream(folder / "package.json"), nullptr, false);
  const auto main = package.find("main");
  return main != package.end() && main->is_string() ? main->get<std::string>() : "";
}

}  // namespace

std::optional<fs::path> find_imported(const fs::path& root, const fs::path& from,
                                      std::string_view specifier,
                                      const std::function<bool(const fs::path&)>& is_file) {
  if (!is_relative(specifier) || specifier.find('\0') != std::string_view::npos) return {};
  const auto as_file = [&](const fs::path& named) -> std::optional<fs::path> {
    if (!named.has_filename() || named.filename() == "." || named.filename() == "..") return {};
    for (const char* ending : {"", ".js", ".json", ".mjs", ".cjs"}) {
      const fs::path path = fs::path(named).concat(ending).lexically_normal();
      if (is_file(path)) return path;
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

ImportedFiles files_imported_by(
    const std::vector<fs::path>& roots,
    const std::function<std::vector<Import>(const fs::path&)>& imports_of) {
  ImportedFiles found;
  std::set<fs::path> seen;
  const auto reach = [&](const fs::path& path) {
    if (seen.insert(path).second) found.files.push_back(path);
  };
  for (const fs::path& root : roots) reach(fs::absolute(root).lexically_normal());
  for (std::size_t done = 0; done < found.files.size();) {
    const fs::path from = found.files[done++];
    for (const Import& import : imports_of(from)) {
      if (const auto file = find_imported({}, from, import.specifier, is_on_disk)) {
        reach(*file);
      } else if (is_relative(import.specifier)) {
        found.missing.push_back({from, import.specifier});
      }
    }
  }
  return found;
}

}  // namespace hopstage::links
