// `detect`: Shapiro's divide and query. The suspects are the calls under the last wrong one, less
// those under a right one, and each question is the call that splits them most evenly.

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <nlohmann/json.hpp>

#include "schema/base/text.hpp"
#include "stages/trace/viewers/equation.hpp"

namespace hopstage::trace {

enum class Standing : std::uint8_t {
  outside,      // not under the wrong call, or under a right one
  transparent,  // not asked about, though its children may be
  suspect,
  right,
  wrong,
  skipped,
};

namespace {

bool is_open(Standing standing) {
  return standing != Standing::outside && standing != Standing::right;
}

constexpr std::size_t kMostListed = 20;

}  // namespace

struct Detector::Round {
  CallId wrong;
  std::vector<Standing> standings;
};

Detector::Detector(const TraceFile& trace, std::uint64_t root, View view)
    : trace_(&trace), root_(root == 0 ? 0 : trace.call(root).id), view_(view) {}

void Detector::answer(std::uint64_t call, Answer answer) {
  given_.push_back({trace_->call(call).id, answer});
}

bool Detector::undo() {
  if (given_.empty()) return false;
  given_.pop_back();
  return true;
}

std::uint64_t Detector::fingerprint(CallId call) {
  fingerprints_.resize(trace_->call_count() + 1);
  if (fingerprints_[call] == 0) {
    Fingerprint print = fingerprint_of(*trace_, trace_->call(call), Likeness::exact);
    // Equations that were cut may differ where nobody can see it.
    if (!print.complete()) print.add(std::uint64_t{call});
    fingerprints_[call] = print.hash();
  }
  return fingerprints_[call];
}

// An answer holds for every call with the same equation.
void Detector::apply_answers(Round& round) {
  const std::vector<Definition>& definitions = trace_->tables().definitions;
  std::vector<Standing> by_definition;
  by_definition.reserve(definitions.size());
  for (const Definition& definition : definitions) {
    const bool is_asked = !definition.trusted && !definition.is_module();
    by_definition.push_back(is_asked ? Standing::suspect : Standing::transparent);
  }
  std::vector<bool> has_answers(definitions.size());
  boost::unordered_flat_map<std::uint64_t, Standing> by_equation;
  for (const auto& [call, answer] : given_) {
    const std::uint32_t definition = trace_->red(call).definition;
    if (answer == Answer::trust) {
      by_definition[definition] = Standing::transparent;
      continue;
    }
    has_answers[definition] = true;
    by_equation[fingerprint(call)] = answer == Answer::right   ? Standing::right
                                     : answer == Answer::wrong ? Standing::wrong
                                                               : Standing::skipped;
  }

  round.standings.assign(trace_->call_count() + 1, Standing::outside);
  round.standings[round.wrong] = Standing::wrong;
  for (CallId id = round.wrong + 1; id <= trace_->call_count(); ++id) {
    const Red& red = trace_->red(id);
    if (!is_open(round.standings[red.parent])) continue;
    Standing standing = by_definition[red.definition];
    if (has_answers[red.definition]) {
      const auto found = by_equation.find(fingerprint(id));
      if (found != by_equation.end()) standing = found->second;
    }
    if (standing == Standing::suspect && trace_->state_of(id) == State::unstarted) {
      standing = Standing::transparent;
    }
    round.standings[id] = standing;
  }
}

Json Detector::verdict(const Round& round) const {
  // With every call right, what is left is the top level of the first module.
  const CallId faulty = round.wrong != 0 ? round.wrong : std::min<CallId>(trace_->call_count(), 1);
  const Definition& function = trace_->definition_of(faulty);
  Json json = {{"function", function.name}, {"topLevel", round.wrong == 0 || function.is_module()}};
  if (round.wrong != 0) {
    json["call"] = call_json(*trace_, trace_->call(faulty), view_);
    json["function"] = json["call"]["function"];
  }
  if (!function.trusted) {
    json["definition"] = definition_json(*trace_, function);
    const std::string_view source = trace_->tables().modules[function.module].source;
    if (!function.is_module() && function.start < function.end && function.end <= source.size()) {
      json["source"] = valid_utf8(source.substr(function.start, function.end - function.start));
    }
  }
  json["right"] = json["unsure"] = Json::array();
  for (CallId id = round.wrong + 1; id <= trace_->call_count(); ++id) {
    const Standing standing = round.standings[id];
    if (standing != Standing::right && standing != Standing::skipped) continue;
    Json& list = json[standing == Standing::right ? "right" : "unsure"];
    if (list.size() < kMostListed) list.push_back(call_json(*trace_, trace_->call(id), view_));
  }
  return json;
}

Json Detector::next() {
  Round round{.wrong = root_};
  for (const auto& [call, answer] : given_) {
    if (answer == Answer::wrong) round.wrong = call;
  }
  apply_answers(round);
  // Children come after their parents, so the last wrong call has no wrong one under it.
  const auto last = std::find(round.standings.rbegin(), round.standings.rend(), Standing::wrong);
  if (const auto id = static_cast<CallId>(round.standings.rend() - last - 1); id != round.wrong) {
    round.wrong = id;
    apply_answers(round);
  }

  std::vector<std::uint32_t> weights(round.standings.size());
  for (CallId id = trace_->call_count(); id > round.wrong; --id) {
    if (!is_open(round.standings[id])) continue;
    if (round.standings[id] == Standing::suspect) ++weights[id];
    weights[trace_->red(id).parent] += weights[id];
  }
  const std::int64_t suspects = std::int64_t{weights[round.wrong]} + 1;
  const auto imbalance = [&](CallId id) {
    return std::abs(suspects - 2 * std::int64_t{weights[id]});
  };
  CallId best = 0;
  for (CallId id = round.wrong + 1; id <= trace_->call_count(); ++id) {
    if (round.standings[id] != Standing::suspect) continue;
    if (best == 0 || imbalance(id) < imbalance(best)) best = id;
  }

  Json json = best == 0 ? Json{{"verdict", verdict(round)}}
                        : Json{{"question", call_json(*trace_, trace_->call(best), view_)},
                               {"suspects", suspects}};
  json["answers"] = given_.size();
  json["notices"] = notices_json(*trace_);
  return json;
}

}  // namespace hopstage::trace
