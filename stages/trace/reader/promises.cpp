#include "stages/trace/reader/promises.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <set>

namespace hopstage::trace {

struct PromiseFacts {
  // The first word on each promise. Its value may be another promise.
  boost::unordered_flat_map<Code, Settlement> received;
  boost::unordered_flat_map<Code, Settlement> given;
  boost::unordered_flat_map<CallId, CallId> awaiters;    // by async call
  boost::unordered_flat_map<CallId, CallId> schedulers;  // by outermost call
};

namespace {

using How = Settlement::How;

constexpr int kLongestPromiseChain = 64;

// The untraced call whose result this object was when it was first seen; 0 if there is none.
CallId untraced_maker(const TraceFile& trace, Code object) {
  if (!trace.is_object(object)) return 0;
  const CallId id = trace.call_at(trace.datum(object).defined);
  return id != 0 && trace.red(id).definition == 0 && trace.call(id).result == object ? id : 0;
}

std::uint32_t definition_in(const TraceFile& trace, Code value) {
  return is_thing(value) && !trace.is_object(value) ? trace.datum(value).definition : 0;
}

// Where the host did not say which call scheduled an outermost one, it is the only call that has
// handed over that function and not had it called yet.
class Handovers {
 public:
  explicit Handovers(const TraceFile& trace) : trace_(trace) {}

  void note(const Call& call) {
    for (const Code argument : call.arguments) {
      const std::uint32_t function = definition_in(trace_, argument);
      const std::span<const CallId> children = trace_.children(call.id);
      const auto is_it = [&](CallId child) { return trace_.red(child).definition == function; };
      if (function == 0 || std::ranges::any_of(children, is_it)) continue;
      Handed& handed = by_function_[function];
      handed.only = handed.site == nullptr ? call.id : 0;
      const bool is_queue = call.name() == "nextTick" || call.name() == "queueMicrotask";
      handed.in_order = is_queue && (handed.waiting.empty() ||
                                     (handed.in_order && handed.site->name == call.name()));
      handed.site = call.site;
      handed.waiting.insert(call.id);
    }
  }

  // `known` is what the host said, or 0.
  CallId take(std::uint32_t function, CallId known) {
    Handed& handed = by_function_[function];
    if (known == 0 &&
        (handed.waiting.size() == 1 || (handed.in_order && !handed.waiting.empty()))) {
      known = *handed.waiting.begin();
    }
    handed.waiting.erase(known);
    return known != 0 ? known : handed.only;
  }

 private:
  struct Handed {
    std::set<CallId> waiting;
    CallId only = 0;  // a listener is handed over once, and called many times
    const Site* site = nullptr;
    bool in_order = false;
  };

