// Where a value came from. A primitive is followed along parameters, results, variables and
// literals; an object also has the place where it was made. Nothing is guessed from equal values.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "stages/trace/viewers/values.hpp"

namespace hopstage::trace {

// One place that a value passed.
struct Hop {
  CallId call = 0;  // during this call
  std::string_view how;
  const Definition* inside = nullptr;  // with `at`, the position; null if there is none
  std::uint32_t at = 0;
  bool produces = false;  // false if the value only passed through, as in `return f(x)`
};

// A call's own parts, numbered: its arguments from 0, and these two.
inline constexpr int kReceiverPart = -1;
inline constexpr int kResultPart = -2;

// Backwards in time, and never empty.
std::vector<Hop> hops_of_part(const TraceFile& trace, const Call& call, int part, Code value);

// Empty for a primitive.
std::optional<Hop> making_of(const TraceFile& trace, Code value);

}  // namespace hopstage::trace
