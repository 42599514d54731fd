// What stands in for the record of a source that only hopc parses, such as one with HTML tags.
#pragma once

#include "schema/source/record.hpp"
#include "stages/highlight/analysis/highlighting.hpp"

namespace hopstage::highlight {

// Gives the tokens and comments, and no spans.
SourceRecord lex_plainly(Program& program);

// Positions alone leave out the keywords before a definition, and the signs that end it.
class Completion {
 public:
  explicit Completion(const Highlighting& text);

  void complete(Extent& extent, Node last_part) const;

 private:
  const Highlighting& text_;
  std::vector<TokenId> open_after_;  // the innermost bracket that is open after each token
  std::vector<TokenId> closers_;     // by opening bracket
};

}  // namespace hopstage::highlight
