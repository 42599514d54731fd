// The texts of the viewers that name a fault: `detect` and `diff`.

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "schema/base/text.hpp"
#include "stages/trace/viewers/text.hpp"
#include "stages/trace/viewers/text_lines.hpp"

namespace hopstage::trace {
namespace {

std::string function_title(const Json& holder) {
  const std::string name = printable(text_of(holder, "function"));
  return holder["topLevel"].get<bool>() ? "the top level of " + name : name;
}

Json paragraph(std::string text, Json calls = Json::array(), Json modules = Json::array()) {
  return {{"text", std::move(text)}, {"calls", std::move(calls)}, {"modules", std::move(modules)}};
}

Json wrong_call_paragraphs(const Json& verdict) {
  const char* const start =
      verdict["sure"].get<bool>() ? "The fault is in " : "Unsure. The fault may be in ";
  Json all = Json::array(
      {paragraph(start + function_title(verdict) + ":", Json::array({verdict["call"]}))});
  all.push_back(paragraph(!verdict["right"].empty()
                              ? "is wrong, though these calls during it are right:"
                          : verdict["unsure"].empty() ? "is wrong, and no call under it is."
                                                      : "is wrong.",
                          verdict["right"]));
  if (!verdict["modules"].empty()) {
    all.push_back(
        paragraph("It may instead be in the top level of:", Json::array(), verdict["modules"]));
  }
  return all;
}

Json top_level_paragraph(const Json& verdict) {
  if (verdict["sure"].get<bool>()) {
    return paragraph("No call was wrong, so a fault is in " + function_title(verdict) +
                     ", or in trusted code.");
  }
  const std::string text = "Unsure. No call was found wrong, so the fault may be in trusted code";
  return paragraph(text + (verdict["modules"].empty() ? "." : ", or the top level of:"),
                   Json::array(), verdict["modules"]);
}

std::string ending_text(const Json& call) {
  if (!call.contains("returnedAt")) return "";
  return "\nThe wrong call ended at " + label(call["returnedAt"]) + "\n" +
         indented(text_of(call["returnedAt"], "excerpt"), "");
}

std::string both_runs(const Json& pair) {
  const auto line = [&](const char* run) {
    return pair.contains(run) ? numbered(pair[run]) : "no further call";
  };
  return "  good: " + line("good") + "\n  bad:  " + line("bad") + "\n";
}

std::string difference_text(const Json& difference) {
  const Json& bad = difference["bad"];
  std::string text =
      fmt::format("Given the same, {} {}:\n{}{}", function_title(bad),
                  difference["kind"] == "result" ? "has another result" : "makes other calls",
                  both_runs(difference), whereabouts(bad));
  if (difference.contains("part") && text_of(difference["part"], "path") != "result") {
    const Json& part = difference["part"];
    text +=
        fmt::format("They differ in {}:\n  good: {}\n  bad:  {}\n",
                    printable(text_of(part, "path")), text_of(part, "good"), text_of(part, "bad"));
  }
  if (difference.contains("parting")) {
    text += "The first calls under them that differ:\n" + both_runs(difference["parting"]);
  }
  if (!difference["edited"].get<bool>() && bad.contains("source")) {
    text +=
        "Unsure: its text is the same in both runs, so the cause is something that it depends "
        "on.\n";
  }
  return text + source_text(bad) + ending_text(bad);
}

}  // namespace

std::string question_text(const Json& result) {
  const Json& call = result["question"];
  return fmt::format("{}\n{}  Is that right? ({} suspects) ", text_of(call, "equation"),
                     whereabouts(call), count_of(result, "suspects"));
}

Json verdict_paragraphs(const Json& verdict) {
  Json all = verdict.contains("call") ? wrong_call_paragraphs(verdict)
                                      : Json::array({top_level_paragraph(verdict)});
  for (const Json& doubt : verdict["doubts"]) {
    all.push_back(
        paragraph("The cause may lie elsewhere, as " + printable(doubt.get<std::string>()) + "."));
  }
  std::string why;
  for (const Json& call : verdict["unsure"]) {
    if (call["why"] != why) {
      why = text_of(call, "why");
      all.push_back(paragraph("It may instead be in such a call, as " + why + ":"));
    }
    all.back()["calls"].push_back(call);
  }
  return all;
}

std::string verdict_text(const Json& result) {
  const Json& verdict = result["verdict"];
  std::string text;
  for (const Json& each : verdict["paragraphs"]) {
    text += text_of(each, "text") + "\n";
    for (const Json& call : each["calls"]) text += "  " + numbered(call) + "\n";
    for (const Json& module : each["modules"])
      text += "  " + printable(text_of(module, "file")) + "\n";
  }
  return verdict.contains("call") ? text + source_text(verdict) + ending_text(verdict["call"])
                                  : text;
}

std::string diff_text(const Json& result) {
  const Json& differences = result["differences"];
  std::string text =
      differences.empty()
          ? fmt::format(
                "No difference was found in the {} calls that had the same inputs in both runs.\n",
                count_of(result, "compared"))
          : difference_text(differences[0]);
  if (differences.size() > 1) text += "\nOther functions that differ:\n";
  for (std::size_t index = 1; index < differences.size(); ++index) {
    text += "  " + numbered(differences[index]["bad"]) + "\n";
  }
  if (result["edited"].empty() || (!differences.empty() && differences[0]["edited"].get<bool>()))
    return text;
  text += "\nThe text of these differs:\n";
  for (const Json& edited : result["edited"]) {
    text += fmt::format("  {}, at {}\n", function_title(edited), label(edited["definition"]));
  }
  return text;
}

}  // namespace hopstage::trace
