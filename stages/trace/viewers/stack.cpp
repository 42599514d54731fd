// `stack`: the chain of calls behind an uncaught error or a kill.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "stages/trace/viewers/equation.hpp"
#include "stages/trace/viewers/failure.hpp"

namespace hopstage::trace {
namespace {

std::string_view reason_of(const Index& index) {
  if (index.stopped != Stopped::no) return "stopped";
  if (!index.ended) return "killed";
  return index.open_calls.empty() ? "finished" : "exited";
}

}  // namespace

bool threw(const TraceFile& trace, CallId id, Code error) {
  return trace.state_of(id) == State::threw && trace.same_value(trace.call(id).result, error);
}

CallId find_thrower(const TraceFile& trace, Code error, Offset moment) {
  // An object is one error however often it is thrown again; equal primitives are not.
  const bool wants_first = trace.is_object(error);
  CallId found = 0;
  for (CallId id = 1; id <= trace.call_count(); ++id) {
    if (trace.red(id).finish > moment || !threw(trace, id, error)) continue;
    if (found == 0 || (trace.red(id).finish < trace.red(found).finish) == wants_first) found = id;
  }
  while (found != 0 && !wants_first && trace.call(found).thrown_at == 0) {
    const std::span<const CallId> children = trace.children(found);
    if (children.empty() || !threw(trace, children.back(), error)) break;
    found = children.back();
  }
  return found;
}

std::optional<Seen> fatal_error(const TraceFile& trace) {
  const Index& index = trace.index();
  if (index.stopped != Stopped::no) return std::nullopt;
  const Offset last_start = index.calls.back().start;
  if (index.uncaught != 0 && (index.ended || index.uncaught > last_start)) {
    return Seen{trace.value_in(index.uncaught), index.uncaught, true};
  }
  // Hop's runtime does not report an uncaught error: the run ends right after a throw.
  if (!index.ended || index.last_left == 0) return std::nullopt;
  const Call last = trace.call(index.last_left);
  if (last.state != State::threw || last.finish < last_start || last.callee->pauses) {
    return std::nullopt;
  }
  return result_of(last);
}

std::optional<Failure> find_failure(const TraceFile& trace) {
  const std::optional<Seen> error = fatal_error(trace);
  if (!error) return std::nullopt;
  return Failure{*error, find_thrower(trace, error->code, error->moment)};
}

std::vector<Cause> causes_of(const TraceFile& trace, CallId innermost) {
  std::vector<Cause> chain;
  // Two calls can await each other.
  std::vector<bool> is_listed(trace.call_count() + 1);
  for (Cause cause{innermost, Cause::How::none}; cause.call != 0 && !is_listed[cause.call];
       cause = cause_of(trace, cause.call)) {
    is_listed[cause.call] = true;
    chain.push_back(cause);
  }
  return chain;
}

std::vector<Cause> open_chain(const TraceFile& trace) {
  const std::vector<CallId>& open = trace.index().open_calls;
  if (open.empty()) return {};
  // A generator runs under the call that resumed it, which need not be the one that made it.
  std::vector<Cause> chain;
  for (std::size_t depth = open.size() - 1; depth > 0; --depth) {
    chain.push_back({open[depth], Cause::How::called});
  }
  std::ranges::copy(causes_of(trace, open.front()), std::back_inserter(chain));
  return chain;
}

Json frame_json(const TraceFile& trace, const std::vector<Cause>& chain, std::size_t depth,
                View view) {
  const Call call = trace.call(chain[depth].call);
  Json frame = {{"depth", depth}, {"call", call_json(trace, call, view)}};
  if (chain[depth].how == Cause::How::awaited) frame["how"] = "awaited";
  if (chain[depth].how == Cause::How::scheduled) frame["how"] = "scheduled";
  const bool called_next = depth > 0 && trace.red(chain[depth - 1].call).parent == call.id;
  if (const Site* site = called_next ? trace.site_of(chain[depth - 1].call) : nullptr) {
    frame["position"] = position_json(trace, *call.callee, site->at);
  } else if (!call.callee->trusted) {
    const std::uint32_t at = call.thrown_at != 0 ? call.thrown_at - 1 : call.callee->at;
    frame["position"] = position_json(trace, *call.callee, at);
  }
  return frame;
}

Json stack(const TraceFile& trace, View view) {
  const std::optional<Failure> failure = find_failure(trace);
  Json json = {{"reason", failure ? "error" : reason_of(trace.index())}};
  if (failure) json["error"] = show(trace, failure->error, view.width);
  const std::vector<Cause> chain = failure ? causes_of(trace, failure->thrower) : open_chain(trace);

  // Of a runaway recursion, both ends matter.
  const std::size_t omitted = chain.size() - std::min(chain.size(), view.limit);
  Json frames = Json::array();
  for (std::size_t depth = 0; depth < chain.size(); ++depth) {
    if (depth == view.limit - view.limit / 2) depth += omitted;
    if (depth < chain.size()) frames.push_back(frame_json(trace, chain, depth, view));
  }
  json["frames"] = std::move(frames);
  json["omitted"] = omitted;
  json["notices"] = notices_json(trace);
  return json;
}

}  // namespace hopstage::trace
