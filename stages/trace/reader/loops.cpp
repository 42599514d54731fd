#include "stages/trace/reader/loops.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

namespace hopstage::trace {
namespace {

// The last two chunks in which a loop turned.
struct Pace {
  const Turns* last = nullptr;
  const Turns* before = nullptr;

  // It has not been still for much longer than it was the last time.
  bool is_turning(std::uint64_t chunks) const {
    const std::uint64_t wait = before != nullptr ? last->chunk - before->chunk : 0;
    return chunks - last->chunk <= 2 * wait + 1;
  }
};

// Outermost first, and then those that are off the stack, as a loop that awaits mostly is.
std::vector<CallId> calls_that_may_loop(const TraceFile& trace) {
  std::vector<CallId> calls = trace.index().open_calls;
  for (CallId id = 1; id <= trace.call_count(); ++id) {
    if (trace.definition_of(id).pauses || trace.definition_of(id).is_module()) {
      if (trace.state_of(id) == State::suspended) calls.push_back(id);
    }
  }
  return calls;
}

// A call that is waiting for a child can only be turning if that child is a recent one, and was
// made inside the loop.
bool may_be_in(const TraceFile& trace, CallId id, const Loop& loop, const Pace& pace) {
  const std::span<const CallId> children = trace.children(id);
  if (children.empty() || trace.red(children.back()).finish != 0) return true;
  const Site* site = trace.site_of(children.back());
  if (site != nullptr && (site->at < loop.start || site->at >= loop.end)) return false;
  return pace.before != nullptr && trace.red(children.back()).start > pace.before->offset;
}

}  // namespace

std::optional<EndlessLoop> endless_loop(const TraceFile& trace) {
  const Index& index = trace.index();
  const std::vector<Loop>& loops = index.tables.loops;
  std::vector<Pace> paces(loops.size());
  for (const Turns& turns : index.turns) paces[turns.loop] = {&turns, paces[turns.loop].last};
  boost::unordered_flat_map<std::uint32_t, std::vector<std::uint32_t>> turning;  // by function
  for (std::uint32_t number = 0; number < loops.size(); ++number) {
    if (paces[number].last != nullptr && paces[number].is_turning(index.chunks)) {
      turning[loops[number].definition].push_back(number);
    }
  }
  for (const CallId id : calls_that_may_loop(trace)) {
    std::optional<std::uint32_t> outermost;
    for (const std::uint32_t number : turning[trace.red(id).definition]) {
      const Pace& pace = paces[number];
      const Offset left = trace.red(id).finish;
      const bool ran_lately = left == 0 || (pace.before != nullptr && left > pace.before->offset);
      if (ran_lately && pace.last->offset > trace.red(id).start &&
          may_be_in(trace, id, loops[number], pace) &&
          (!outermost || loops[number].start < loops[*outermost].start)) {
        outermost = number;
      }
    }
    if (!outermost) continue;
    EndlessLoop found{id, &loops[*outermost], 0};
    for (const Turns& turns : index.turns) {
      if (turns.loop == *outermost && turns.offset > trace.red(id).start)
        found.turns += turns.count;
    }
    return found;
  }
  return std::nullopt;
}

}  // namespace hopstage::trace
