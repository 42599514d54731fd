// Lays out the parts of an excerpt: from the left margin, and with its gaps shown.
#pragma once

#include "stages/highlight/reports/excerpt.hpp"

namespace hopstage::highlight {

// Whole tokens: a definition, or what opens or closes its frame.
struct Part {
  TokenId first;
  TokenId last;
  TokenId root;             // the line of this token moves to the left margin
  std::size_t depth;        // in frames
  std::string_view ending;  // what it needs to parse, and a line end
  TokenId keyword = kNone;  // a `var`, `let` or `const` to put before `keyword_before`
  TokenId keyword_before = kNone;
  bool closes = false;
  bool is_asked = false;
};

// With a `subject`, marks it and shows the gaps. Empty if the parts cross.
std::vector<Piece> lay_out(const Annotated& text, std::vector<Part> parts,
                           std::string_view subject);

}  // namespace hopstage::highlight
