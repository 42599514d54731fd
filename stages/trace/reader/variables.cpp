#include "stages/trace/reader/variables.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

namespace hopstage::trace {

struct VariableFacts {
  std::vector<bool> constant;        // by variable
  std::vector<CallId> hiding_calls;  // those of functions that have `hidden`
};

namespace {

constexpr std::size_t kMostOuterValues = 200;
// Every call above an access looks at it, so this keeps a deep recursion's cost in bounds.
constexpr std::ptrdiff_t kMostAccesses = 200000;

// Whether it is a WRITE, and its value.
std::pair<bool, Code> read_access(const TraceFile& trace, Offset record) {
  RecordReader in = trace.reader(record);
  const bool writes = in.kind_of(in.number()) == Record::write;
  in.number();
  return {writes, trace.read_value(in, record)};
}

bool stays_the_same(const TraceFile& trace, Seen value) {
  if (!trace.is_object(value.code)) return true;
  const auto contents = contents_of(trace, value);
  return contents && contents->shape != Shape::opaque && !changes_later(trace, value);
}

VariableFacts find_variable_facts(const TraceFile& trace) {
  const Tables& tables = trace.tables();
  VariableFacts facts;
  for (const Variable& variable : tables.variables) {
    facts.constant.push_back(variable.once && variable.fixed);
  }
  std::vector<std::optional<Code>> first_values(tables.variables.size());
  for (const VariableUse& access : trace.index().accesses) {
    if (!facts.constant[access.number]) continue;
    const Code value = read_access(trace, access.offset).second;
    std::optional<Code>& first = first_values[access.number];
    // An import is fixed in its own module, and can still change.
    facts.constant[access.number] =
        first ? trace.same_value(*first, value) : stays_the_same(trace, {value, access.offset});
    first = value;
  }
  const auto hides = [](const Definition& definition) { return !definition.hidden.empty(); };
  if (std::ranges::none_of(tables.definitions, hides)) return facts;
  for (CallId id = 1; id <= trace.call_count(); ++id) {
    if (hides(trace.definition_of(id))) facts.hiding_calls.push_back(id);
  }
  return facts;
}

const VariableFacts& variable_facts(const TraceFile& trace) {
  return trace.variable_facts.get([&] { return find_variable_facts(trace); });
}

class OuterCollector {
 public:
  OuterCollector(const TraceFile& trace, const Call& call)
      : trace_(trace), call_(call), constant_(variable_facts(trace).constant) {}

  void add(const VariableUse& access) {
    // The fields of a class with no constructor are read in a call that nobody is asked about.
    const bool is_own = access.call == call_.id || (trace_.red(access.call).definition == 0 &&
                                                    trace_.red(access.call).parent == call_.id);
    const auto [entry, is_new] = places_.try_emplace({access.number, access.owner}, kNowhere);
    std::size_t& place = entry->second;
    const bool is_constant = constant_[access.number];
    if (is_new || !is_constant) {
      const auto [writes, value] = read_access(trace_, access.offset);
      const Seen seen{value, access.offset};
      if (place == kNowhere || (!writes && !trace_.same_value(latest_[place].value.code, value))) {
        if (state_.values.size() >= kMostOuterValues) {
          state_.cut = state_.cut || !is_constant;
          return;
        }
        place = state_.values.size();
        state_.values.push_back({&trace_.tables().variables[access.number], access.owner, false,
                                 is_constant, writes ? std::nullopt : std::optional(seen),
                                 std::nullopt});
        latest_.emplace_back();
      }
      latest_[place] = {seen, access.call};
    }
    if (is_own && place != kNowhere) state_.values[place].own = true;
  }

  OuterState finish() && {
    for (std::size_t place = 0; place < latest_.size(); ++place) {
      OuterValue& value = state_.values[place];
      if (value.constant) continue;
      const Seen left = as_left(latest_[place]);
      if (!value.before || !trace_.same_value(value.before->code, left.code) ||
          (trace_.is_object(left.code) &&
           has_changed(trace_, left.code, value.before->moment, left.moment))) {
        value.after = left;
      }
    }
    return std::move(state_);
  }

