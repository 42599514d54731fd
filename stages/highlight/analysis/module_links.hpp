// What a file takes from other files and offers to them, read from its tokens: ES modules, and the
// usual forms of CommonJS.
#pragma once

#include <map>

#include "stages/highlight/analysis/highlighting.hpp"

namespace hopstage::highlight {

// What follows `import` or `export`, if it is a list of names, a `*` or a module's name.
struct ModuleClause {
  // `name as alias`. Without `as`, both are one token. A default import has no `name`, the `name`
  // of a namespace is its `*`, and a bare `export *` has no `alias`.
  struct Item {
    TokenId name;
    TokenId alias;
  };
  std::vector<Item> items;
  TokenId specifier = kNone;
};

ModuleClause read_module_clause(const Highlighting& text, TokenId keyword);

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

ModuleLinks find_module_links(const Highlighting& text);

}  // namespace hopstage::highlight
