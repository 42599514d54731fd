// `stack`: the chain of calls behind an uncaught error or a kill.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "stages/trace/viewers/equation.hpp"
#include "stages/trace/viewers/failure.hpp"

namespace hopstage::trace {
namespace {

bool threw(const TraceFile& trace, CallId id, Code error) {
  return trace.state_of(id) == State::threw && trace.same_value(trace.call(id).result, error);
}

CallId find_thrower(const TraceFile& trace, Code error) {
  // An object is one error however often it is thrown again; equal primitives are not.
  const bool wants_first = trace.is_object(error);
  CallId found = 0;
  for (CallId id = 1; id <= trace.call_count(); ++id) {
    if (!threw(trace, id, error)) continue;
    if (found == 0 || (trace.red(id).finish < trace.red(found).finish) == wants_first) found = id;
  }
  while (found != 0 && !wants_first && trace.call(found).thrown_at == 0) {
    const std::span<const CallId> children = trace.children(found);
    if (children.empty() || !threw(trace, children.back(), error)) break;
    found = children.back();
  }
  return found;
}

std::string_view reason_of(const Index& index) {
  if (index.stopped != Stopped::no) return "stopped";
  if (!index.ended) return "killed";
  return index.open_calls.empty() ? "finished" : "exited";
}

}  // namespace

std::optional<Failure> find_failure(const TraceFile& trace) {
  const Index& index = trace.index();
  if (index.stopped != Stopped::no) return std::nullopt;
  const Offset last_start = index.calls.back().start;
  if (index.uncaught != 0 && (index.ended || index.uncaught > last_start)) {
    const Code error = trace.value_in(index.uncaught);
    return Failure{{error, index.uncaught, true}, find_thrower(trace, error)};
  }
  // Hop's runtime does not report an uncaught error: the run ends right after a throw.
  if (!index.ended || index.last_left == 0) return std::nullopt;
  const Call last = trace.call(index.last_left);
  if (last.state != State::threw || last.finish < last_start || last.callee->pauses) {
    return std::nullopt;
  }
  return Failure{result_of(last), find_thrower(trace, last.result)};
}

Json stack(const TraceFile& trace, View view) {
  const std::optional<Failure> failure = find_failure(trace);
  Json json = {{"reason", failure ? "error" : reason_of(trace.index())}};
  std::vector<CallId> chain;
  if (failure) {
    json["error"] = show(trace, failure->error, view.width);
    for (CallId id = failure->thrower; id != 0; id = trace.red(id).parent) chain.push_back(id);
  } else {
    chain.assign(trace.index().open_calls.rbegin(), trace.index().open_calls.rend());
  }

  // Of a runaway recursion, both ends matter.
  const std::size_t omitted = chain.size() - std::min(chain.size(), view.limit);
  Json frames = Json::array();
  for (std::size_t depth = 0; depth < chain.size(); ++depth) {
    if (depth == view.limit - view.limit / 2) depth += omitted;
    if (depth == chain.size()) break;
    const Call call = trace.call(chain[depth]);
    Json frame = {{"depth", depth}, {"call", call_json(trace, call, view)}};
    const bool called_next = depth > 0 && trace.red(chain[depth - 1]).parent == call.id;
    if (const Site* site = called_next ? trace.site_of(chain[depth - 1]) : nullptr) {
      frame["position"] = position_json(trace, *call.callee, site->at);
    } else if (call.thrown_at != 0 && !call.callee->trusted) {
      frame["position"] = position_json(trace, *call.callee, call.thrown_at - 1);
    } else if (!call.callee->trusted) {
      frame["position"] = position_json(trace, *call.callee, call.callee->at);
    }
    frames.push_back(std::move(frame));
  }
  json["frames"] = std::move(frames);
  json["omitted"] = omitted;
  json["notices"] = notices_json(trace);
  return json;
}

}  // namespace hopstage::trace
