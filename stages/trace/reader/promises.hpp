// How promises settled, and which call is behind one that ran later. The recorder adds no `.then`,
// so this is put together from what traced code did with each promise.
#pragma once

#include <cstdint>
#include <optional>

#include "stages/trace/reader/contents.hpp"

namespace hopstage::trace {

struct Settlement {
  enum class How : std::uint8_t { pending, fulfilled, rejected };

  How how;
  Seen value;
  CallId by;  // the call that gave the value, or else one that received it
};

// At the end of the trace. Empty if the trace does not say.
std::optional<Settlement> settlement_of(const TraceFile& trace, Code promise);

// The next frame of a stack that goes on through `await`, timers and `then`.
struct Cause {
  enum class How : std::uint8_t {
    none,
    called,
    awaited,    // by a call other than the parent, which may have started later
    scheduled,  // by the untraced call that was handed the function
  };

  CallId call = 0;
  How how = How::none;
};

Cause cause_of(const TraceFile& trace, CallId id);

}  // namespace hopstage::trace
