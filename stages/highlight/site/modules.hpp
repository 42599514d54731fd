// What a site remembers of each file, and the search for the definition behind an imported name.
#pragma once

#include <optional>

#include "stages/highlight/analysis/module_links.hpp"
#include "stages/highlight/reports/html.hpp"

namespace hopstage::highlight {

// A definition for the index and for search.
struct Listed {
  std::string anchor;
  std::string fragment;
  Aspect kind;
  std::string line;  // its first, cut short
  bool in_index;
};

struct Exported {
  std::string fragment;
  Aspect aspect;
  // Not empty if the name comes from yet another file.
  std::string specifier;
  std::string name;
};

struct Module {
  std::size_t line_count = 0;
  std::vector<Listed> listed;
  std::map<std::string, Exported, std::less<>> exports;
  std::vector<std::string> exports_all_of;
};

// By the file's path from the site's root.
using Modules = std::map<std::string, Module, std::less<>>;

Module summarise(Program& program, const Highlighting& text);

// The links from one file of `modules` to the others.
OuterLinks outer_links(Program& program, const Highlighting& text, const Modules& modules);

// The URL of a file's page from the site's root, and of the root from that page.
std::string page_url(std::string_view file);
std::string root_url(std::string_view file);

}  // namespace hopstage::highlight
