#include "stages/trace/viewers/equation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <span>

#include "schema/base/error.hpp"
#include "schema/base/text.hpp"
#include "stages/trace/reader/variables.hpp"

namespace hopstage::trace {
namespace {

constexpr std::size_t kMostYields = 20;
constexpr std::size_t kMostOutputs = 20;
constexpr std::size_t kMostOuterShown = 8;
constexpr CallId kMostCallsBelow = 200;

std::string_view name_of(State state) {
  constexpr std::array<std::string_view, 6> kNames = {"unstarted", "running", "suspended",
                                                      "returned",  "threw",   "closed"};
  return kNames[static_cast<std::size_t>(state)];
}

// What was printed while a traced call was on the stack. A call that pauses is left out, as other
// code prints in the pauses.
std::span<const Event> printing_of(const TraceFile& trace, const Call& call) {
  const Index& index = trace.index();
  if (index.outputs.empty() || call.callee->trusted || call.callee->is_module()) return {};
  const Offset end = call.end();
  const auto first = std::ranges::lower_bound(index.outputs, call.start, {}, &Event::offset);
  if (first == index.outputs.end() || first->offset > end || call.callee->pauses) return {};
  return {first, std::ranges::lower_bound(first, index.outputs.end(), end, {}, &Event::offset)};
}

std::string printed_by(const TraceFile& trace, std::span<const Event> outputs, View view) {
  Text all{.cut = outputs.size() > kMostOutputs};
  for (const Event& event : outputs.first(std::min(outputs.size(), kMostOutputs))) {
    const Output output = trace.output(event);
    all.kept += output.text.kept;
    if (output.text.cut || output.stream == 0) {
      all.cut = true;
      break;
    }
  }
  return show_text(all, view.width);
}

// `console` and `fs` read better by name than by contents.
bool is_namespace(const TraceFile& trace, const Call& call) {
  if (call.definition != 0 || call.site == nullptr || call.site->on.empty()) return false;
  const auto contents = contents_of(trace, {call.receiver, call.start});
  if (!contents) return call.site->global && trace.datum(call.receiver).type >= Datum::Type::object;
  const bool is_plain = contents->shape == Shape::plain;
  return contents->shape == Shape::opaque ? call.site->global
                                          : is_plain && find_member(trace, *contents, call.name());
}

Emphasis emphasis_of(const TraceFile& trace, const Call& call) {
  Emphasis emphasis;
  emphasis.own.insert(call.callee->members.begin(), call.callee->members.end());
  std::set<std::uint32_t> functions;
  const CallId last = std::min(trace.call_count() - call.id, kMostCallsBelow) + call.id;
  for (CallId id = call.id + 1; id <= last && trace.red(id).start < call.end(); ++id) {
    if (!functions.insert(trace.red(id).definition).second) continue;
    const std::vector<std::string>& members = trace.definition_of(id).members;
    emphasis.below.insert(members.begin(), members.end());
  }
  return emphasis;
}

// What an equation says after its result.
struct Surroundings {
  struct Named {
    std::string name;
    Seen value;
    Offset since = 0;  // for a change within an object
  };

