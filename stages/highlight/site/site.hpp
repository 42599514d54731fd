// A static site of many highlighted files, with links between them, an index and search.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/base/error.hpp"
#include "stages/highlight/reports/html.hpp"
#include "stages/highlight/site/files.hpp"

namespace hopstage::highlight {

// What a report about the files adds to their site.
struct SiteOverlay {
  std::function<PageNotes(const std::string& name)> notes_of;
  PageParts index;  // in place of the list of definitions
  std::string_view style;
};

struct SiteOptions {
  SourceFiles sources;
  std::string folder;
  std::string css;   // a style sheet's URL, in place of the built-in style
  std::string type;  // of every file; empty to let each decide
  // With one, a file that does not parse, such as TypeScript, gets a page of plain text.
  const SiteOverlay* overlay = nullptr;
};

struct SiteResult {
  std::size_t pages = 0;
  std::vector<Error> failures;  // one for each file that could not be read, and so has no page
};

// Called before each file is read, and again before its page is written.
using SiteProgress = std::function<void(std::string_view verb, std::size_t number,
                                        std::size_t total, std::string_view file)>;

// Raises Error. It replaces only files that it wrote itself.
SiteResult write_site(const SiteOptions& options, const SiteProgress& progress);

}  // namespace hopstage::highlight
