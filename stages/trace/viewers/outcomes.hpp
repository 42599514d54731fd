// What came of calls, and when.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "stages/trace/reader/contents.hpp"

namespace hopstage::trace {

inline constexpr Offset kNever = UINT32_MAX;

// By call, when its outcome was complete: for one that returns a promise, when that settled.
// kNever if that was not seen to happen, and for the run itself.
std::vector<Offset> outcome_moments(const TraceFile& trace);

// What a call gave and left, changed or not, by the paths that `show` takes.
std::map<std::string, Seen> outputs_by_path(const TraceFile& trace, const Call& call);

// Calls that are running or waiting when the trace ends, latest first.
std::vector<CallId> unfinished_calls(const TraceFile& trace);

}  // namespace hopstage::trace
