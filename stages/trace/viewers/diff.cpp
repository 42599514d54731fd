// `diff`: the innermost calls that were given the same in two runs, and did something else.
//
// The nth call of a function with some inputs is paired with the nth such call of the other run, so
// the runs need not keep in step. Edited functions are looked at first: they are few, and likely.

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "schema/base/error.hpp"
#include "stages/trace/reader/variables.hpp"
#include "stages/trace/viewers/counterparts.hpp"
#include "stages/trace/viewers/equation.hpp"
#include "stages/trace/viewers/failure.hpp"
#include "stages/trace/viewers/outcomes.hpp"

namespace hopstage::trace {
namespace {

constexpr std::size_t kMostCandidates = 16;
constexpr std::size_t kMostPartsCompared = 2000;

struct Pair {
  CallId good = 0;
  CallId bad = 0;
};

// From the strongest evidence to the weakest.
enum class Evidence : std::uint8_t {
  edited_result,
  edited_calls,
  edited_outer,  // an edited function has another result, but so has a call under it
  result,
  calls,
};

struct Difference {
  Pair calls;
  Evidence evidence;
};

std::uint64_t hash_of(const TraceFile& trace, Seen value) {
  Fingerprint print(trace, Likeness::across_runs);
  print.add(value);
  return print.hash();
}

// An edit can change which outer variables a call reads, so those are compared apart from this.
std::uint64_t hash_of_arguments(const TraceFile& trace, CallId id, std::uint32_t function) {
  const Call call = trace.call(id);
  Fingerprint print(trace, Likeness::across_runs);
  print.add(std::uint64_t{function} << 32U | call.arguments.size());
  if (call.definition == 0) print.add(call.name());
  if (shows_receiver(call)) print.add(Seen{call.receiver, call.start});
  for (const Code argument : call.arguments) print.add(Seen{argument, call.start});
  return print.hash();
}

class Comparison {
 public:
  Comparison(const TraceFile& good, const TraceFile& bad, bool uses_source)
      : good_(good),
        bad_(bad),
        uses_source_(uses_source),
        counterparts_(find_counterparts(bad.tables(), good.tables())),
        outcomes_(outcome_moments(bad)),
        has_crashed_(fatal_error(bad).has_value()),
        known_(bad.call_count() + 1) {}

  Json json(View view) {
    if (uses_source_) search(true);
    const auto strongest = std::ranges::min_element(found_, {}, &Difference::evidence);
    if (found_.empty() || strongest->evidence != Evidence::edited_result) search(false);
    std::ranges::stable_sort(found_, {}, &Difference::evidence);
    Json json = {{"differences", Json::array()}, {"edited", Json::array()}};
    std::set<std::uint32_t> listed;
    for (const Difference& difference : found_) {
      if (listed.size() < view.limit &&
          listed.insert(bad_.red(difference.calls.bad).definition).second) {
        json["differences"].push_back(difference_json(difference.calls, view));
      }
    }
    for (std::size_t number = 1; number < counterparts_.size(); ++number) {
      const Definition& function = bad_.tables().definitions[number];
      if (!counterparts_[number].edited || json["edited"].size() == view.limit) continue;
      json["edited"].push_back({{"function", function.name},
                                {"topLevel", function.is_module()},
                                {"definition", definition_json(bad_, function)}});
    }
    json["compared"] = compared_;
    return json;
  }

 private:
  const Counterpart& counterpart(CallId bad) const {
    return counterparts_[bad_.red(bad).definition];
  }
  bool is_edited(CallId bad) const { return uses_source_ && counterpart(bad).edited; }

  std::uint64_t good_key(CallId id) const {
    return hash_of_arguments(good_, id, good_.red(id).definition);
  }
  std::uint64_t bad_key(CallId id) const {
    return hash_of_arguments(bad_, id, counterpart(id).definition);
  }

  // Constants belong to the program, and not to a call's inputs.
  bool read_the_same(Pair pair) const {
    std::multimap<std::string_view, std::uint64_t> read;
    for (const OuterValue& outer : outer_state(good_, good_.call(pair.good)).values) {
      if (outer.before && !outer.constant) {
        read.emplace(outer.variable->name, hash_of(good_, *outer.before));
      }
    }
    if (read.empty()) return true;
    return std::ranges::all_of(
        outer_state(bad_, bad_.call(pair.bad)).values, [&](const OuterValue& outer) {
          const auto [first, last] = read.equal_range(outer.variable->name);
          if (!outer.before || first == last) return true;
          const std::uint64_t hash = hash_of(bad_, *outer.before);
          return std::any_of(first, last, [&](const auto& each) { return each.second == hash; });
        });
  }