  std::vector<Named> read;
  std::vector<Named> left;
};

Surroundings surroundings_of(const TraceFile& trace, const Call& call) {
  Surroundings found;
  std::map<std::string, int> uses;
  const auto distinct = [&](const std::string& name) {
    const int count = ++uses[name];
    return valid_utf8(count == 1 ? name : fmt::format("{} ({})", name, count));
  };
  std::set<Code> given;
  const auto compare = [&](const std::string& name, Code code) {
    if (!trace.is_object(code)) return;
    given.insert(code);
    if (call.has_result() && has_changed(trace, code, call.start, call.finish)) {
      found.left.push_back({distinct(name), {code, call.finish}, call.start});
    }
  };
  if (shows_receiver(call)) compare("this", call.receiver);
  const std::vector<std::string>& names = call.callee->parameters;
  for (std::size_t index = 0; index < call.arguments.size(); ++index) {
    const bool named = index < names.size() && !names[index].empty();
    compare(named ? names[index] : fmt::format("argument {}", index + 1), call.arguments[index]);
  }

  std::vector<OuterValue> outer = outer_state(trace, call).values;
  std::ranges::stable_sort(outer, {}, &OuterValue::constant);
  for (const auto& [variable, owner, own, constant, before, after] : outer) {
    const bool keeps_object =
        before && (!after || after->code == before->code) && trace.is_object(before->code);
    // A callback's `this` is often the call's own, and is shown already.
    if ((constant && !own) ||
        (keeps_object && !given.insert(before->code).second && !(own && variable->name != "this")))
      continue;
    const bool is_other_this = variable->name == "this" && shows_receiver(call);
    const std::string name = distinct(is_other_this ? "outer this" : variable->name);
    if (before) found.read.push_back({name, *before});
    if (after) found.left.push_back({name, *after, keeps_object ? before->moment : 0});
  }
  return found;
}

std::vector<Part> parts_of(const TraceFile& trace, const Call& call) {
  std::vector<Part> parts;
  const auto add = [&](const std::string& name, Seen value) {
    parts.push_back({name, name, value});
  };
  if (shows_receiver(call)) add("this", {call.receiver, call.start});
  for (std::size_t index = 0; index < call.arguments.size(); ++index) {
    add(std::to_string(index + 1), {call.arguments[index], call.start});
  }
  if (call.has_result() && !call.callee->is_module()) add("result", result_of(call));
  const Surroundings surroundings = surroundings_of(trace, call);
  for (const auto& read : surroundings.read) {
    add(read.name == "result" ? "with.result" : read.name, read.value);
  }
  for (const auto& left : surroundings.left) add("leaving." + left.name, left.value);
  return parts;
}

void add_inputs(const TraceFile& trace, const Call& call, const OuterState& outer,
                Fingerprint& print) {
  const bool by_name = call.definition == 0 || print.likeness() == Likeness::across_runs;
  print.add(std::uint64_t{by_name ? 0 : call.definition} << 32U | call.arguments.size());
  if (by_name) print.add(call.name());
  if (shows_receiver(call)) print.add(Seen{call.receiver, call.start});
  for (const Code argument : call.arguments) print.add(Seen{argument, call.start});
  for (const OuterValue& value : outer.values) {
    if (!value.before) continue;
    if (is_function_with_state(trace, value.before->code)) print.add(Gap::properties);
    if (value.constant) continue;
    print.add(value.variable->name);
    print.add(*value.before);
  }
}

void add_outputs(const TraceFile& trace, const Call& call, const OuterState& outer,
                 Fingerprint& print) {
  print.add(static_cast<std::uint64_t>(call.state));
  const auto add_as_left = [&](Code code) {
    if (call.has_result() && is_thing(code) && trace.tables().shows_objects &&
        trace.is_object(code)) {
      print.add(Seen{code, call.finish});
    }
  };
  if (shows_receiver(call)) add_as_left(call.receiver);
  std::ranges::for_each(call.arguments, add_as_left);
  for (const OuterValue& value : outer.values) {
    if (!value.after) continue;
    print.add(value.variable->name);
    print.add(*value.after);
  }
  if (call.has_result()) print.add(result_of(call));
  if (call.callee->pauses) {
    for (const Event& event : trace.yields(call.id)) {
      print.add(Seen{trace.value_in(event.offset), event.offset});
    }
  }
  const std::span<const Event> outputs = printing_of(trace, call);
  for (const Event& event : outputs.first(std::min(outputs.size(), kMostOutputs))) {
    const Output output = trace.output(event);
    print.add(output.text.kept);
    if (output.text.cut || output.stream == 0) print.add(Gap::cut);
  }
  if (outputs.size() > kMostOutputs) {
    print.add(std::uint64_t{print.likeness() == Likeness::exact ? call.id : outputs.size()});
    print.add(Gap::cut);
  }
}

template <class... Sides>
Fingerprint fingerprint_from(const TraceFile& trace, const Call& call, Likeness likeness,
                             Sides... sides) {
  Fingerprint print(trace, likeness);
  const OuterState outer = outer_state(trace, call);
  (sides(trace, call, outer, print), ...);
  if (outer.cut) print.add(Gap::cut);
  if (!hidden_state(trace, call).empty()) print.add(Gap::hidden);
  const std::vector<Pause>& pauses = trace.index().pauses;
  const auto pause = std::ranges::upper_bound(pauses, call.start, {}, &Pause::to);
  if (pause != pauses.end() && pause->from < call.end()) print.add(Gap::paused);
  return print;
}

std::string joined(const Json& texts) {
  std::string all;
  for (const Json& text : texts) all += (all.empty() ? "" : ", ") + text.get<std::string>();
  return all;
}

// Such as `, main.js:3`.
std::string place_of(const TraceFile& trace, const Definition& function) {
  const Module& module = trace.tables().modules[function.module];
  const std::string file = ", " + printable(module.file.substr(module.file.rfind('/') + 1));
  if (module.lines == nullptr || function.trusted) return file;
  return fmt::format("{}:{}", file, module.lines->point(function.at).line + 1);
}

std::string left_side(const TraceFile& trace, const Call& call, const Json& json) {
  if (call.callee->is_module()) return "<" + printable(call.name()) + ">";
  std::string side = call.name().empty() ? "<function>" : printable(call.name());
  if (call.callee->anonymous) side = "<" + side + place_of(trace, *call.callee) + ">";
  if (json.contains("this")) {
    const std::string& key = call.callee->key;
    side =
        (is_namespace(trace, call) ? printable(call.site->on) : json["this"].get<std::string>()) +
        "." + (key.empty() ? side : printable(key));
  }
  if (call.callee->kind == "getter") return side;
  const bool is_new =
      call.site != nullptr ? call.site->constructs : call.callee->kind == "constructor";
  return (is_new ? "new " : "") + side + "(" + joined(json["arguments"]) + ")";
}

std::string equation_of(const Call& call, const Json& json) {
  auto text = json["left"].get<std::string>();
  switch (call.state) {
    case State::returned:
      if (!call.callee->is_module()) text += " = " + json["result"].get<std::string>();
      break;
    case State::threw:
      text += " throws " + json["result"].get<std::string>();
      break;
    case State::unstarted:
      text += " has not started";
      break;
    case State::closed:
      text += " was left without a result";
      break;
    default:
      text += call.state == State::running ? " has not returned" : " is suspended";
  }
  if (json.contains("yields")) text += ", yielding " + joined(json["yields"]);
  if (json.contains("printed")) text += ", printing " + json["printed"].get<std::string>();
  for (const auto& [member, word] : {std::pair("with", "with"), std::pair("changes", "leaving")}) {
    if (!json.contains(member)) continue;
    std::size_t shown = 0;
    for (const auto& [name, value] : json[member].items()) {
      if (shown++ == kMostOuterShown) break;
      text += fmt::format(", {} {} = {}", word, printable(name), value.get<std::string>());
    }
    if (shown > kMostOuterShown) {
      text += fmt::format(", {} {} more", word, json[member].size() - kMostOuterShown);
    }
  }
  return text;
}

void add_positions(const TraceFile& trace, const Call& call, Json& json) {
  if (call.site != nullptr) {
    json["site"] = position_json(trace, trace.definition_of(call.parent), call.site->at);
  }
  if (call.definition == 0) return;
  json["module"] = trace.tables().modules[call.callee->module].file;
  if (call.callee->trusted) return;
  json["definition"] = definition_json(trace, *call.callee);
  if (call.returned_at != nullptr) {
    json["returnedAt"] = position_json(trace, *call.callee, call.returned_at->at);
  } else if (call.thrown_at != 0) {
    json["returnedAt"] = position_json(trace, *call.callee, call.thrown_at - 1);
  }
}

}  // namespace

bool shows_receiver(const Call& call) {
  return call.receiver != kUndefined && (call.definition == 0 || call.callee->uses_this);
}

Fingerprint inputs_of(const TraceFile& trace, const Call& call, Likeness likeness) {
  return fingerprint_from(trace, call, likeness, add_inputs);
}

Fingerprint outputs_of(const TraceFile& trace, const Call& call, Likeness likeness) {
  return fingerprint_from(trace, call, likeness, add_outputs);
}

Fingerprint fingerprint_of(const TraceFile& trace, const Call& call, Likeness likeness) {
  return fingerprint_from(trace, call, likeness, add_inputs, add_outputs);
}

std::vector<std::string> gaps_of(const TraceFile& trace, const Call& call) {
  constexpr std::pair<Gap, std::string_view> kPhrases[] = {
      {Gap::cut, "a value was too large to record whole"},
      {Gap::no_contents, "the contents of an object were not recorded"},
      {Gap::unknown, "a value was not recorded"},
      {Gap::getter, "the value behind a getter was not recorded"},
      {Gap::properties, "the properties of a function were not recorded"},
      {Gap::unsettled, "a promise was not seen to settle"},
      {Gap::paused, "recording was paused during the call"}};
  const Fingerprint print = fingerprint_of(trace, call, Likeness::exact);
  std::vector<std::string> gaps;
  for (const auto& [gap, phrase] : kPhrases) {
    if (print.has(gap)) gaps.emplace_back(phrase);
  }
  if (print.has(Gap::hidden)) {
    gaps.push_back(
        fmt::format("it uses `{}`, which was not recorded", printable(hidden_state(trace, call))));
  }
  const bool constructs =
      call.site != nullptr ? call.site->constructs : call.callee->kind == "constructor";
  if (call.callee->uses_this && call.receiver == kUndefined && !constructs &&
      !call.callee->members.empty()) {
    gaps.emplace_back("its `this` was not recorded, and may be the global object");
  }
  return gaps;
}

Json call_json(const TraceFile& trace, const Call& call, View view) {
  Json json = {{"id", call.id},
               {"parent", call.parent},
               {"function", call.name()},
               {"state", name_of(call.state)},
               {"equation", ""},
               {"trusted", call.callee->trusted},
               {"arguments", Json::array()}};
  Emphasis emphasis = emphasis_of(trace, call);
  const auto text_of = [&](Seen value) { return show(trace, value, view.width, emphasis); };
  for (const Code argument : call.arguments)
    json["arguments"].push_back(text_of({argument, call.start}));
  if (shows_receiver(call)) json["this"] = text_of({call.receiver, call.start});
  if (call.has_result()) json["result"] = text_of(result_of(call));
  const std::span<const Event> yields = trace.yields(call.id);
  for (const Event& event : yields.first(std::min(yields.size(), kMostYields))) {
    json["yields"].push_back(show(trace, {trace.value_in(event.offset), event.offset}, view.width));
  }
  if (yields.size() > kMostYields) {
    json["yields"].push_back(fmt::format("… {} more", yields.size() - kMostYields));
  }
  const Surroundings surroundings = surroundings_of(trace, call);
  for (const auto& read : surroundings.read) json["with"][read.name] = text_of(read.value);
  for (const auto& left : surroundings.left) {
    emphasis.changed_since = left.since;
    json["changes"][left.name] = text_of(left.value);
  }
  if (const auto outputs = printing_of(trace, call); !outputs.empty()) {
    json["printed"] = printed_by(trace, outputs, view);
  }
  json["left"] = left_side(trace, call, json);
  json["equation"] = equation_of(call, json);
  add_positions(trace, call, json);
  return json;
}

Json part_json(const TraceFile& trace, const Call& call, std::string_view path, View view) {
  std::vector<Part> parts = parts_of(trace, call);
  std::optional<Seen> value;
  for (std::string_view rest = path; !rest.empty();) {
    const auto part = std::ranges::find_if(parts, [&](const Part& each) {
      const std::size_t end = each.step.size();
      return rest.starts_with(each.step) &&
             (rest.size() == end || rest[end] == '.' || rest[end] == '[');
    });
    if (part == parts.end()) {
      throw Error(400, "bad-part",
                  fmt::format("cannot open {}: call {} shows no {}", quoted_excerpt(path), call.id,
                              quoted_excerpt(rest)))
          .hint(
              "A part is an argument's number, `this`, `result`, a variable's name or "
              "`leaving.NAME`. Add members as in `1[0]` or `result.name`.");
    }
    rest.remove_prefix(part->step.size());
    value = part->value;
    parts = parts_of(trace, *value);
  }
  const Emphasis emphasis = emphasis_of(trace, call);
  const auto contents = value ? contents_of(trace, *value) : std::nullopt;
  Json json = {{"path", valid_utf8(path)},
               {"value", value ? Json(show(trace, *value, view.width, emphasis))
                               : call_json(trace, call, view)["equation"]},
               {"members", Json::array()},
               {"cut", parts.size() > view.limit || (contents && contents->cut)}};
  for (const Part& part : std::span(parts).first(std::min(parts.size(), view.limit))) {
    json["members"].push_back({{"name", part.name},
                               {"path", valid_utf8(path) + part.step},
                               {"value", show(trace, part.value, view.width, emphasis)},
                               {"opens", !parts_of(trace, part.value).empty()}});
  }
  return json;
}

Json position_json(const TraceFile& trace, const Definition& inside, std::uint32_t offset) {
  const Module& module = trace.tables().modules[inside.module];
  Json json = {{"file", module.file}, {"module", inside.module}, {"offset", offset}};
  if (module.lines != nullptr) {
    const LineIndex::Point point = module.lines->point(offset);
    json["line"] = point.line + 1;
    json["column"] = point.column + 1;
    json["excerpt"] = valid_utf8(module.lines->excerpt(offset));
  }
  return json;
}

Json definition_json(const TraceFile& trace, const Definition& definition) {
  Json json = position_json(trace, definition, definition.at);
  json["start"] = definition.start;
  json["end"] = definition.end;
  return json;
}

Json notices_json(const TraceFile& trace) {
  const Index& index = trace.index();
  Json notices = Json::array();
  if (index.stopped == Stopped::size_cap) {
    notices.push_back(fmt::format(
        "The recording reached its size cap after {} calls, and the program went on without it. "
        "To record more, raise `;cap=`, or use `;trust=` or `;detail=calls`.",
        trace.call_count()));
  } else if (index.stopped == Stopped::lost_place) {
    notices.push_back("The recorder lost its place, and the program went on without it.");
  } else if (!index.ended) {
    notices.push_back(
        "The trace has no end mark: the program was killed, or is still running. "
        "Its last calls may be missing.");
  }
  if (!index.pauses.empty()) {
    notices.push_back(
        "The recording was paused for part of the run, and has no calls from that part.");
  }
  if (index.incomplete_bytes > 0) {
    notices.push_back(fmt::format("The last {} bytes are an incomplete chunk, and were not read.",
                                  index.incomplete_bytes));
  }
  return notices;
}

}  // namespace hopstage::trace
