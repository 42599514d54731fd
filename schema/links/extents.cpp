#include "schema/links/extents.hpp"

#include <algorithm>

#include "schema/graph/written.hpp"

namespace hopstage::links {

TokenId Extents::with_semicolon(TokenId last) const {
  return text_.kind(text_.next(last)) == TokenKind::semicolon ? text_.next(last) : last;
}

Extent Extents::measure(TokenId name, TokenId first, Node last_part) const {
  const Extent extent{std::min(first, name), names_.tokens.last(last_part)};
  if (extent.last == kNone || extent.last < name) return {name, name, kNone, true};
  return extent;
}

void Extents::of_statement(DefinitionId definition, Node statement) {
  if (definition == kNone) return;
  Definition& defined = text_.definitions[definition];
  defined.extent = measure(defined.token, names_.tokens.first(statement), statement);
}

void Extents::of_variables(Node statement, Node parent) {
  // Those in the head of a `for` mean nothing without their loop.
  if (parent.is(Class::J2SLoop) && parent.optional(Field::body) != statement) return;
  const TokenId start = names_.tokens.first(statement);
  const TokenId keyword = text_.kind(start) == TokenKind::word_export ? text_.next(start) : start;
  bool is_first = true;
  for (const Node declarator : statement.children(Field::decls)) {
    const auto give_extent = [&](Node declaration) {
      const DefinitionId id = names_.defined_by(declaration);
      if (id == kNone) return;
      Extent& extent = text_.definitions[id].extent;
      extent = measure(text_.definitions[id].token,
                       is_first ? start : names_.tokens.first(declarator), declarator);
      if (extent.is_part || declaration.is(Class::J2SDeclClass)) return;
      if (is_first) extent.last = with_semicolon(extent.last);
      if (!is_first) extent.keyword = keyword;
    };
    if (declarator.is(Class::J2SDeclPattern)) {
      std::ranges::for_each(declarations_in(declarator), give_extent);
    } else {
      give_extent(declarator);
    }
    is_first = false;
  }
}

void Extents::of_member(TokenId name, Node member, Braces braces) {
  Definition& defined = text_.definitions[text_.definition_at(name)];
  Extent extent = measure(name, names_.tokens.first(member), member);
  if (extent.is_part) return;
  extent.is_part = braces.open == kNone;
  extent.last = with_semicolon(extent.last);
  if (defined.token == name) {
    defined.extent = extent;
    defined.braces = braces;
  } else if (defined.braces.open == braces.open) {
    // A getter and its setter are one definition, with whatever stands between them.
    defined.extent.last = std::max(defined.extent.last, extent.last);
  }
}

Braces Extents::braces_of(Node node) const {
  const TokenFinder& tokens = names_.tokens;
  Braces braces{tokens.start(node), tokens.last(node)};
  if (node.is(Class::J2SClass)) {
    const bool is_named = node.flag(Field::name);
    braces.open = text_.next(is_named ? text_.next(braces.open) : braces.open);
    if (text_.kind(braces.open) == TokenKind::word_extends) {
      braces.open = text_.next(tokens.last(node.optional(Field::super)));
    }
  }
  const bool fits = text_.kind(braces.open) == TokenKind::open_brace &&
                    text_.kind(braces.close) == TokenKind::close_brace;
  return fits ? braces : Braces();
}

}  // namespace hopstage::links
