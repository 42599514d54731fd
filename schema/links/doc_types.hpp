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
  std::span<const Tag> before(Node node) const;

 private:
  TermId read_type(std::string_view text);
  std::vector<Tag> read_tags(std::string_view rest);

  Names& names_;
  Terms& terms_;
  SymbolTable classes_;  // each binding with a capital; kNone if two have one name
  boost::unordered_flat_map<std::uint32_t, std::vector<Tag>> by_offset_;  // of what follows
};

}  // namespace hopstage::links