 private:
  struct Latest {
    Seen value;
    CallId by;
  };
  static constexpr std::size_t kNowhere = SIZE_MAX;

  // The recorder shows an object again at the end of the call that used it, but not above that.
  Seen as_left(const Latest& latest) const {
    if (!trace_.is_object(latest.value.code)) return latest.value;
    for (const Offset moment : {call_.end(), std::min(trace_.red(latest.by).finish, call_.end())}) {
      if (contents_of(trace_, {latest.value.code, moment})) return {latest.value.code, moment};
    }
    return latest.value;
  }

  const TraceFile& trace_;
  const Call& call_;
  const std::vector<bool>& constant_;
  OuterState state_;
  std::vector<Latest> latest_;  // beside `state_.values`
  boost::unordered_flat_map<std::pair<std::uint32_t, CallId>, std::size_t> places_;
};

// The latest of the uses between two moments that passes the test.
template <class Test>
const VariableUse* last_use(const std::deque<VariableUse>& uses, Offset from, Offset to,
                            Test test) {
  auto use = std::ranges::lower_bound(uses, to, {}, &VariableUse::offset);
  while (use != uses.begin() && (--use)->offset > from) {
    if (test(*use)) return &*use;
  }
  return nullptr;
}

}  // namespace

OuterState outer_state(const TraceFile& trace, const Call& call) {
  const std::deque<VariableUse>& accesses = trace.index().accesses;
  if (accesses.empty() || call.callee->is_module()) return {};
  auto access = std::ranges::lower_bound(accesses, call.start, {}, &VariableUse::offset);
  const auto first = access;
  OuterCollector collector(trace, call);
  for (; access != accesses.end() && access->offset < call.end(); ++access) {
    if (access - first == kMostAccesses) break;
    // Other code runs in a call's pauses.
    if (access->owner < call.id &&
        (!call.callee->pauses || trace.is_under(access->call, call.id))) {
      collector.add(*access);
    }
  }
  OuterState state = std::move(collector).finish();
  state.cut = state.cut || access - first == kMostAccesses;
  return state;
}

std::string_view hidden_state(const TraceFile& trace, const Call& call) {
  const std::vector<CallId>& calls = variable_facts(trace).hiding_calls;
  auto next = std::ranges::lower_bound(calls, call.id);
  for (; next != calls.end() && trace.red(*next).start < call.end(); ++next) {
    if (trace.is_under(*next, call.id)) return trace.definition_of(*next).hidden.front();
  }
  return {};
}

std::optional<Assigned> last_assignment(const TraceFile& trace, CallId inside,
                                        std::uint32_t variable, Offset moment) {
  const Index& index = trace.index();
  const Variable& declared = index.tables.variables[variable];
  CallId owner = inside;
  if (trace.red(inside).definition != declared.definition) {
    const VariableUse* read = last_use(
        index.accesses, trace.red(inside).start, moment,
        [&](const VariableUse& use) { return use.call == inside && use.number == variable; });
    owner = read != nullptr ? read->owner : 0;
  }
  if (owner == 0) return std::nullopt;
  const Offset start = trace.red(owner).start;
  const VariableUse* found =
      last_use(index.assignments, start, moment, [&](const VariableUse& use) {
        return use.owner == owner && index.tables.assignments[use.number].variable == variable;
      });
  // A later one may have gone unrecorded.
  const Offset since = found != nullptr ? found->offset : start;
  const auto pause = std::ranges::upper_bound(index.pauses, since, {}, &Pause::to);
  if (pause != index.pauses.end() && pause->from < moment) return std::nullopt;
  if (found != nullptr) {
    const Assignment& assignment = index.tables.assignments[found->number];
    return Assigned{found->call, found->offset, assignment.at, assignment.value};
  }
  if (!declared.parameter) return std::nullopt;
  return Assigned{
      owner, start, declared.at, {declared.at, Occurrence::From::parameter, *declared.parameter}};
}

}  // namespace hopstage::trace
