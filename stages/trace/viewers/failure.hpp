// The error that ended a run, and the call where it began.
#pragma once

#include <optional>

#include "stages/trace/viewers/values.hpp"

namespace hopstage::trace {

struct Failure {
  Seen error;
  CallId thrower;  // 0 if no traced call threw it, as with a promise rejected by untraced code
};

std::optional<Failure> find_failure(const TraceFile& trace);

}  // namespace hopstage::trace
