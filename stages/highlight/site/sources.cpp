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
  PackageTypes packages;
  std::set<std::filesystem::path> read;  // links can give one file any number of names
  std::vector<std::string> files;
  std::size_t calls = 0;
  links::files_imported_by(roots, [&](const std::filesystem::path& path) {
    std::vector<links::Import> imports;
    std::error_code ignored;
    const bool is_root = calls++ < roots.size();
    if (!is_root && !has_javascript_extension(path.native())) return imports;
    // A pipe can be read only once.
    if (!is_file(path) || !read.insert(canonical(path, ignored)).second) return imports;
    if (!is_root) files.push_back(path);
    try {
      return annotate_file({path, packages}, path.native(), asked).imports;
    } catch (const Error&) {
      return imports;  // the site reads it again, and reports this
    }
  });
  return files;
}

}  // namespace hopstage::highlight
