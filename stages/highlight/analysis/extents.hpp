// Where each definition starts and ends. The tree has few end positions, so this reads tokens.
#pragma once

#include <unordered_map>

#include "stages/highlight/analysis/highlighting.hpp"

namespace hopstage::highlight {

struct Extent {
  TokenId comment;  // the first token of its leading comment; `first` if it has none
  TokenId first;
  TokenId last;
  TokenId keyword = kNone;  // the `var`, `let` or `const` that it shares with other variables
  bool is_part = false;     // it is only the name, and no program by itself
};

class Extents {
 public:
  explicit Extents(const Highlighting& text);

  Extent of(DefinitionId definition) const;
  // The bracket that a token stands in, or closes; kNone at the top.
  TokenId opener(TokenId token) const { return token < opener_.size() ? opener_[token] : kNone; }
  // The token that closes a bracket; any other token is its own.
  TokenId closer(TokenId token) const { return token < closer_.size() ? closer_[token] : kNone; }
  // The last token of the assignment expression that runs on from `first`.
  TokenId expression_end(TokenId first) const;

 private:
  using enum TokenKind;

  void match_brackets();
  void find_declarators(TokenId keyword);
  TokenId body_end(TokenId from) const;
  TokenId with_semicolon(TokenId last) const;
  TokenId with_modifiers(TokenId first) const;
  TokenId comment_before(TokenId first) const;
  Extent statement(TokenId first, TokenId last) const;
  Extent variable(TokenId name) const;
  Extent member(TokenId name, bool in_class) const;

  const Highlighting& text_;
  std::vector<TokenId> opener_;
  std::vector<TokenId> closer_;
  std::unordered_map<TokenId, Extent> declarators_;  // by their first token
};

}  // namespace hopstage::highlight
