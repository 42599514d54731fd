// The stretch of a run on which a call's equation reports.
#pragma once

#include <vector>

#include "stages/trace/reader/trace_file.hpp"

namespace hopstage::trace {

inline constexpr Offset kNever = UINT32_MAX;

// By call, when its outcome was complete: for one that returns a promise, when that settled.
// kNever for a call that is still running or waiting, and for the run itself.
std::vector<Offset> outcome_moments(const TraceFile& trace);

}  // namespace hopstage::trace
