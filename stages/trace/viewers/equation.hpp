// A call as an equation, `insert(1, [2, 3]) = [1, 2]`, and the JSON that all viewers share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "stages/trace/viewers/values.hpp"
#include "stages/trace/viewers/viewers.hpp"

namespace hopstage::trace {

inline Seen result_of(const Call& call) {
  return {call.result, call.finish, call.state == State::threw};
}

// Whether the equation has a `this`: an unused one would only hide that two calls are alike.
bool shows_receiver(const Call& call);

// Of what the call was given: its function, `this`, its arguments, and the outer variables that it
// read, but for constants.
Fingerprint inputs_of(const TraceFile& trace, const Call& call, Likeness likeness);
// Of what it gave: its outcome, what it yielded and printed, and how it left its inputs.
Fingerprint outputs_of(const TraceFile& trace, const Call& call, Likeness likeness);
// Of both.
Fingerprint fingerprint_of(const TraceFile& trace, const Call& call, Likeness likeness);

// Why the equation may not be all that the call depended on or did.
std::vector<std::string> gaps_of(const TraceFile& trace, const Call& call);

Json call_json(const TraceFile& trace, const Call& call, View view);
// {path, value, members: [{name, path, value, opens}], cut}. An empty path lists the call's own
// parts, and each member's path opens it in turn. Raises `bad-part`.
Json part_json(const TraceFile& trace, const Call& call, std::string_view path, View view);
Json position_json(const TraceFile& trace, const Definition& inside, std::uint32_t offset);
Json definition_json(const TraceFile& trace, const Definition& definition);
Json notices_json(const TraceFile& trace);

}  // namespace hopstage::trace
