// The types that JSDoc comments give, where they name a class that the file declares or imports:
// `{C}`, `{?C}`, `{C|null}`, `{C[]}` and `{Array<C>}`.
#pragma once

#include "schema/base/symbol_table.hpp"
#include "schema/links/terms.hpp"

namespace hopstage::links {

class DocTypes {
 public:
  struct Tag {
    std::string_view tag;   // "param", "type", "return"...
    std::string_view name;  // the word after the type
    TermId type;
  };

  DocTypes(Names& names, Terms& terms);

  // Those with such a type, in the comment just before a node.
  std::vector<Tag> before(Node node);

 private:
  TermId read_type(std::string_view text);

  Names& names_;
  Terms& terms_;
  SymbolTable classes_;  // each binding with a capital; kNone if two have one name
};

}  // namespace hopstage::links
