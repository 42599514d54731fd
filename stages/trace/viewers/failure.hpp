// The error that ended a run, the call where it began, and the calls behind that one.
#pragma once

#include <optional>
#include <vector>

#include "stages/trace/reader/promises.hpp"
#include "stages/trace/viewers/values.hpp"
#include "stages/trace/viewers/viewers.hpp"

namespace hopstage::trace {

struct Failure {
  Seen error;
  CallId thrower;  // 0 if no traced call threw it, as with a promise rejected by untraced code
};

std::optional<Seen> fatal_error(const TraceFile& trace);
std::optional<Failure> find_failure(const TraceFile& trace);

bool threw(const TraceFile& trace, CallId id, Code error);

// Where an error began, among the calls that had thrown it by that moment; 0 if none had.
CallId find_thrower(const TraceFile& trace, Code error, Offset moment);

// A call, then what called, awaited or scheduled it, and so on. Each `how` is about the one before.
std::vector<Cause> causes_of(const TraceFile& trace, CallId innermost);

// The same, for the calls that were running when the trace ends.
std::vector<Cause> open_chain(const TraceFile& trace);

// {depth, call, how?, position?} for one of those.
Json frame_json(const TraceFile& trace, const std::vector<Cause>& chain, std::size_t depth,
                View view);

}  // namespace hopstage::trace
