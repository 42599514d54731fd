#include "stages/trace/viewers/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "schema/base/text.hpp"

namespace hopstage::trace {
namespace {

std::string text_of(const Json& json, const char* key) { return json.value(key, ""); }
std::uint64_t count_of(const Json& json, const char* key) { return json[key].get<std::uint64_t>(); }

std::string label(const Json& position) {
  const std::string file = printable(text_of(position, "file"));
  if (!position.contains("line")) return fmt::format("{}@{}", file, count_of(position, "offset"));
  return fmt::format("{}:{}:{}", file, count_of(position, "line"), count_of(position, "column"));
}

// Source keeps its tabs, and loses what a terminal would act on.
std::string indented(std::string_view lines, std::string_view margin) {
  std::string text;
  while (!lines.empty()) {
    std::string_view line = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(std::min(line.size() + 1, lines.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    text += margin;
    for (std::size_t tab = 0; (tab = line.find('\t')) != std::string_view::npos;) {
      text += printable(line.substr(0, tab)) + '\t';
      line.remove_prefix(tab + 1);
    }
    text += printable(line) + '\n';
  }
  return text;
}

std::string numbered(const Json& call) {
  return fmt::format("{}  [call {}]", text_of(call, "equation"), count_of(call, "id"));
}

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
    text += fmt::format("{}  [call {}{}]\n", text_of(call, "equation"), count_of(call, "id"),
                        count > 1 ? fmt::format(", {} times", count) : "");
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
    const Json& call = frame["call"];
    text += fmt::format("  {}  [call {}]\n", text_of(call, "left"), count_of(call, "id"));
    if (frame.contains("position")) {
      text += "    at " + label(frame["position"]) + "\n";
      if (depth <= 2) text += indented(text_of(frame["position"], "excerpt"), "    ");
    }
  }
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

std::string question_text(const Json& result) {
  return fmt::format("{}\n  Is that right? ({} suspects) ", text_of(result["question"], "equation"),
                     count_of(result, "suspects"));
}

std::string verdict_text(const Json& result) {
  const Json& verdict = result["verdict"];
  const std::string name = printable(text_of(verdict, "function"));
  std::string text = verdict["topLevel"].get<bool>()
                         ? "No call was wrong, so a fault is in the top level of " + name +
                               ", or in trusted code.\n"
                         : "The fault is in " + name + ":\n  " + numbered(verdict["call"]) + "\n";
  if (!verdict["topLevel"].get<bool>()) {
    text += verdict["right"].empty() ? "is wrong, and no call under it is.\n"
                                     : "is wrong, though these calls under it are right:\n";
    for (const Json& call : verdict["right"]) text += "  " + text_of(call, "equation") + "\n";
  }
  if (!verdict["unsure"].empty()) text += "It may instead be in a call that you skipped:\n";
  for (const Json& call : verdict["unsure"]) text += "  " + numbered(call) + "\n";
  if (verdict.contains("definition") && !verdict["topLevel"].get<bool>()) {
    text += "\n" + label(verdict["definition"]) + "\n" + indented(text_of(verdict, "source"), "  ");
  }
  if (verdict.contains("call") && verdict["call"].contains("returnedAt")) {
    const Json& position = verdict["call"]["returnedAt"];
    text += "\nThe wrong call ended at " + label(position) + "\n" +
            indented(text_of(position, "excerpt"), "");
  }
  return text;
}

}  // namespace hopstage::trace
