// Variables: those of enclosing functions and modules that a call used, and the assignment that
// gave any variable its value.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "stages/trace/reader/contents.hpp"

namespace hopstage::trace {

struct OuterValue {
  const Variable* variable;
  CallId owner;                // the call whose variable it is; 0 if that was not recorded
  bool own;                    // the call's own body used it
  bool constant;               // a top level gave it its value, and that never changed
  std::optional<Seen> before;  // empty if it was assigned before it was read
  std::optional<Seen> after;   // empty if it was left as it was found
};

struct OuterState {
  std::vector<OuterValue> values;  // in the order of first use
  bool cut = false;
};

// What the call, and the calls under it, read and changed of variables that are older than it. A
// variable comes again if other code changed it between two reads.
OuterState outer_state(const TraceFile& trace, const Call& call);

// Something that the call or one under it depends on, and that the trace does not hold. Empty if
// the stage saw no such thing.
std::string_view hidden_state(const TraceFile& trace, const Call& call);

struct Assigned {
  CallId call;
  Offset moment;
  std::uint32_t at;  // in that call's function
  Occurrence value;
};

// For a variable as the call `inside` saw it at that moment. A parameter that has not been assigned
// has its value from its declaration.
std::optional<Assigned> last_assignment(const TraceFile& trace, CallId inside,
                                        std::uint32_t variable, Offset moment);

}  // namespace hopstage::trace