  const TraceFile& trace_;
  boost::unordered_flat_map<std::uint32_t, Handed> by_function_;
};

Settlement outcome_of(const Call& call) {
  if (!call.has_result()) return {How::pending, {kUndefined, 0}, call.id};
  const bool threw = call.state == State::threw;
  return {threw ? How::rejected : How::fulfilled, {call.result, call.finish, threw}, call.id};
}

Settlement first_argument_of(const Call& call, bool rejects) {
  const Code value = call.arguments.empty() ? kUndefined : call.arguments[0];
  return {rejects ? How::rejected : How::fulfilled, {value, call.start}, call.id};
}

// A callback of `then` is given the outcome of one promise, and gives that of the next.
void note_reaction(const TraceFile& trace, const Call& callback, const Call& then,
                   PromiseFacts& facts) {
  if (then.name() != "then" && then.name() != "catch") return;
  const auto is_callback = [&](std::size_t index) {
    return index < then.arguments.size() &&
           definition_in(trace, then.arguments[index]) == callback.definition;
  };
  if (!is_callback(0) && !is_callback(1)) return;
  facts.given.try_emplace(then.result, outcome_of(callback));
  if (is_callback(0) == is_callback(1)) return;
  Settlement settled = first_argument_of(callback, then.name() == "catch" || is_callback(1));
  if (!callback.arguments.empty()) facts.received.try_emplace(then.receiver, settled);
}

void read_events(const TraceFile& trace, PromiseFacts& facts) {
  boost::unordered_flat_map<Code, CallId> async_calls;
  for (const PromiseEvent& event : trace.index().promise_events) {
    if (event.kind == Record::promise) {
      async_calls.try_emplace(event.subject, event.call);
      facts.given.try_emplace(event.subject, outcome_of(trace.call(event.call)));
    } else if (event.kind == Record::settle) {
      facts.received.try_emplace(event.subject,
                                 Settlement{event.rejects ? How::rejected : How::fulfilled,
                                            {event.value, event.offset, event.rejects},
                                            event.call});
    } else if (event.kind == Record::resolve) {
      facts.given.try_emplace(trace.call(event.subject).result,
                              first_argument_of(trace.call(event.call), event.rejects));
    } else if (event.kind == Record::cause) {
      facts.schedulers[event.call] = untraced_maker(trace, event.subject);
    } else if (const auto awaited = async_calls.find(event.subject); awaited != async_calls.end()) {
      const bool is_parent = trace.red(awaited->second).parent == event.call;
      CallId& awaiter = facts.awaiters[awaited->second];
      if (awaiter == 0 || is_parent) awaiter = event.call;
    }
  }
}

PromiseFacts find_promise_facts(const TraceFile& trace) {
  PromiseFacts facts;
  read_events(trace, facts);
  Handovers handovers(trace);
  Call call;
  for (CallId id = 1; id <= trace.call_count(); ++id) {
    const Red& red = trace.red(id);
    if (red.definition != 0 && (red.parent != 0 || trace.definition_of(id).is_module())) continue;
    trace.read_call(id, call);
    if (red.parent == 0) {
      CallId& scheduler = facts.schedulers[id];
      scheduler = handovers.take(red.definition, scheduler < id ? scheduler : 0);
      if (scheduler != 0) note_reaction(trace, call, trace.call(scheduler), facts);
      continue;
    }
    if (call.site == nullptr) continue;
    handovers.note(call);
    const bool settles = call.name() == "resolve" || call.name() == "reject";
    const bool is_same = !call.arguments.empty() && call.arguments[0] == call.result;
    if (settles && call.site->global && call.site->on == "Promise" && !is_same) {
      facts.given.try_emplace(call.result, first_argument_of(call, call.name() == "reject"));
    }
  }
  return facts;
}

const PromiseFacts& promise_facts(const TraceFile& trace) {
  return trace.promise_facts.get([&] { return find_promise_facts(trace); });
}

}  // namespace

std::optional<Settlement> settlement_of(const TraceFile& trace, Code promise) {
  const PromiseFacts& facts = promise_facts(trace);
  for (int step = 0; step < kLongestPromiseChain; ++step) {
    if (const auto found = facts.received.find(promise); found != facts.received.end()) {
      return found->second;
    }
    const auto found = facts.given.find(promise);
    if (found == facts.given.end()) break;
    const Settlement& given = found->second;
    const auto contents = contents_of(trace, given.value);
    if (given.how != How::fulfilled || !contents || contents->shape != Shape::promise) return given;
    promise = given.value.code;
  }
  return std::nullopt;
}

Cause cause_of(const TraceFile& trace, CallId id) {
  const CallId parent = trace.red(id).parent;
  if (parent != 0 && !trace.definition_of(id).pauses) return {parent, Cause::How::called};
  const PromiseFacts& facts = promise_facts(trace);
  const auto awaiter = facts.awaiters.find(id);
  if (awaiter != facts.awaiters.end() && awaiter->second != parent) {
    return {awaiter->second, Cause::How::awaited};
  }
  if (parent != 0) return {parent, Cause::How::called};
  const auto scheduler = facts.schedulers.find(id);
  if (scheduler == facts.schedulers.end() || scheduler->second == 0) return {};
  return {scheduler->second, Cause::How::scheduled};
}

}  // namespace hopstage::trace
