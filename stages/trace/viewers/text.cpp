#include "stages/trace/viewers/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "schema/base/text.hpp"
#include "stages/trace/viewers/text_lines.hpp"

namespace hopstage::trace {
namespace {

std::string place_text(const Json& hop, std::string_view margin) {
  std::string text = fmt::format("{}{}", margin, text_of(hop, "how"));
  if (hop.contains("position")) {
    text += ", at " + label(hop["position"]) + "\n" +
            indented(text_of(hop["position"], "excerpt"), margin);
  } else {
    text += '\n';
  }
  if (hop.contains("call")) text += fmt::format("{}in {}\n", margin, numbered(hop["call"]));
  return text;
}

std::string part_title(const Json& step) {
  const std::string part = printable(text_of(step, "part"));
  return step.contains("value") ? part + " is " + text_of(step, "value") : part;
}

std::string members_text(const Json& members) {
  std::string text;
  for (const Json& member : members) {
    text += fmt::format("  {}: {}\n", printable(text_of(member, "path")), text_of(member, "value"));
  }
  return text;
}

std::string frame_text(const Json& frame, bool with_excerpt) {
  const Json& call = frame["call"];
  std::string text = fmt::format("  {}{}  [call {}]\n",
                                 frame.contains("how") ? text_of(frame, "how") + " by " : "",
                                 text_of(call, "left"), count_of(call, "id"));
  if (!frame.contains("position")) return text;
  text += "    at " + label(frame["position"]) + "\n";
  return with_excerpt ? text + indented(text_of(frame["position"], "excerpt"), "    ") : text;
}

std::string cycle_text(const Json& cycle) {
  std::string text = fmt::format(
      "These calls went round {} times, {}:\n", count_of(cycle, "turns"),
      cycle["repeats"].get<bool>() ? "and came back to the same inputs" : "each calling the next");
  for (Json frame : cycle["frames"]) {
    frame.erase("how");
    text += frame_text(frame, true);
  }
  text += fmt::format("The last time round was\n  {}  [call {}]\n", text_of(cycle["last"], "left"),
                      count_of(cycle["last"], "id"));
  if (cycle.contains("entry"))
    text += "The cycle was entered from\n" + frame_text(cycle["entry"], true);
  return text;
}

std::string loop_text(const Json& loop) {
  std::string text = fmt::format("A loop had turned at least {} times in\n  {}\n",
                                 count_of(loop, "turns"), numbered(loop["call"]));
  if (loop.contains("position")) {
    text += "at " + label(loop["position"]) + "\n" +
            indented(loop.value("source", text_of(loop["position"], "excerpt")), "  ");
  }
  if (!loop["calls"].empty()) text += "Its last whole turn made these calls:\n";
  for (const Json& call : loop["calls"]) text += "  " + numbered(call) + "\n";
  return text;
}

}  // namespace

std::string observe_text(const Json& result) {
  std::string text;
  if (result.contains("functions")) {
    for (const Json& row : result["functions"]) {
      std::string where = "trusted";
      if (row.contains("definition")) {
        where = label(row["definition"]);
      } else if (row.contains("module")) {
        where += ", in " + printable(text_of(row, "module"));
      }
      text += fmt::format("{:>10}  {:<24}  {}\n", count_of(row, "calls"),
                          printable(text_of(row, "name")), where);
    }
    return text.empty() ? "No function was called.\n" : text;
  }
  for (const Json& call : result["calls"]) {
    const std::uint64_t count = call.value("count", std::uint64_t{1});
    std::string remark = count > 1 ? fmt::format(", {} times", count) : "";
    if (call.contains("resembles")) {
      remark = fmt::format(", like call {} as far as was recorded", count_of(call, "resembles"));
    }
    text +=
        fmt::format("{}  [call {}{}]\n", text_of(call, "equation"), count_of(call, "id"), remark);
  }
  if (result["more"].get<bool>()) text += "There are more: narrow the query, or raise --limit.\n";
  return text.empty() ? "No call matches.\n" : text;
}

std::string trail_text(const Json& result) {
  const Json& start = result["start"];
  std::string text;
  if (start["from"] == "output") {
    text = fmt::format("Output {} of {}: {}\n", count_of(start, "number"),
                       count_of(start, "outputs"), start.value("text", "see its call"));
  } else if (start["from"] == "error") {
    text = "Uncaught " + text_of(start, "text") + "\n";
  }
  if (start.contains("call")) {
    const Json& call = start["call"];
    text += numbered(call) + "\n";
    const char* place =
        start["from"] == "error" && call.contains("returnedAt") ? "returnedAt" : "site";
    if (call.contains(place)) {
      text += "  at " + label(call[place]) + "\n" + indented(text_of(call[place], "excerpt"), "  ");
    }
  }
  for (const Json& step : result["steps"]) {
    text += "\n<- " + part_title(step) + "\n" + place_text(step, "   ");
    if (step.contains("origin"))
      text += "   and before that:\n" + place_text(step["origin"], "     ");
  }
  if (!result["parts"].empty()) text += "\nTo go on, add a part to the command:\n";
  for (const Json& part : result["parts"]) {
    text += fmt::format("  {}: {}", part_title(part), text_of(part, "how"));
    if (part.contains("position")) text += ", at " + label(part["position"]);
    if (part.contains("call")) text += ", in " + printable(text_of(part["call"], "function"));
    text += '\n';
  }
  return text;
}

std::string stack_text(const Json& result) {
  const std::string reason = text_of(result, "reason");
  if (reason == "finished") return "The program finished, with no uncaught error.\n";
  std::string text = reason == "error"    ? "Uncaught " + text_of(result, "error") + "\n"
                     : reason == "exited" ? "The program exited in these calls:\n"
                                          : "The calls that were open when the trace ends:\n";
  if (result["frames"].empty()) {
    text += reason == "error" ? "  No traced call threw it.\n" : "  None.\n";
  }
  std::uint64_t depth = 0;
  for (const Json& frame : result["frames"]) {
    if (count_of(frame, "depth") != depth) {
      text += fmt::format("  … {} more calls\n", count_of(result, "omitted"));
    }
    depth = count_of(frame, "depth") + 1;
    text += frame_text(frame, depth <= 2);
  }
  return text;
}

std::string nonterm_text(const Json& result) {
  const std::string reason = text_of(result, "reason");
  if (reason == "finished") return "The program finished, and so did all its calls.\n";
  if (reason == "error") return "The program ended in an uncaught error, which `stack` shows.\n";
  std::string text = reason == "overflow"  ? "The stack overflowed.\n"
                     : reason == "waiting" ? "The program ran out of things to do.\n"
                                           : "The run was interrupted.\n";
  if (result.contains("cycle")) return text + cycle_text(result["cycle"]);
  if (result.contains("loop")) return text + loop_text(result["loop"]);
  if (!result.contains("unfinished")) return text + "No call was running or waiting.\n";
  text += "No cycle or loop was found. These calls had not ended:\n";
  for (const Json& call : result["unfinished"]) text += "  " + numbered(call) + "\n";
  return text;
}

std::string check_text(const Json& result) {
  std::string text = fmt::format("A sound trace of version {}: {} calls in {} bytes.\n\n",
                                 count_of(result, "version"), count_of(result, "calls"),
                                 count_of(result, "bytes"));
  text += fmt::format("{:<12}{:>12}\n", "node", "count");
  for (const auto& [name, count] : result["nodes"].items()) {
    text += fmt::format("{:<12}{:>12}\n", name, count.get<std::uint64_t>());
  }
  text += fmt::format("\n{:<12}{:>12}{:>12}\n", "record", "count", "bytes");
  for (const auto& [name, tally] : result["records"].items()) {
    text += fmt::format("{:<12}{:>12}{:>12}\n", name, count_of(tally, "count"),
                        count_of(tally, "bytes"));
  }
  return text;
}

std::string show_call_text(const Json& result) {
  const Json& call = result["call"];
  std::string text = numbered(call) + "\n" + whereabouts(call) + source_text(call);
  if (!result["parts"].empty()) text += "\nTo open a part, add it to the command:\n";
  return text + members_text(result["parts"]);
}

std::string part_text(const Json& result) {
  std::string text = printable(text_of(result, "path")) + " is " + text_of(result, "value") + "\n";
  text += members_text(result["members"]);
  return result.value("cut", false) ? text + "  … and more, which was not recorded\n" : text;
}

}  // namespace hopstage::trace
