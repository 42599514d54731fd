// Pairs the functions of two runs, whose sources may differ, and tells which were edited.
#pragma once

#include <cstdint>
#include <vector>

#include "stages/trace/reader/tables.hpp"

namespace hopstage::trace {

struct Counterpart {
  std::uint32_t definition = 0;  // in the other run; 0 if it has none
  bool edited = false;           // its own text differs, apart from the functions inside it
};

// By definition of `tables`. A function's counterpart has its name, in the module whose path ends
// most like its own. Namesakes are paired by their text, and the rest in order.
std::vector<Counterpart> find_counterparts(const Tables& tables, const Tables& other);

}  // namespace hopstage::trace
