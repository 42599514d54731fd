// Operators, as the field `op` spells them.
#pragma once

#include <string_view>

namespace hopstage {

// True for `&&`, `||` and `??`, whose right side may not run. Their assignments have the same `op`.
constexpr bool short_circuits(std::string_view op) {
  return op == "&&" || op == "OR" || op == "??";
}

}  // namespace hopstage
