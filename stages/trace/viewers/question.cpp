// Chooses `detect`'s next question: Shapiro's divide and query, over calls of unequal weight.
//
// A fault is in a function, so a function's calls share one weight. If the wrong call threw or
// never ended, the first question is where that began, and calls weigh less the earlier they came.

#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>

#include "stages/trace/viewers/failure.hpp"
#include "stages/trace/viewers/outcomes.hpp"
#include "stages/trace/viewers/suspects.hpp"

namespace hopstage::trace {
namespace {

// The innermost call of those that threw the wrong call's error, or that never ended; else 0.
CallId find_lead(const TraceFile& trace, const Suspects& suspects) {
  if (suspects.wrong == 0) {
    if (const std::optional<Failure> failure = find_failure(trace)) return failure->thrower;
  } else if (const Call call = trace.call(suspects.wrong); call.state == State::threw) {
    return find_thrower(trace, call.result, call.finish);
  }
  if (suspects.until != kNever) return 0;
  for (const CallId id : unfinished_calls(trace)) {
    if (id > suspects.wrong && !trace.definition_of(id).trusted) return id;
  }
  return suspects.wrong;
}

// By call, how much its distance from the lead takes off its weight.
std::vector<float> nearness_to(const TraceFile& trace, const Suspects& suspects, CallId lead) {
  std::vector<float> nearness(trace.call_count() + 1, 1);
  if (lead == 0) return nearness;
  boost::unordered_flat_map<CallId, std::uint32_t> later_children = {{0, 0}};
  for (CallId id = lead; id != 0; id = trace.red(id).parent) later_children[id] = 0;
  std::vector<bool> holds_suspect(trace.call_count() + 1);
  for (CallId id = trace.call_count(); id > 0; --id) {
    if (!holds_suspect[id] && suspects.standings[id] != Standing::suspect) continue;
    holds_suspect[trace.red(id).parent] = true;
    const auto caller = later_children.find(trace.red(id).parent);
    if (caller == later_children.end() || later_children.contains(id)) continue;
    const auto distance = static_cast<float>(++caller->second);
    nearness[id] = 1 / (distance * distance);
  }
  for (CallId id = 1; id <= trace.call_count(); ++id) {
    nearness[id] *= nearness[trace.red(id).parent];
  }
  return nearness;
}

}  // namespace

CallId next_question(const TraceFile& trace, const Suspects& suspects) {
  const std::vector<Standing>& standings = suspects.standings;
  const CallId lead = find_lead(trace, suspects);
  CallId first = lead;
  while (standings[first] == Standing::transparent) first = trace.red(first).parent;
  if (standings[first] == Standing::suspect) return first;

  // Calls that were cleared count too: each one speaks for its function.
  std::vector<std::uint32_t> calls(trace.tables().definitions.size());
  for (CallId id = 1; id <= trace.call_count(); ++id) ++calls[trace.red(id).definition];
  const std::vector<float> nearness = nearness_to(trace, suspects, lead);
  std::vector<double> weights(standings.size());
  for (CallId id = trace.call_count(); id > 0; --id) {
    const Red& red = trace.red(id);
    if (standings[id] == Standing::suspect) weights[id] += nearness[id] / calls[red.definition];
    weights[red.parent] += weights[id];
  }
  const auto imbalance = [&](CallId id) { return std::abs(weights[0] - 2 * weights[id]); };
  CallId best = 0;
  for (CallId id = 1; id <= trace.call_count(); ++id) {
    if (standings[id] != Standing::suspect) continue;
    if (best == 0 || imbalance(id) < imbalance(best)) best = id;
  }
  return best;
}

}  // namespace hopstage::trace
