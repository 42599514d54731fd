// A project's files as a site shows them: their URLs, their links, and what search knows of each.
#pragma once

#include "schema/base/line_index.hpp"
#include "schema/links/project.hpp"
#include "stages/highlight/reports/html.hpp"

namespace hopstage::highlight {

// A definition for the index and for search.
struct Listed {
  std::string name;  // the anchor, but what a file exports as a whole goes by the file's name
  std::string fragment;
  Aspect kind;
  std::string line;  // its first, cut short
  bool in_index;
};

struct Module {
  std::size_t line_count = 0;
  std::vector<Listed> listed;
};

// By the file's path from the site's root.
using Modules = std::map<std::string, Module, std::less<>>;

// The project must be linked, for these two.
Module summarise(const links::Project& project, links::FileId file);
OuterLinks outer_links(const links::Project& project, links::FileId file);

// The line that holds a token, cut short.
std::string line_at(const Annotated& text, const LineIndex& lines, TokenId token);

// The URL of a file's page from the site's root.
std::string page_url(std::string_view file);

}  // namespace hopstage::highlight