  bool has_same_inputs(Pair pair) const {
    if (pair.good == 0 || pair.bad == 0) return false;
    return known_[pair.bad].same_inputs == pair.good ||
           (good_key(pair.good) == bad_key(pair.bad) && read_the_same(pair));
  }

  // A crash leaves calls waiting that were doing nothing wrong.
  bool was_cut_short(CallId bad) const { return has_crashed_ && outcomes_[bad] == kNever; }

  bool has_same_outputs(Pair pair) const {
    if (was_cut_short(pair.bad) || known_[pair.bad].same_outputs == pair.good) return true;
    const bool same = outputs_of(good_, good_.call(pair.good), Likeness::across_runs).hash() ==
                      outputs_of(bad_, bad_.call(pair.bad), Likeness::across_runs).hash();
    if (same) known_[pair.bad].same_outputs = pair.good;
    return same;
  }

  // The first calls under a pair that are not alike. One is 0 if that run made no more.
  std::optional<Pair> parting(Pair pair) const {
    const std::span<const CallId> good = good_.children(pair.good);
    const std::span<const CallId> bad = bad_.children(pair.bad);
    for (std::size_t index = 0; index < std::max(good.size(), bad.size()); ++index) {
      if (index >= bad.size() && was_cut_short(pair.bad)) break;
      const Pair next{index < good.size() ? good[index] : 0, index < bad.size() ? bad[index] : 0};
      if (!has_same_inputs(next) || !has_same_outputs(next)) return next;
    }
    return std::nullopt;
  }

  Pair innermost(Pair pair) const {
    for (std::optional<Pair> inner; (inner = parting(pair)) && has_same_inputs(*inner);) {
      // What a call does after its caller has ended is not why that caller differs.
      if (is_edited(pair.bad) && outcomes_[inner->bad] > outcomes_[pair.bad]) break;
      pair = *inner;
    }
    return pair;
  }

  std::optional<Difference> compare(Pair pair) const {
    if (has_same_outputs(pair)) {
      const std::optional<Pair> inner = parting(pair);
      if (!inner || has_same_inputs(*inner)) return std::nullopt;
      return Difference{pair, is_edited(pair.bad) ? Evidence::edited_calls : Evidence::calls};
    }
    const Pair inner = innermost(pair);
    if (is_edited(inner.bad)) return Difference{inner, Evidence::edited_result};
    if (is_edited(pair.bad)) return Difference{pair, Evidence::edited_outer};
    return Difference{inner, Evidence::result};
  }

  // The calls of the bad run with their partners, in the order that their outcomes came.
  std::vector<Pair> pair_calls(bool edited) const {
    std::vector<bool> is_wanted(good_.tables().definitions.size());
    for (const Counterpart& each : counterparts_) {
      is_wanted[each.definition] = each.definition != 0 && (uses_source_ && each.edited) == edited;
    }
    struct Alike {
      std::vector<CallId> calls;
      std::size_t taken = 0;
    };
    boost::unordered_flat_map<std::uint64_t, Alike> by_key;
    for (CallId id = 1; id <= good_.call_count(); ++id) {
      if (is_wanted[good_.red(id).definition]) by_key[good_key(id)].calls.push_back(id);
    }
    std::vector<Pair> pairs;
    for (CallId id = 1; id <= bad_.call_count(); ++id) {
      if (!is_wanted[counterpart(id).definition]) continue;
      const auto found = by_key.find(bad_key(id));
      if (found == by_key.end()) continue;
      const std::vector<CallId>& calls = found->second.calls;
      const std::size_t turn = std::min(found->second.taken++, calls.size() - 1);
      for (std::size_t tried = 0; tried < std::min(calls.size(), kMostCandidates); ++tried) {
        const Pair pair{calls[(turn + tried) % calls.size()], id};
        if (!read_the_same(pair)) continue;
        known_[id].same_inputs = pair.good;
        pairs.push_back(pair);
        break;
      }
    }
    std::ranges::sort(pairs, {},
                      [&](Pair pair) { return std::pair(outcomes_[pair.bad], ~pair.bad); });
    return pairs;
  }

