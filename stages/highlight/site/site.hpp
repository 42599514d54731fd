// A static site of many highlighted files, with links between them, an index and search.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/base/error.hpp"
#include "stages/highlight/site/listings.hpp"
#include "stages/highlight/site/sources.hpp"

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
  std::string css;   // in place of the built-in style: a URL from the site's folder, or a file
  std::string type;  // of every file; empty to let each decide
  bool keeps_markdown = false;  // a document stays Markdown, for another generator
  // With one, a file that does not parse, such as TypeScript, gets a page of plain text.
  const SiteOverlay* overlay = nullptr;
};

struct SiteResult {
  std::size_t pages = 0;
  std::vector<Error> failures;       // one for each file that could not be read, and so has no page
  std::vector<std::string> remarks;  // lines about what else was left out
};

// What the command lends to the site.
struct SiteHost {
  // Called before each file is read, and again before its page is written.
  std::function<void(std::string_view verb, std::size_t number, std::size_t total,
                     std::string_view file)>
      progress;
  // Makes the folders, and writes so that a reader, or another run, never sees part of the text.
  std::function<void(const std::filesystem::path&, std::string_view text)> write;
};

// Raises Error. It replaces only files that are as it wrote them.
SiteResult write_site(const SiteOptions& options, const SiteHost& host);

}  // namespace hopstage::highlight
