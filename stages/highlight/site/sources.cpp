#include "stages/highlight/site/sources.hpp"

#include "schema/base/files.hpp"
#include "schema/links/imports.hpp"
#include "schema/wire/intern.hpp"

namespace hopstage::highlight {

links::Annotated annotate_file(const DiskFile& file, std::string_view name, FileKind asked) {
  Buffer source = read_file(file.path);
  Program program;
  if (literate::has_markdown_extension(name)) {
    literate::Document(source.view()).read_program(program, name, {asked, &file});
  } else {
    intern(program, source, BodyType::javascript, name, {asked, &file});
  }
  return links::annotate(program);
}

std::vector<std::string> files_imported_from(const std::vector<std::filesystem::path>& roots,
                                             FileKind asked) {
  namespace fs = std::filesystem;
  std::vector<fs::path> reached;  // the roots first
  std::set<fs::path> names;
  const auto reach = [&](const fs::path& path) {
    if (names.insert(path).second) reached.push_back(path);
  };
  for (const fs::path& root : roots) reach(absolute(root).lexically_normal());
  const std::size_t root_count = reached.size();

  PackageTypes packages;
  std::set<fs::path> read;  // links can give one file any number of names
  std::vector<std::string> files;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const fs::path path = reached[next];
    const bool is_root = next < root_count;
    if (!is_root && !has_javascript_extension(path.native())) continue;
    // A pipe can be read only once.
    std::error_code ignored;
    if (!is_file(path) || !read.insert(canonical(path, ignored)).second) continue;
    if (!is_root) files.push_back(path);
    try {
      const links::Annotated text = annotate_file({path, packages}, path.native(), asked);
      for (const links::Import& import : text.imports) {
        if (const auto file = links::find_imported({}, path, import.specifier, is_file))
          reach(*file);
      }
    } catch (const Error&) {
      continue;  // the site reads it again, and reports this
    }
  }
  return files;
}

}  // namespace hopstage::highlight