  // Takes each function's first difference of each kind. Among functions that were not edited, the
  // first other result is the cause and the later ones follow from it.
  void search(bool edited) {
    std::set<std::pair<std::uint32_t, Evidence>> seen;
    for (const Pair pair : pair_calls(edited)) {
      const std::uint32_t function = bad_.red(pair.bad).definition;
      if (seen.contains({function, Evidence::edited_result})) continue;
      ++compared_;
      const std::optional<Difference> difference = compare(pair);
      if (!difference) continue;
      const std::uint32_t found = bad_.red(difference->calls.bad).definition;
      if (seen.emplace(found, difference->evidence).second) found_.push_back(*difference);
      if (difference->evidence == Evidence::result) break;
    }
  }

  // Breadth first, the nearest part of the outputs that differs: wide equations can look alike.
  Json first_other_part(Pair pair, View view) const {
    struct Place {
      std::string path;
      Seen good;
      Seen bad;
    };
    std::vector<Place> places;
    const std::map<std::string, Seen> good = outputs_by_path(good_, good_.call(pair.good));
    for (const auto& [path, value] : outputs_by_path(bad_, bad_.call(pair.bad))) {
      if (good.contains(path)) places.insert(places.begin(), {path, good.at(path), value});
    }
    std::set<std::pair<Code, Code>> opened;
    for (std::size_t next = 0; next < std::min(places.size(), kMostPartsCompared); ++next) {
      const Place place = places[next];
      if (!opened.emplace(place.good.code, place.bad.code).second) continue;
      if (hash_of(good_, place.good) == hash_of(bad_, place.bad)) continue;
      const std::vector<Part> good_parts = parts_of(good_, place.good);
      const std::vector<Part> bad_parts = parts_of(bad_, place.bad);
      if (bad_parts.empty() ||
          !std::ranges::equal(good_parts, bad_parts, {}, &Part::step, &Part::step)) {
        return {{"path", place.path},
                {"good", show(good_, place.good, view.width)},
                {"bad", show(bad_, place.bad, view.width)}};
      }
      for (std::size_t index = 0; index < bad_parts.size(); ++index) {
        places.push_back(
            {place.path + bad_parts[index].step, good_parts[index].value, bad_parts[index].value});
      }
    }
    return nullptr;
  }

  Json calls_json(Pair pair, View view) const {
    Json json = Json::object();
    if (pair.good != 0) json["good"] = show_call(good_, pair.good, view)["call"];
    if (pair.bad != 0) json["bad"] = show_call(bad_, pair.bad, view)["call"];
    return json;
  }

  Json difference_json(Pair pair, View view) const {
    Json json = calls_json(pair, view);
    json["kind"] = has_same_outputs(pair) ? "calls" : "result";
    json["edited"] = counterpart(pair.bad).edited;
    if (Json part = first_other_part(pair, view); !part.is_null()) json["part"] = std::move(part);
    if (const std::optional<Pair> inner = parting(pair)) json["parting"] = calls_json(*inner, view);
    return json;
  }

  const TraceFile& good_;
  const TraceFile& bad_;
  bool uses_source_;
  std::vector<Counterpart> counterparts_;  // by definition of the bad run
  std::vector<Offset> outcomes_;           // of the bad run
  bool has_crashed_;
  // By call of the bad run, its like in the good run. Each is compared again under its caller.
  struct Known {
    CallId same_inputs = 0;
    CallId same_outputs = 0;
  };
  mutable std::vector<Known> known_;
  std::vector<Difference> found_;
  std::uint64_t compared_ = 0;
};

}  // namespace

Json diff(const TraceFile& good, const TraceFile& bad, bool uses_source, View view) {
  if (good.tables().shows_objects != bad.tables().shows_objects) {
    throw Error(422, "unlike-traces",
                "one trace has the contents of objects, and the other has not")
        .hint("Record both runs with the same `detail`.");
  }
  Json json = Comparison(good, bad, uses_source).json(view);
  json["notices"] = Json::array();
  for (const auto& [label, trace] :
       {std::pair("Good run: ", &good), std::pair("Bad run: ", &bad)}) {
    for (const Json& notice : notices_json(*trace)) {
      json["notices"].push_back(label + notice.get<std::string>());
    }
  }
  return json;
}

}  // namespace hopstage::trace
