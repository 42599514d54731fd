#include "stages/trace/viewers/extent.hpp"

#include <algorithm>

#include "stages/trace/reader/promises.hpp"

namespace hopstage::trace {
namespace {

Offset outcome_moment(const TraceFile& trace, const Call& call) {
  if (call.state == State::running) return kNever;
  if (call.state == State::suspended) {
    // A generator that nobody asks for more waits for nothing.
    const std::span<const Event> yields = trace.yields(call.id);
    return !yields.empty() && yields.back().offset == call.finish ? call.finish : kNever;
  }
  if (!trace.is_object(call.result)) return call.finish;
  const std::optional<Settlement> settled = settlement_of(trace, call.result);
  if (!settled) return call.finish;
  if (settled->how == Settlement::How::pending) return kNever;
  return std::max(call.finish, settled->value.moment);
}

}  // namespace

std::vector<Offset> outcome_moments(const TraceFile& trace) {
  std::vector<Offset> moments(trace.call_count() + 1, kNever);
  Call call;
  for (CallId id = 1; id <= trace.call_count(); ++id) {
    trace.read_call(id, call);
    moments[id] = outcome_moment(trace, call);
  }
  return moments;
}

}  // namespace hopstage::trace
