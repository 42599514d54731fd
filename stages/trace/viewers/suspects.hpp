// Which calls could still be at fault, given the answers so far.
//
// A wrong call puts under suspicion all that ran before its outcome was complete. That is the calls
// under it, and if it waited, whatever ran meanwhile. A right call clears the calls under it, but
// for those that outlast it.
#pragma once

#include <cstdint>
#include <vector>

#include "stages/trace/viewers/viewers.hpp"

namespace hopstage::trace {

enum class Standing : std::uint8_t {
  outside,  // it did not run during the wrong call, or is one of that call's callers
  cleared,  // by a right call above it
  right,
  transparent,  // not asked about, though its children may be
  suspect,
  skipped,
  wrong,
};

constexpr bool is_open(Standing standing) { return standing > Standing::right; }

struct Suspects {
  CallId wrong = 0;     // the call that the fault has been narrowed to; 0 for the whole run
  Offset until = 0;     // when its outcome was complete
  bool waited = false;  // other code ran between that call's start and `until`
  std::vector<Standing> standings;
  std::vector<CallId> vouchers;  // for a cleared call, the right one above it
};

// The suspect that splits the suspicion most evenly; 0 if none is left.
CallId next_question(const TraceFile& trace, const Suspects& suspects);

Json verdict_json(const TraceFile& trace, const Suspects& suspects, View view);

}  // namespace hopstage::trace
