// The lexer's share of the highlighting, and the way from a node's position to its token.
#pragma once

#include "schema/graph/program.hpp"
#include "schema/source/token_starts.hpp"
#include "stages/highlight/analysis/highlighting.hpp"

namespace hopstage::highlight {

// The program's tokens, with the aspects that need no tree.
std::vector<Range> lex(Program& program);

class TokenFinder {
 public:
  TokenFinder(const Program& program, const Highlighting& text);

  // The token that starts at a position; kNone if there is none.
  TokenId at(Value position) const;
  // The same, if it spells `name`. A node that hopc made up borrows the position of another token.
  TokenId spelling(Value position, std::string_view name) const;
  // The name of a declaration, which may be a token or two away from its position.
  TokenId declaring(Value position, std::string_view name) const;

 private:
  bool spells(TokenId token, std::string_view name) const;

  const Program& program_;
  const Highlighting& text_;
  TokenStarts starts_;
};

}  // namespace hopstage::highlight
