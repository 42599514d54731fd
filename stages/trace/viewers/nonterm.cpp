// `nonterm`: what a run that did not end was doing. It was in a cycle of calls, in a loop, or
// waiting.

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <nlohmann/json.hpp>

#include "schema/base/text.hpp"
#include "stages/trace/reader/loops.hpp"
#include "stages/trace/viewers/equation.hpp"
#include "stages/trace/viewers/failure.hpp"
#include "stages/trace/viewers/outcomes.hpp"

namespace hopstage::trace {
namespace {

// Fewer repeats than these are what any program does.
constexpr std::size_t kFewestTurns = 8;
constexpr std::size_t kMostTurnsCompared = 10'000;

bool is_overflow(const TraceFile& trace, const Failure& failure) {
  const std::optional<Contents> error = contents_of(trace, failure.error);
  // With no stack left, a recorder may have failed to read the error.
  if (!error) return trace.is_object(failure.error.code);
  return key_text(trace, error->inner).starts_with("Maximum call stack");
}

// The places in a list at which its commonest kind stands.
template <class Kind>
std::vector<std::size_t> commonest(std::size_t count, Kind kind_at) {
  boost::unordered_flat_map<const void*, std::vector<std::size_t>> places;
  for (std::size_t index = 0; index < count; ++index) {
    if (const void* kind = kind_at(index)) places[kind].push_back(index);
  }
  if (places.empty()) return {};
  return std::ranges::max_element(
             places, {},
             [](const auto& each) { return std::pair(each.second.size(), each.second.back()); })
      ->second;
}

// The depths of the function that recurs most in a chain, outermost first.
std::vector<std::size_t> recurrences(const TraceFile& trace, const std::vector<Cause>& chain) {
  std::vector<std::size_t> depths = commonest(chain.size(), [&](std::size_t depth) {
    const Definition& function = trace.definition_of(chain[depth].call);
    return function.trusted ? nullptr : &function;
  });
  std::ranges::reverse(depths);
  return depths;
}

// One turn, from a call to its next recurrence: with the same inputs, if it ever has them again.
Json cycle_json(const TraceFile& trace, const std::vector<Cause>& chain,
                const std::vector<std::size_t>& depths, View view) {
  std::pair turn(depths[0], depths[1]);
  bool repeats = false;
  boost::unordered_flat_map<std::uint64_t, std::size_t> by_inputs;
  for (std::size_t index = 0; index < std::min(depths.size(), kMostTurnsCompared); ++index) {
    const Fingerprint inputs =
        inputs_of(trace, trace.call(chain[depths[index]].call), Likeness::exact);
    const auto [earlier, is_new] = by_inputs.emplace(inputs.hash(), depths[index]);
    if (is_new || !inputs.complete()) continue;
    turn = {earlier->second, depths[index]};
    repeats = true;
    break;
  }
  Json json = {{"turns", depths.size()}, {"repeats", repeats}, {"frames", Json::array()}};
  for (std::size_t depth = turn.first; depth > turn.second; --depth) {
    if (json["frames"].size() < view.limit) {
      json["frames"].push_back(frame_json(trace, chain, depth, view));
    }
  }
  json["frames"].push_back(frame_json(trace, chain, turn.second, view));
  if (depths[0] + 1 < chain.size()) json["entry"] = frame_json(trace, chain, depths[0] + 1, view);
  json["last"] = call_json(trace, trace.call(chain[depths.back()].call), view);
  return json;
}

// A call's children from its busiest site, as indexes.
std::vector<std::size_t> repeated_children(const TraceFile& trace, CallId id) {
  const std::span<const CallId> children = trace.children(id);
  return commonest(children.size(), [&](std::size_t index) -> const void* {
    const Site* site = trace.site_of(children[index]);
    if (site != nullptr) return site;
    return &trace.definition_of(children[index]);
  });
}

Json loop_json(const TraceFile& trace, CallId id, std::uint64_t turns, const Loop* loop,
               View view) {
  Json json = {{"turns", turns}, {"call", call_json(trace, trace.call(id), view)}};
  const std::span<const CallId> children = trace.children(id);
  const std::vector<std::size_t> repeated = repeated_children(trace, id);
  const Definition& function = trace.definition_of(id);
  if (loop != nullptr) {
    json["position"] = position_json(trace, function, loop->start);
    const std::string_view source = trace.tables().modules[function.module].source;
    if (loop->start < loop->end && loop->end <= source.size()) {
      json["source"] = valid_utf8(source.substr(loop->start, loop->end - loop->start));
    }
  } else if (const Site* site = trace.site_of(children[repeated.back()])) {
    json["position"] = position_json(trace, function, site->at);
  }
  json["calls"] = Json::array();
  if (repeated.size() < kFewestTurns) return json;
  const Site* site = trace.site_of(children[repeated.back()]);
  if (loop != nullptr && site != nullptr && (site->at < loop->start || site->at >= loop->end)) {
    return json;
  }
  for (std::size_t index = repeated[repeated.size() - 2]; index < repeated.back(); ++index) {
    if (json["calls"].size() == view.limit) break;
    json["calls"].push_back(call_json(trace, trace.call(children[index]), view));
  }
  return json;
}

// Adds the loop or the cycle that has turned most, if any has.
void add_busiest(const TraceFile& trace, Json& json, View view) {
  if (const std::optional<EndlessLoop> found = endless_loop(trace)) {
    json["loop"] = loop_json(trace, found->call, found->turns, found->loop, view);
    return;
  }
  // A slow loop leaves no mark of its own, only its calls.
  std::pair<std::size_t, CallId> busiest;
  for (const CallId id : unfinished_calls(trace)) {
    if (trace.children(id).size() <= busiest.first) continue;
    busiest = std::max(busiest, std::pair(repeated_children(trace, id).size(), id));
  }
  std::vector<Cause> chain = open_chain(trace);
  if (chain.empty()) chain = causes_of(trace, trace.call_count());
  const std::vector<std::size_t> depths = recurrences(trace, chain);
  if (depths.size() >= std::max(busiest.first, kFewestTurns)) {
    json["cycle"] = cycle_json(trace, chain, depths, view);
  } else if (busiest.first >= kFewestTurns) {
    json["loop"] = loop_json(trace, busiest.second, busiest.first, nullptr, view);
  }
}

}  // namespace

Json nonterm(const TraceFile& trace, View view) {
  const Index& index = trace.index();
  Json json = {{"reason", "finished"}};
  if (const std::optional<Failure> failure = find_failure(trace)) {
    const std::vector<Cause> chain = causes_of(trace, failure->thrower);
    const std::vector<std::size_t> depths = recurrences(trace, chain);
    const bool overflowed = depths.size() >= kFewestTurns && is_overflow(trace, *failure);
    json["reason"] = overflowed ? "overflow" : "error";
    if (overflowed) json["cycle"] = cycle_json(trace, chain, depths, view);
  } else {
    if (!index.ended || index.stopped != Stopped::no || !index.open_calls.empty()) {
      json["reason"] = "interrupted";
      add_busiest(trace, json, view);
    }
    if (!json.contains("loop") && !json.contains("cycle")) {
      for (const CallId id : unfinished_calls(trace)) {
        if (json["unfinished"].size() == view.limit) break;
        json["unfinished"].push_back(call_json(trace, trace.call(id), view));
      }
    }
    if (json["reason"] == "finished" && json.contains("unfinished")) json["reason"] = "waiting";
  }
  json["notices"] = notices_json(trace);
  return json;
}

}  // namespace hopstage::trace
