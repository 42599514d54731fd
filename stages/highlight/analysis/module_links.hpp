// What a file takes from other files and offers to them: ES modules, and the usual forms of
// CommonJS.
#pragma once

#include <map>

#include "stages/highlight/analysis/highlighting.hpp"

namespace hopstage::highlight {

// A name that another file exports. The name "" is that file, and "*" is what `require` gives.
struct Foreign {
  std::string_view specifier;
  std::string_view name;
};

struct ModuleLinks {
  std::map<TokenId, Foreign> tokens;
  std::map<std::string_view, TokenId> exports;  // "*" is the value of `module.exports`
  std::vector<std::string_view> exports_all_of;
};

// Views the program's texts.
ModuleLinks find_module_links(Program& program, const Highlighting& text);

}  // namespace hopstage::highlight
