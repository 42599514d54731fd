// `trail`: from an output, an error or a call, back to what produced any part of it.

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <functional>
#include <nlohmann/json.hpp>

#include "schema/base/error.hpp"
#include "stages/trace/viewers/equation.hpp"
#include "stages/trace/viewers/failure.hpp"
#include "stages/trace/viewers/origin.hpp"

namespace hopstage::trace {
namespace {

constexpr std::size_t kMostHopsShown = 20;

class Trail {
 public:
  Trail(const TraceFile& trace, View view) : trace_(trace), view_(view) {}

  Json start(TrailStart start) {
    using From = TrailStart::From;
    const std::vector<Event>& outputs = trace_.index().outputs;
    Json json = {{"from", "call"}};
    const bool wants_error = start.from == From::error || start.from == From::last_event;
    if (const auto failure = wants_error ? find_failure(trace_) : std::nullopt) {
      json = {{"from", "error"}, {"text", show(trace_, failure->error, view_.width)}};
      current_ = failure->thrower;
    } else if (start.from == From::error) {
      throw Error(404, "no-error", "the run did not end in an uncaught error");
    } else if (start.from == From::call) {
      current_ = trace_.call(start.number).id;
    } else {
      const std::uint64_t number = start.from == From::output ? start.number : outputs.size();
      if (number == 0 || number > outputs.size()) {
        throw Error(404, "no-such-output",
                    fmt::format("there is no output {}: the trace has {}",
                                std::max<std::uint64_t>(number, 1), outputs.size()))
            .hint("To start from a call, find its number with `observe`, and give --call NUMBER.");
      }
      const Output output = trace_.output(outputs[number - 1]);
      json = {{"from", "output"}, {"number", number}, {"outputs", outputs.size()}};
      if (output.stream != 0) json["text"] = show_text(output.text, view_.width);
      current_ = outputs[number - 1].call;
    }
    if (current_ != 0) json["call"] = call_json(trace_, trace_.call(current_), view_);
    return json;
  }

  Json step(const std::string& part) {
    Json json = describe(part);
    current_ = json.contains("call") ? json["call"]["id"].get<CallId>() : 0;
    return json;
  }

  Json parts() const {
    Json all = Json::array();
    if (current_ == 0) return all;
    for (const std::string& part : names_of_parts(trace_.call(current_))) {
      if (all.size() < view_.limit) all.push_back(describe(part));
    }
    return all;
  }

 private:
  static std::vector<std::string> names_of_parts(const Call& call) {
    std::vector<std::string> names;
    const bool is_global = call.definition == 0 && call.site->global && !call.site->on.empty();
    if (shows_receiver(call) && !is_global) names.emplace_back("this");
    for (std::size_t index = 1; index <= call.arguments.size(); ++index) {
      names.push_back(std::to_string(index));
    }
    if (call.has_result() && !call.callee->is_module()) names.emplace_back("result");
    if (call.parent != 0) names.emplace_back("caller");
    return names;
  }

  [[noreturn]] void refuse(const std::string& part, std::string_view why) const {
    throw Error(400, "bad-part", fmt::format("cannot follow {}: {}", quoted_excerpt(part), why))
        .hint(
            "A part is an argument's number, `this`, `result` or `caller`. "
            "Add members as in `1[0]` or `result.name`.");
  }

  Json hop_json(const Hop& hop, bool with_call) const {
    Json json = {{"how", hop.how}};
    if (hop.inside != nullptr) json["position"] = position_json(trace_, *hop.inside, hop.at);
    if (with_call && hop.call != 0) json["call"] = call_json(trace_, trace_.call(hop.call), view_);
    return json;
  }

  std::pair<int, Seen> own_part(const Call& call, const std::string& part,
                                std::string_view head) const {
    if (head == "this" && call.receiver != kUndefined) {
      return {kReceiverPart, {call.receiver, call.start}};
    }
    if (head == "result" && call.has_result()) return {kResultPart, result_of(call)};
    std::size_t number = 0;
    const char* end = head.data() + head.size();
    if (std::from_chars(head.data(), end, number).ptr != end || number == 0 ||
        number > call.arguments.size()) {
      refuse(part,
             call_json(trace_, call, view_)["equation"].get<std::string>() + " has no such part");
    }
    return {static_cast<int>(number - 1), {call.arguments[number - 1], call.start}};
  }

