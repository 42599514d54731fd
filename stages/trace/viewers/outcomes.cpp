#include "stages/trace/viewers/outcomes.hpp"

#include <algorithm>

#include "stages/trace/reader/promises.hpp"
#include "stages/trace/reader/variables.hpp"
#include "stages/trace/viewers/equation.hpp"

namespace hopstage::trace {
namespace {

bool is_unfinished(const TraceFile& trace, CallId id, State state) {
  if (state != State::suspended) return state == State::running;
  // A generator that nobody asks for more waits for nothing.
  const std::span<const Event> yields = trace.yields(id);
  return yields.empty() || yields.back().offset != trace.red(id).finish;
}

Offset outcome_moment(const TraceFile& trace, const Call& call) {
  if (is_unfinished(trace, call.id, call.state)) return kNever;
  if (!trace.is_object(call.result)) return call.finish;
  const std::optional<Settlement> settled = settlement_of(trace, call.result);
  if (!settled) {
    const std::optional<Contents> result = contents_of(trace, {call.result, call.finish});
    return result && result->shape == Shape::promise ? kNever : call.finish;
  }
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

std::map<std::string, Seen> outputs_by_path(const TraceFile& trace, const Call& call) {
  std::map<std::string, Seen> outputs;
  if (!call.has_result()) return outputs;
  outputs.emplace("result", result_of(call));
  if (shows_receiver(call)) outputs.emplace("leaving.this", Seen{call.receiver, call.finish});
  const std::vector<std::string>& names = call.callee->parameters;
  for (std::size_t index = 0; index < call.arguments.size(); ++index) {
    const bool is_named = index < names.size() && !names[index].empty();
    outputs.emplace(
        "leaving." + (is_named ? names[index] : "argument " + std::to_string(index + 1)),
        Seen{call.arguments[index], call.finish});
  }
  for (const OuterValue& outer : outer_state(trace, call).values) {
    if (outer.after) outputs.emplace("leaving." + outer.variable->name, *outer.after);
  }
  return outputs;
}

std::vector<CallId> unfinished_calls(const TraceFile& trace) {
  std::vector<CallId> calls;
  for (CallId id = trace.call_count(); id > 0; --id) {
    if (is_unfinished(trace, id, trace.state_of(id))) calls.push_back(id);
  }
  return calls;
}

}  // namespace hopstage::trace
