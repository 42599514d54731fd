// `detect`: keeps the answers, and works out from them who is still a suspect.

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <nlohmann/json.hpp>

#include "stages/trace/viewers/equation.hpp"
#include "stages/trace/viewers/outcomes.hpp"
#include "stages/trace/viewers/suspects.hpp"

namespace hopstage::trace {
namespace {

Offset last_step(const TraceFile& trace, CallId id) {
  return trace.red(id).finish == 0 ? kNever : trace.red(id).finish;
}

// Marks as suspects the calls that started, or went on, while the wrong one was under way.
void gather(const TraceFile& trace, Suspects& suspects) {
  const Red& wrong = trace.red(suspects.wrong);
  std::vector<Standing>& standings = suspects.standings;
  standings.assign(trace.call_count() + 1, Standing::outside);
  for (CallId id = suspects.wrong + 1; id <= trace.call_count(); ++id) {
    if (trace.red(id).start < suspects.until) standings[id] = Standing::suspect;
  }
  for (const Event& resumed : trace.index().switches) {
    if (resumed.offset > wrong.start && resumed.offset < suspects.until) {
      standings[resumed.call] = Standing::suspect;
    }
  }
  const bool pauses = trace.definition_of(suspects.wrong).pauses;
  suspects.waited = (pauses && standings[suspects.wrong] == Standing::suspect) ||
                    (wrong.finish != 0 && wrong.finish < suspects.until);
  for (CallId id = suspects.wrong; id != 0; id = trace.red(id).parent) {
    standings[id] = Standing::outside;
  }
  standings[0] = Standing::outside;
}

}  // namespace

Detector::Detector(const TraceFile& trace, std::uint64_t root, View view)
    : trace_(&trace),
      root_(root == 0 ? 0 : trace.call(root).id),
      view_(view),
      outcomes_(outcome_moments(trace)) {}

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

// Of two wrong calls, the one under the other is nearer the fault; else the one that ended first.
bool Detector::narrow(Suspects& suspects, CallId wrong) const {
  if (outcomes_[wrong] >= suspects.until && !trace_->is_under(wrong, suspects.wrong)) return false;
  suspects.wrong = wrong;
  suspects.until = outcomes_[wrong];
  return true;
}

// An answer holds for every call with the same equation.
void Detector::apply_answers(Suspects& suspects) {
  const std::vector<Definition>& definitions = trace_->tables().definitions;
  std::vector<bool> is_asked;
  is_asked.reserve(definitions.size());
  for (const Definition& each : definitions) is_asked.push_back(!each.trusted && !each.is_module());
  std::vector<bool> has_answers(definitions.size());
  boost::unordered_flat_map<std::uint64_t, Standing> by_equation;
  for (const auto& [call, answer] : given_) {
    const std::uint32_t definition = trace_->red(call).definition;
    if (answer == Answer::trust) {
      is_asked[definition] = false;
      continue;
    }
    has_answers[definition] = true;
    by_equation[fingerprint(call)] = answer == Answer::right   ? Standing::right
                                     : answer == Answer::wrong ? Standing::wrong
                                                               : Standing::skipped;
  }

  // An equation without an outcome says nothing of what came after the call's last step.
  const auto reported_until = [&](CallId id) {
    return outcomes_[id] != kNever ? outcomes_[id] : last_step(*trace_, id);
  };
  gather(*trace_, suspects);
  suspects.vouchers.assign(trace_->call_count() + 1, 0);
  for (CallId id = 1; id <= trace_->call_count(); ++id) {
    const Red& red = trace_->red(id);
    Standing& standing = suspects.standings[id];
    const CallId voucher = suspects.vouchers[id] = suspects.vouchers[red.parent];
    if (standing == Standing::outside) continue;
    if (voucher != 0 && last_step(*trace_, id) <= reported_until(voucher)) {
      standing = Standing::cleared;
      continue;
    }
    if (!is_asked[red.definition] || trace_->state_of(id) == State::unstarted) {
      standing = Standing::transparent;
    }
    if (!has_answers[red.definition]) continue;
    const auto found = by_equation.find(fingerprint(id));
    if (found != by_equation.end()) standing = found->second;
    if (standing == Standing::right) suspects.vouchers[id] = id;
  }
}

Json Detector::next() {
  Suspects suspects{.wrong = root_, .until = outcomes_[root_]};
  for (const auto& [call, answer] : given_) {
    if (answer == Answer::wrong) narrow(suspects, call);
  }
  apply_answers(suspects);
  // Children come after their parents, so the last wrong call has no wrong one under it.
  for (CallId id = trace_->call_count(); id > suspects.wrong; --id) {
    if (suspects.standings[id] != Standing::wrong || !narrow(suspects, id)) continue;
    apply_answers(suspects);
    break;
  }

  Json json;
  if (const CallId question = next_question(*trace_, suspects)) {
    json = {{"question", show_call(*trace_, question, view_)["call"]},
            {"suspects", std::ranges::count(suspects.standings, Standing::suspect) + 1}};
  } else {
    json = {{"verdict", verdict_json(*trace_, suspects, view_)}};
  }
  json["answers"] = given_.size();
  json["notices"] = notices_json(*trace_);
  return json;
}

}  // namespace hopstage::trace
