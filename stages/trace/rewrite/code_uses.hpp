// Functions, classes, packages and standard globals are code, which no equation shows. Their
// properties can still be state, as `Config.rate` is.
#pragma once

#include <cstdint>
#include <string>

#include "schema/graph/walker.hpp"

namespace hopstage::trace {

enum class CodeKind : std::uint8_t { declared, exports, standard };

struct CodeUse {
  enum class Does : std::uint8_t { nothing, reads, hides };

  Does does = Does::nothing;
  Node read;  // the expression whose value is to be recorded
  std::string name;
};

// For the name at the cursor.
CodeUse use_of_code(const Cursor& cursor, CodeKind kind);

// For `x.constructor` or `new.target`, which lead to a class that no name spells.
CodeUse use_of_constructor(const Cursor& cursor);

}  // namespace hopstage::trace
