#include "stages/trace/viewers/equation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "schema/base/text.hpp"

namespace hopstage::trace {
namespace {

constexpr std::size_t kMostYields = 20;
constexpr std::size_t kMostOutputs = 20;

std::string_view name_of(State state) {
  constexpr std::array<std::string_view, 6> kNames = {"unstarted", "running", "suspended",
                                                      "returned",  "threw",   "closed"};
  return kNames[static_cast<std::size_t>(state)];
}

// What was printed while a traced call was on the stack. A call that pauses is left out, as other
// code prints in the pauses.
std::span<const Event> outputs_of(const TraceFile& trace, const Call& call) {
  const Index& index = trace.index();
  if (index.outputs.empty() || call.callee->trusted || call.callee->is_module()) return {};
  const Offset end = call.finish == 0 ? UINT32_MAX : call.finish;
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

Json changes_of(const TraceFile& trace, const Call& call, View view) {
  Json changes = Json::object();
  if (!call.has_result() || !trace.tables().shows_objects) return changes;
  const auto compare = [&](const std::string& name, Code code) {
    if (trace.is_object(code) && has_changed(trace, code, call.start, call.finish)) {
      changes[valid_utf8(name)] = show(trace, {code, call.finish}, view.width);
    }
  };
  if (shows_receiver(call)) compare("this", call.receiver);
  const std::vector<std::string>& names = call.callee->parameters;
  for (std::size_t index = 0; index < call.arguments.size(); ++index) {
    const bool named = index < names.size() && !names[index].empty();
    compare(named ? names[index] : fmt::format("argument {}", index + 1), call.arguments[index]);
  }
  return changes;
}

std::string joined(const Json& texts) {
  std::string all;
  for (const Json& text : texts) all += (all.empty() ? "" : ", ") + text.get<std::string>();
  return all;
}

std::string left_side(const TraceFile& trace, const Call& call, const Json& json) {
  if (call.callee->is_module()) return "<" + printable(call.name()) + ">";
  std::string side = call.name().empty() ? "<function>" : printable(call.name());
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
  if (json.contains("changes")) {
    for (const auto& [name, value] : json["changes"].items()) {
      text += ", leaving " + printable(name) + " = " + value.get<std::string>();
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

Fingerprint fingerprint_of(const TraceFile& trace, const Call& call, bool exact) {
  Fingerprint print(trace, exact);
  print.add(std::uint64_t{call.definition} << 32U | call.arguments.size() << 4U |
            static_cast<std::uint64_t>(call.state));
  if (call.definition == 0) print.add(call.name());
  const auto add_before_and_after = [&](Code code) {
    print.add(Seen{code, call.start});
    if (call.finish != 0 && is_thing(code) && trace.tables().shows_objects &&
        trace.is_object(code)) {
      print.add(Seen{code, call.finish});
    }
  };
  if (shows_receiver(call)) add_before_and_after(call.receiver);
  for (const Code argument : call.arguments) add_before_and_after(argument);
  if (call.has_result()) print.add(result_of(call));
  if (call.callee->pauses) {
    for (const Event& event : trace.yields(call.id)) {
      print.add(Seen{trace.value_in(event.offset), event.offset});
    }
  }
  const std::span<const Event> outputs = outputs_of(trace, call);
  if (outputs.size() > kMostOutputs) {
    print.add(std::uint64_t{exact ? call.id : outputs.size()});
  } else {
    for (const Event& event : outputs) print.add(trace.output(event).text.kept);
  }
  return print;
}

Json call_json(const TraceFile& trace, const Call& call, View view) {
  Json json = {{"id", call.id},
               {"parent", call.parent},
               {"function", call.name()},
               {"state", name_of(call.state)},
               {"equation", ""},
               {"trusted", call.callee->trusted},
               {"arguments", Json::array()}};
  for (const Code argument : call.arguments) {
    json["arguments"].push_back(show(trace, {argument, call.start}, view.width));
  }
  if (shows_receiver(call)) json["this"] = show(trace, {call.receiver, call.start}, view.width);
  if (call.has_result()) json["result"] = show(trace, result_of(call), view.width);
  const std::span<const Event> yields = trace.yields(call.id);
  for (const Event& event : yields.first(std::min(yields.size(), kMostYields))) {
    json["yields"].push_back(show(trace, {trace.value_in(event.offset), event.offset}, view.width));
  }
  if (yields.size() > kMostYields) {
    json["yields"].push_back(fmt::format("… {} more", yields.size() - kMostYields));
  }
  if (Json changes = changes_of(trace, call, view); !changes.empty()) {
    json["changes"] = std::move(changes);
  }
  if (const auto outputs = outputs_of(trace, call); !outputs.empty()) {
    json["printed"] = printed_by(trace, outputs, view);
  }
  json["left"] = left_side(trace, call, json);
  json["equation"] = equation_of(call, json);
  add_positions(trace, call, json);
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
  if (index.incomplete_bytes > 0) {
    notices.push_back(fmt::format("The last {} bytes are an incomplete chunk, and were not read.",
                                  index.incomplete_bytes));
  }
  return notices;
}

}  // namespace hopstage::trace
