// `detect`'s verdict, and every reason that the trace and the answers leave for doubting it.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "schema/base/text.hpp"
#include "stages/trace/reader/variables.hpp"
#include "stages/trace/viewers/equation.hpp"
#include "stages/trace/viewers/outcomes.hpp"
#include "stages/trace/viewers/suspects.hpp"
#include "stages/trace/viewers/text.hpp"

namespace hopstage::trace {
namespace {

constexpr std::size_t kMostListed = 20;
constexpr std::size_t kMostOpened = 1000;
constexpr const char* kUnseenEffect = "its equation cannot show what it had untraced code do";

bool prints(const TraceFile& trace, const Call& call) {
  const std::vector<Event>& outputs = trace.index().outputs;
  const auto output = std::ranges::lower_bound(outputs, call.start, {}, &Event::offset);
  return output != outputs.end() && output->offset < call.finish;
}

// Such as `readFileSync`: its result may come from state that no equation shows. The recorder
// forgets after untraced code, unless that is a standard function.
bool has_unseen_source(const TraceFile& trace, CallId id) {
  if (!trace.definition_of(id).trusted) return false;
  const Call call = trace.call(id);
  if (!call.has_result() || call.result == kUndefined || prints(trace, call)) return false;
  Offset since = call.start;
  if (const std::span<const CallId> callbacks = trace.children(id); !callbacks.empty()) {
    const Call last = trace.call(callbacks.back());
    if (trace.same_value(last.result, call.result)) return false;
    if (last.finish < call.finish) since = std::max(since, last.finish);
  }
  const auto forget = std::ranges::upper_bound(trace.index().forgets, since);
  return forget != trace.index().forgets.end() && *forget < call.finish;
}

// Such as `writeFileSync` or a promise's `resolve`: what it did is in no equation.
bool has_unseen_effect(const TraceFile& trace, CallId id) {
  if (!trace.definition_of(id).trusted || !trace.children(id).empty()) return false;
  const Call call = trace.call(id);
  if (call.state != State::returned || call.result != kUndefined || prints(trace, call))
    return false;
  const std::optional<Contents> receiver = contents_of(trace, {call.receiver, call.start});
  return !receiver || receiver->shape < Shape::array;
}

// Whether the call's outputs hold a promise that settled after that moment.
bool shows_later_outcome(const TraceFile& trace, const Call& call, Offset moment) {
  std::vector<Seen> values;
  for (const auto& [path, value] : outputs_by_path(trace, call)) values.push_back(value);
  std::set<Code> opened;
  for (std::size_t next = 0; next < values.size() && opened.size() < kMostOpened; ++next) {
    if (values[next].moment > moment) return true;
    if (!trace.is_object(values[next].code) || !opened.insert(values[next].code).second) continue;
    for (const Part& part : parts_of(trace, values[next])) values.push_back(part.value);
  }
  return false;
}

class Verdict {
 public:
  Verdict(const TraceFile& trace, const Suspects& suspects, View view)
      : trace_(trace), suspects_(suspects), view_(view) {
    for (CallId id = 1; id <= trace.call_count(); ++id) weigh(id);
    if (suspects.wrong != 0) weigh_wrong_call();
    if (trace.index().version == 1) {
      doubts_.emplace_back("a trace of version 1 lacks private fields and outer variables");
    } else if (!trace.tables().shows_objects && suspects.wrong != 0) {
      doubts_.emplace_back("a trace at `detail=calls` lacks contents and outer variables");
    }
    if (!notices_json(trace).empty() && suspects.wrong == 0) {
      doubts_.emplace_back("the trace does not hold the whole run");
    }
  }

