#include "stages/trace/viewers/origin.hpp"

#include <algorithm>

#include "stages/trace/reader/variables.hpp"

namespace hopstage::trace {
namespace {

using From = Occurrence::From;

std::optional<Code> value_of_part(const Call& call, int part) {
  if (part == kReceiverPart) return call.receiver;
  if (part == kResultPart) return call.has_result() ? std::optional(call.result) : std::nullopt;
  if (static_cast<std::size_t>(part) >= call.arguments.size()) return std::nullopt;
  return call.arguments[part];
}

// The last call that one of a function's sites made before the moment; 0 if there is none.
CallId last_call_from(const TraceFile& trace, CallId caller, std::uint32_t site, Offset moment) {
  const Definition& body = trace.definition_of(caller);
  if (site >= body.site_count) return 0;
  const std::span<const CallId> children = trace.children(caller);
  auto child = std::ranges::lower_bound(children, moment, {},
                                        [&](CallId id) { return trace.red(id).start; });
  while (child != children.begin()) {
    if (trace.site_of(*--child) == &trace.tables().sites[body.first_site + site]) return *child;
  }
  return 0;
}

// A call whose callee was not traced is known by the place that made it.
Hop from_trusted(const TraceFile& trace, const Call& call, std::string_view how) {
  if (call.site == nullptr) return {.call = call.id, .how = how, .produces = true};
  return {call.id, how, &trace.definition_of(call.parent), call.site->at, true};
}

Hop from_throw(const TraceFile& trace, Call call, std::vector<Hop>& hops) {
  while (call.thrown_at == 0 && !trace.children(call.id).empty()) {
    Call child = trace.call(trace.children(call.id).back());
    if (child.state != State::threw || !trace.same_value(child.result, call.result)) break;
    if (child.site != nullptr) hops.push_back({call.id, "passed on", call.callee, child.site->at});
    call = std::move(child);
  }
  if (call.callee->trusted) return from_trusted(trace, call, "thrown by trusted code");
  if (call.thrown_at == 0)
    return {call.id, "thrown in this function", call.callee, call.callee->at, true};
  return {call.id, "thrown here", call.callee, call.thrown_at - 1, true};
}

// The expression that gave a part its value, or else the hop that ends the trail.
const Occurrence* occurrence_of(const TraceFile& trace, const Call& call, int part,
                                std::vector<Hop>& hops) {
  if (part == kResultPart) {
    if (call.returned_at != nullptr) return call.returned_at;
    if (call.state == State::threw) {
      const Hop last = from_throw(trace, call, hops);
      hops.push_back(last);
    } else {
      const bool is_new = call.site != nullptr && call.site->constructs;
      hops.push_back(from_trusted(trace, call, is_new ? "made here" : "returned by trusted code"));
    }
  } else if (call.site == nullptr && call.parent != 0 && trace.definition_of(call.parent).trusted) {
    hops.push_back(from_trusted(trace, trace.call(call.parent), "passed by trusted code"));
  } else if (call.site == nullptr) {
    hops.push_back({.call = call.parent, .how = "passed by the engine", .produces = true});
  } else if (part == kReceiverPart && call.site->has_receiver) {
    return &call.site->receiver;
  } else if (part >= 0 && static_cast<std::size_t>(part) < call.site->arguments.size()) {
    return &call.site->arguments[part];
  } else {
    hops.push_back(
        {call.parent, "computed here", &trace.definition_of(call.parent), call.site->at, true});
  }
  return nullptr;
}

// Moves from the reading of a variable to the expression that was assigned to it, and on through
// any other variables. Each assignment is earlier than the last.
bool follow_variable(const TraceFile& trace, Occurrence& occurrence, CallId& inside, Offset& moment,
                     std::vector<Hop>& hops) {
  bool was_assigned = false;
  while (occurrence.from == From::variable) {
    const std::optional<Assigned> assigned =
        last_assignment(trace, inside, occurrence.detail, moment);
    if (!assigned) break;
    // A parameter that still has its argument was never assigned.
    const bool is_argument = assigned->value.from == From::parameter &&
                             assigned->at == trace.tables().variables[occurrence.detail].at;
    if (!is_argument || assigned->call != inside) {
      hops.push_back({inside, "passed on", &trace.definition_of(inside), occurrence.at});
      occurrence.at = assigned->value.at;
    }
    if (!is_argument) {
      hops.push_back({assigned->call, "assigned here", &trace.definition_of(assigned->call),
                      assigned->at, true});
      was_assigned = true;
    }
    occurrence.from = assigned->value.from;
    occurrence.detail = assigned->value.detail;
    inside = assigned->call;
    moment = assigned->moment;
  }
  return was_assigned;
}

}  // namespace

std::vector<Hop> hops_of_part(const TraceFile& trace, const Call& first, int part, Code value) {
  std::vector<Hop> hops;
  Call call = first;
  // Each turn moves to an earlier record, so the loop ends.
  while (const Occurrence* given = occurrence_of(trace, call, part, hops)) {
    const bool is_result = part == kResultPart;
    CallId inside = is_result ? call.id : call.parent;
    Offset moment = is_result ? call.finish : call.start;
    Occurrence occurrence = *given;
    const bool was_assigned = follow_variable(trace, occurrence, inside, moment, hops);
    CallId next = 0;
    if (occurrence.from == From::call) {
      next = last_call_from(trace, inside, occurrence.detail, moment);
      if (trace.red(next).finish >= moment) next = 0;
      part = kResultPart;
    } else if (occurrence.from == From::parameter || occurrence.from == From::receiver) {
      next = inside;
      const auto index = static_cast<int>(std::min<std::uint32_t>(occurrence.detail, INT32_MAX));
      part = occurrence.from == From::receiver ? kReceiverPart : index;
    }
    if (next != 0) call = trace.call(next);
    // A default value, or a promise in between, breaks the chain that the source suggests.
    const std::optional<Code> earlier = next != 0 ? value_of_part(call, part) : std::nullopt;
    const bool goes_on = earlier && trace.same_value(*earlier, value);

    Hop hop{inside, "computed here", &trace.definition_of(inside), occurrence.at, true};
    if (goes_on) {
      // The memo's indirection: a `return` of a value that exists has a position of its own.
      hop.produces = is_result && part != kResultPart && !was_assigned;
      hop.how = hop.produces ? "returned here" : "passed on";
    } else if (occurrence.from == From::literal) {
      hop.how = "written here";
    } else if (occurrence.from == From::read || occurrence.from == From::variable) {
      hop.how = "read here";
    }
    hops.push_back(hop);
    if (!goes_on) break;
  }
  return hops;
}

std::optional<Hop> making_of(const TraceFile& trace, Code value) {
  const Datum datum = trace.datum(value);
  if (datum.type != Datum::Type::object && datum.type != Datum::Type::function) return std::nullopt;
  const CallId during = trace.call_at(datum.defined);
  const Definition& function = trace.tables().definitions[datum.definition];
  if (!function.trusted) return Hop{during, "defined here", &function, function.at, true};
  if (datum.literal_at != 0 && !trace.definition_of(during).trusted) {
    return Hop{during, "made here", &trace.definition_of(during), datum.literal_at - 1, true};
  }
  // A constructor can show its `this` to others before the caller has it.
  for (CallId id = during; id != 0; id = trace.red(id).parent) {
    const Call call = trace.call(id);
    const bool is_new = call.site != nullptr && call.site->constructs;
    const bool may_make = is_new || (id == during && (call.callee->trusted || call.callee->pauses));
    if (may_make && call.result == value) {
      return from_trusted(trace, call, is_new ? "made here" : "returned by trusted code");
    }
  }
  return Hop{.call = during, .how = "first seen", .produces = true};
}

}  // namespace hopstage::trace
