// A call as an equation, `insert(1, [2, 3]) = [1, 2]`, and the JSON that all viewers share.
#pragma once

#include <cstdint>
#include <string>

#include "stages/trace/viewers/values.hpp"
#include "stages/trace/viewers/viewers.hpp"

namespace hopstage::trace {

inline Seen result_of(const Call& call) {
  return {call.result, call.finish, call.state == State::threw};
}

// Whether the equation has a `this`: an unused one would only hide that two calls are alike.
bool shows_receiver(const Call& call);

// Of everything that the equation shows.
Fingerprint fingerprint_of(const TraceFile& trace, const Call& call, bool exact);

Json call_json(const TraceFile& trace, const Call& call, View view);
Json position_json(const TraceFile& trace, const Definition& inside, std::uint32_t offset);
Json definition_json(const TraceFile& trace, const Definition& definition);
Json notices_json(const TraceFile& trace);

}  // namespace hopstage::trace