  Json json() const {
    // With no wrong call, the last module to finish is the program's own.
    const auto finish = [&](CallId id) { return trace_.red(id).finish - 1; };
    std::vector<CallId> modules(modules_.begin(), modules_.end());
    std::ranges::sort(modules, std::greater(), finish);
    const CallId faulty = suspects_.wrong != 0 || modules.empty() ? suspects_.wrong : modules[0];
    const bool has_rivals = suspects_.wrong != 0 ? !modules.empty() : modules.size() != 1;
    const Definition& function = trace_.definition_of(faulty);
    Json json = {{"function", function.name},
                 {"topLevel", suspects_.wrong == 0 || function.is_module()},
                 {"sure", unsure_.empty() && doubts_.empty() && !has_rivals}};
    if (suspects_.wrong != 0) {
      json["call"] = call_json(trace_, trace_.call(faulty), view_);
      json["function"] = json["call"]["function"];
    }
    if (!function.trusted) json["definition"] = definition_json(trace_, function);
    if (const std::string_view source = source_of(trace_, function); !source.empty()) {
      json["source"] = valid_utf8(source);
    }
    json["modules"] = json["right"] = json["unsure"] = Json::array();
    for (const CallId id : modules) {
      json["modules"].push_back({{"file", trace_.definition_of(id).name}, {"call", id}});
    }
    for (const CallId id : right_)
      json["right"].push_back(call_json(trace_, trace_.call(id), view_));
    for (const auto& [why, calls] : unsure_) {
      for (const CallId id : calls) {
        json["unsure"].emplace_back(call_json(trace_, trace_.call(id), view_))["why"] = why;
      }
    }
    json["doubts"] = doubts_;
    json["paragraphs"] = verdict_paragraphs(json);
    return json;
  }

 private:
  void doubt(CallId id, const std::string& why) {
    if (doubted_.size() < kMostListed && doubted_.insert(id).second) unsure_[why].push_back(id);
  }

  void weigh(CallId id) {
    const Standing standing = suspects_.standings[id];
    const Definition& function = trace_.definition_of(id);
    // What a module sets up outlasts the call that loaded it, however right that looked.
    if (standing != Standing::outside && function.is_module() && !function.trusted) {
      modules_.insert(id);
    } else if (standing == Standing::skipped) {
      doubt(id, "you skipped it");
    } else if (standing == Standing::wrong) {
      doubt(id, "it is wrong too, and ran meanwhile");
    } else if (standing == Standing::right) {
      if (right_.size() < kMostListed) right_.push_back(id);
      if (doubted_.size() < kMostListed) weigh_right_call(trace_.call(id));
    } else if (standing == Standing::cleared && has_unseen_effect(trace_, id)) {
      doubt(suspects_.vouchers[id], kUnseenEffect);
    } else if (standing != Standing::outside && has_unseen_source(trace_, id)) {
      weigh_untraced_call(id, standing == Standing::cleared ? suspects_.vouchers[id] : 0);
    }
  }

  // Such a call may also have changed what a later one gives.
  void weigh_untraced_call(CallId id, CallId voucher) {
    if (voucher == 0) unseen_source_ = id;
    if (last_voucher_ != 0 && last_voucher_ != voucher) doubt(last_voucher_, kUnseenEffect);
    last_voucher_ = voucher;
  }

  void weigh_right_call(const Call& call) {
    for (const std::string& gap : gaps_of(trace_, call)) doubt(call.id, gap);
    for (const OuterValue& outer : outer_state(trace_, call).values) {
      const CallId maker = suspects_.vouchers[outer.owner];
      if (maker == 0 || maker == call.id || outer.constant) continue;
      doubt(maker, "its equation does not show the variables of a function that it made");
    }
  }

  void weigh_wrong_call() {
    const Call call = trace_.call(suspects_.wrong);
    doubts_ = gaps_of(trace_, call);
    if (unseen_source_ != 0) {
      doubts_.push_back(fmt::format("it used the result of `{}`, whose own state was not recorded",
                                    printable(trace_.call(unseen_source_).name())));
    }
    if (suspects_.waited) doubts_.emplace_back("other code ran while the call waited");
    if (shows_later_outcome(trace_, call, suspects_.until)) {
      doubts_.emplace_back("it left a promise that other code settled");
    }
    for (const OuterValue& outer : outer_state(trace_, call).values) {
      if (!outer.constant || !outer.own || !outer.before) continue;
      if (trace_.datum(outer.before->code).type == Datum::Type::function) continue;
      doubts_.push_back(fmt::format("it takes {} as given, from the top level of {}",
                                    valid_utf8(outer.variable->name),
                                    trace_.tables().definitions[outer.variable->definition].name));
    }
  }

  const TraceFile& trace_;
  const Suspects& suspects_;
  View view_;
  CallId unseen_source_ = 0;  // a call with one, that no right call covers
  CallId last_voucher_ = 0;   // the right call above the latest call with one
  std::vector<CallId> right_;
  std::set<CallId> modules_;
  std::set<CallId> doubted_;
  std::map<std::string, std::vector<CallId>> unsure_;  // by the reason
  std::vector<std::string> doubts_;                    // that are about no other call
};

}  // namespace

Json verdict_json(const TraceFile& trace, const Suspects& suspects, View view) {
  return Verdict(trace, suspects, view).json();
}

}  // namespace hopstage::trace
