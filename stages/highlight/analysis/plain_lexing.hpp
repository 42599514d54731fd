// Tokens for a source that hopc parsed and we cannot, such as one with Hop's HTML tags.
#pragma once

#include "schema/source/record.hpp"

namespace hopstage::highlight {

// Gives the tokens and comments, and no spans.
SourceRecord lex_plainly(Program& program);

}  // namespace hopstage::highlight
