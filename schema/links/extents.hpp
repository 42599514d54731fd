// Gives each definition the span of the node that it is written as.
#pragma once

#include "schema/links/names.hpp"

namespace hopstage::links {

class Extents {
 public:
  explicit Extents(Names& names) : names_(names), text_(names.text) {}

  // Does nothing for kNone.
  void of_statement(DefinitionId definition, Node statement);
  // For each name that a J2SVarDecls defines.
  void of_variables(Node statement, Node parent);
  // For the member whose name is at that token.
  void of_member(TokenId name, Node member, Braces braces);

  // Of a class or an object.
  Braces braces_of(Node node) const;

 private:
  Extent measure(TokenId name, TokenId first, Node last_part) const;
  TokenId with_semicolon(TokenId last) const;

  Names& names_;
  Annotated& text_;
};

}  // namespace hopstage::links
