// The habits of a file, which new code in it follows.
#pragma once

#include <string_view>

#include "schema/graph/program.hpp"

namespace hopstage::print {

// The defaults are those of the formatted printer.
struct Style {
  std::string_view line_end = "\n";
  std::string_view indent = "  ";
  char quote = '"';
  bool semicolons = true;
};

// By a vote of the first lines, strings and statements of the source.
Style style_of(Program& program, const SourceRecord& record);

}  // namespace hopstage::print
