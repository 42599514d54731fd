// The source's tokens, and the way from a node to its own.
#pragma once

#include <utility>

#include "schema/links/annotated.hpp"
#include "schema/source/record.hpp"

namespace hopstage::links {

// The program's tokens and comments, with the aspects that need no tree.
std::vector<Range> read_ranges(Program& program, const SourceRecord& record);

// Each answer is kNone if there is no such token, as for a node that a stage made.
class TokenFinder {
 public:
  TokenFinder(const SourceRecord& record, const Annotated& text);

  // The ends of a node's span.
  TokenId first(Node node) const;
  TokenId last(Node node) const;
  // Its first token; if it has no span, the one at its position.
  TokenId start(Node node) const;
  // The same, if it spells `name`.
  TokenId spelling(Node node, std::string_view name) const;
  // The name of a property, if it is written as a word.
  TokenId key(Node name) const;
  // The same, or the string that it is written as, if that has no escape.
  TokenId property(Node name) const;
  // The name in a declaration, a label or a jump, which may follow some keywords.
  TokenId declaring(Node node, std::string_view word) const;
  // The words of `a as b` in an import or export. Without `as`, both are one token.
  std::pair<TokenId, TokenId> listed(Node entry) const;

 private:
  TokenId count_before(std::size_t offset) const;
  TokenId at(std::size_t offset) const;
  bool spells(TokenId token, std::string_view name) const;

  const SourceRecord& record_;
  const Annotated& text_;
  std::vector<TokenId> blocks_;  // how many tokens start before each few bytes
};

}  // namespace hopstage::links
