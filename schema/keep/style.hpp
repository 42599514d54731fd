// Finds the habits of a file.
#pragma once

#include "schema/keep/layout.hpp"
#include "schema/print/kept_text.hpp"

namespace hopstage::print {

// By a vote of the first lines, strings and statements of the source.
Style style_of(Program& program, const Layout& layout);

}  // namespace hopstage::print