  // Moves `value` to the member that the path names.
  std::vector<Hop> hops_of_member(const std::string& part, std::string_view path,
                                  Seen& value) const {
    Code holder = value.code;
    Contents::Member member{};
    while (!path.empty()) {
      const bool bracketed = path[0] == '[';
      const std::size_t end = std::min(path.find_first_of(bracketed ? "]" : ".[", 1), path.size());
      if (bracketed ? end == path.size() : path[0] != '.') refuse(part, "it is not a path");
      const std::string_view key = path.substr(1, end - 1);
      path.remove_prefix(end + (bracketed ? 1 : 0));
      const std::optional<Contents> contents = contents_of(trace_, value);
      const Contents::Member* found = contents ? find_member(trace_, *contents, key) : nullptr;
      if (found == nullptr) {
        refuse(part, fmt::format("{} shows no member {}", show(trace_, value, view_.width),
                                 quoted_excerpt(key)));
      }
      holder = value.code;
      member = *found;
      value.code = member.value;
    }
    if (const Offset assigned = assignment_of(trace_, holder, member, value.moment)) {
      const CallId during = trace_.call_at(assigned);
      return {{.call = during, .how = "assigned", .produces = true}};
    }
    if (const std::optional<Hop> making = making_of(trace_, value.code)) return {*making};
    Hop hop = making_of(trace_, holder).value_or(Hop());
    hop.how = "part of an object that comes from here";
    return {hop};
  }

  Json describe(const std::string& part) const {
    if (current_ == 0) refuse(part, "the trail has left the traced calls");
    const Call call = trace_.call(current_);
    Json json = {{"part", part}};
    if (part == "caller") {
      if (call.parent == 0) refuse(part, "nothing traced made this call");
      const Definition* inside =
          call.site != nullptr ? &trace_.definition_of(call.parent) : nullptr;
      json.update(hop_json({call.parent, inside != nullptr ? "called here" : "called back", inside,
                            inside != nullptr ? call.site->at : 0},
                           true));
      return json;
    }
    const std::size_t split = std::min(part.find_first_of(".["), part.size());
    auto [number, value] = own_part(call, part, std::string_view(part).substr(0, split));
    const std::vector<Hop> hops =
        split == part.size() ? hops_of_part(trace_, call, number, value.code)
                             : hops_of_member(part, std::string_view(part).substr(split), value);
    const auto producer = std::find_if(hops.begin(), hops.end() - 1, std::mem_fn(&Hop::produces));
    json["value"] = show(trace_, value, view_.width);
    Hop main = *producer;
    const Hop origin = making_of(trace_, value.code).value_or(hops.back());
    // `return [x]` both makes the object and returns it.
    if (origin.call == main.call && origin.at == main.at) main.how = origin.how;
    json.update(hop_json(main, true));
    json["via"] = Json::array();
    for (auto hop = hops.begin(); hop != producer && json["via"].size() < kMostHopsShown; ++hop) {
      json["via"].push_back(hop_json(*hop, false));
    }
    if (origin.call != main.call || origin.at != main.at) json["origin"] = hop_json(origin, true);
    return json;
  }

  const TraceFile& trace_;
  View view_;
  CallId current_ = 0;
};

}  // namespace

Json trail(const TraceFile& trace, TrailStart start, const std::vector<std::string>& parts,
           View view) {
  Trail trail(trace, view);
  Json json = {{"start", trail.start(start)}, {"steps", Json::array()}};
  for (const std::string& part : parts) json["steps"].push_back(trail.step(part));
  json["parts"] = trail.parts();
  json["notices"] = notices_json(trace);
  return json;
}

}  // namespace hopstage::trace
