// What a file takes from other files and offers to them: ES modules, and the usual forms of
// CommonJS.
#pragma once

#include <map>

#include "schema/links/annotated.hpp"

namespace hopstage::links {

// A name that another file exports. The name "" is that file, and "*" is what `require` gives.
struct Foreign {
  Foreign(std::string_view specifier, std::string_view name) : specifier(specifier), name(name) {}
  std::string specifier;
  std::string name;
};

struct Facts {
  std::map<TokenId, Foreign> tokens;
  std::map<std::string, TokenId, std::less<>> exports;  // "*" is the value of `module.exports`
  std::vector<std::string> exports_all_of;
};

Facts find_module_links(Program& program, const Annotated& text);

}  // namespace hopstage::links
