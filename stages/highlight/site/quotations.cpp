#include "stages/highlight/site/quotations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "schema/base/files.hpp"
#include "schema/base/text.hpp"
#include "schema/maps/map_urls.hpp"
#include "stages/highlight/reports/excerpt.hpp"
#include "stages/highlight/site/sources.hpp"

namespace hopstage::highlight {
namespace {

class Quoter {
 public:
  explicit Quoter(const std::filesystem::path& document)
      : document_(weakly_canonical(document)),
        folder_(canonical(absolute(document).parent_path())),
        project_(project_around(folder_)) {}

  std::string text_for(const literate::Block& block, std::string_view named) {
    const std::size_t sign = named.find('#');
    const std::filesystem::path path = file_named(named.substr(0, sign));
    if (sign == std::string_view::npos) {
      if (path == document_)
        throw Error(422, "bad-excerpt", "a document cannot hold all of itself");
      return std::string(read_file(path).view());
    }
    auto known = texts_.find(path);
    if (known == texts_.end()) {
      const std::string name = path.lexically_proximate(std::filesystem::current_path());
      known = texts_.emplace(path, annotate_file({path, packages_}, name, FileKind::unknown)).first;
    }
    const Annotated& text = known->second;
    return text_of(text, Excerpt(text, find_definition(text, named.substr(sign + 1)),
                                 block.setting("dependencies").has_value()));
  }

 private:
  // The repository; or else the current folder, if the document is in it.
  static std::filesystem::path project_around(const std::filesystem::path& folder) {
    std::error_code ignored;
    for (auto above = folder; above.has_relative_path(); above = above.parent_path()) {
      if (exists(above / ".git", ignored)) return above;
    }
    const std::filesystem::path current = std::filesystem::current_path();
    return is_within(folder, current) ? current : folder;
  }

  static bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder) {
    return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
           folder.end();
  }

  // A document from someone else must not be able to copy just any file of this machine.
  std::filesystem::path file_named(std::string_view url) const {
    std::error_code cause;
    const std::filesystem::path path = canonical(folder_ / path_of_url(url).value_or(url), cause);
    if (cause || !is_regular_file(path, cause)) {
      throw Error(422, "bad-excerpt", fmt::format("there is no file {}", quoted_excerpt(url)))
          .hint("Write excerpt=FILE or excerpt=FILE#NAME, with a path from the document's folder.");
    }
    if (is_within(path, project_) && !is_within(path, project_ / ".git")) return path;
    throw Error(422, "bad-excerpt",
                fmt::format("{} is not a file of the project, {}", quoted_excerpt(url),
                            printable(project_.native())));
  }

  std::filesystem::path document_;
  std::filesystem::path folder_;
  std::filesystem::path project_;
  PackageTypes packages_;
  std::map<std::filesystem::path, Annotated> texts_;
};

// A block that was left open takes the next one's closing fence, and all the prose before it. No
// filled block holds its own fence, so a line that starts with it has opened that next block.
bool is_closed(const literate::Document& document, const literate::Block& block) {
  return block.closing && std::ranges::none_of(block.lines, [&](Span span) {
           std::string_view line = document.text(span);
           line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
           return line.starts_with(document.text(block.opening));
         });
}

}  // namespace

FilledDocument fill_excerpts(const literate::Document& document,
                             const std::filesystem::path& path) {
  Quoter quoter(path);
  FilledDocument filled;
  std::uint32_t at = 0;
  for (const literate::Block& block : document.blocks()) {
    const std::optional<std::string_view> named = block.setting("excerpt");
    if (!named) continue;
    const Place place{path, block.opening.begin, block.first_line - 1, block.margin.size() + 1};
    std::string fenced;
    try {
      if (!is_closed(document, block)) {
        throw Error(422, "bad-excerpt", "this block has no closing fence");
      }
      fenced = document.block_holding(block, quoter.text_for(block, *named));
    } catch (Error& error) {
      if (!error.place) error.place = place;
      throw;
    }
    ++filled.excerpts;
    if (fenced != document.text({block.opening.begin, block.closing->end})) {
      filled.stale.push_back(fmt::format("{}: {}", place.label(), printable(*named)));
    }
    filled.text.append(document.text({at, block.opening.begin})).append(fenced);
    at = block.closing->end;
  }
  filled.text.append(document.text().substr(at));
  return filled;
}

}  // namespace hopstage::highlight
