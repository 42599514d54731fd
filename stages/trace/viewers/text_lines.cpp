#include "stages/trace/viewers/text_lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "schema/base/text.hpp"
#include "stages/trace/viewers/text.hpp"

namespace hopstage::trace {

std::string text_of(const Json& json, const char* key) { return json.value(key, ""); }
std::uint64_t count_of(const Json& json, const char* key) { return json[key].get<std::uint64_t>(); }

std::string label(const Json& position) {
  const std::string file = printable(text_of(position, "file"));
  if (!position.contains("line")) return fmt::format("{}@{}", file, count_of(position, "offset"));
  return fmt::format("{}:{}:{}", file, count_of(position, "line"), count_of(position, "column"));
}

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

std::string whereabouts(const Json& call) {
  std::string text;
  if (call.contains("definition")) text = "defined at " + label(call["definition"]);
  if (call.contains("site"))
    text += (text.empty() ? "called at " : ", called at ") + label(call["site"]);
  if (!text.empty()) text = "  " + text + "\n";
  for (const Json& gap : call["gaps"])
    text += "  Not all is known: " + gap.get<std::string>() + ".\n";
  return text;
}

std::string source_text(const Json& call) {
  if (!call.contains("source")) return "";
  return "\n" + label(call["definition"]) + "\n" + indented(text_of(call, "source"), "  ");
}

}  // namespace hopstage::trace
