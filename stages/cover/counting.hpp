// Puts counters into a program, at the sites that Istanbul counts.
#pragma once

#include "stages/cover/counters.hpp"
#include "stages/cover/coverage_table.hpp"
#include "stages/instrument/runtime.hpp"

namespace hopstage::cover {

CoverageTable insert_counters(Program& program, const Runtime& runtime, Counters& counters);

}  // namespace hopstage::cover
