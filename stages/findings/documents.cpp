#include "stages/findings/documents.hpp"

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "schema/base/memory_account.hpp"
#include "schema/base/text.hpp"

namespace hopstage {
namespace {

using Json = nlohmann::ordered_json;

Json point_json(const PlacedFinding::Point& point) {
  if (point.line == 0) return {{"offset", point.offset}};
  return {{"offset", point.offset}, {"line", point.line}, {"column", point.column}};
}

void add_range(Json& object, const PlacedFinding::Range& range) {
  object["begin"] = point_json(range.begin);
  object["end"] = point_json(range.end);
}

Json fix_json(const PlacedFinding& finding) {
  Json fix = Json::object();
  if (!finding.fix_description.empty()) fix["description"] = finding.fix_description;
  for (const PlacedFinding::Edit& edit : finding.edits) {
    Json& added = fix["edits"].emplace_back();
    add_range(added, edit.range);
    added["text"] = edit.text;
  }
  return fix;
}

Json sarif_artifact(const std::string& file) {
  const std::filesystem::path path = std::filesystem::path(file).lexically_normal();
  const std::string encoded =
      boost::urls::encode(path.native(), boost::urls::unreserved_chars + '/');
  return {{"uri", path.is_absolute() ? "file://" + encoded : encoded}};
}

// SARIF reads `{0}` as a placeholder, and `[text](target)` as a link.
Json sarif_message(std::string_view text) {
  const bool may_link = text.find("](") != std::string_view::npos;
  std::string escaped;
  for (const char letter : text) {
    if (letter == '{' || letter == '}') escaped += letter;
    if (may_link && (letter == '[' || letter == ']' || letter == '\\')) escaped += '\\';
    escaped += letter;
  }
  return {{"text", escaped}};
}

Json sarif_region(const PlacedFinding::Range& range) {
  const auto& [begin, end] = range;
  if (begin.line == 0) {
    return {{"byteOffset", begin.offset}, {"byteLength", end.offset - begin.offset}};
  }
  return {{"startLine", begin.line},
          {"startColumn", begin.column},
          {"endLine", end.line},
          {"endColumn", end.column}};
}

Json sarif_fix(const PlacedFinding& finding) {
  Json change{{"artifactLocation", sarif_artifact(finding.file)}};
  for (const PlacedFinding::Edit& edit : finding.edits) {
    change["replacements"].push_back(
        {{"deletedRegion", sarif_region(edit.range)}, {"insertedContent", {{"text", edit.text}}}});
  }
  Json fix = Json::object();
  if (!finding.fix_description.empty()) fix["description"] = sarif_message(finding.fix_description);
  fix["artifactChanges"].push_back(std::move(change));
  return fix;
}

Json sarif_result(const PlacedFinding& finding, std::size_t rule) {
  Json location{{"artifactLocation", sarif_artifact(finding.file)}};
  if (finding.range) location["region"] = sarif_region(*finding.range);
  Json result{{"ruleId", valid_utf8(finding.code)},
              {"ruleIndex", rule},
              {"level", name_of(finding.severity)},
              {"message", sarif_message(finding.message)}};
  result["locations"][0]["physicalLocation"] = std::move(location);
  if (!finding.edits.empty()) result["fixes"].push_back(sarif_fix(finding));
  return result;
}

}  // namespace

std::string findings_json(std::span<const PlacedFinding> findings) {
  Json document{{"findings", Json::array()}};
  for (const PlacedFinding& finding : findings) {
    MemoryAccount::check();
    Json entry{{"file", valid_utf8(finding.file)},
               {"stage", valid_utf8(finding.stage)},
               {"severity", name_of(finding.severity)},
               {"code", valid_utf8(finding.code)},
               {"message", finding.message}};
    if (finding.range) add_range(entry, *finding.range);
    if (!finding.edits.empty()) entry["fix"] = fix_json(finding);
    if (finding.fixed) entry["fixed"] = true;
    if (!finding.not_fixed.empty()) entry["not_fixed"] = finding.not_fixed;
    document["findings"].push_back(std::move(entry));
  }
  return document.dump(2) + "\n";
}

std::string findings_sarif(std::span<const PlacedFinding> findings) {
  Json rules = Json::array();
  Json results = Json::array();
  std::map<std::string_view, std::size_t> rule_of_code;
  for (const PlacedFinding& finding : findings) {
    MemoryAccount::check();
    const auto [rule, is_new] = rule_of_code.emplace(finding.code, rules.size());
    if (is_new) rules.push_back({{"id", valid_utf8(finding.code)}});
    results.push_back(sarif_result(finding, rule->second));
  }
  Json run;
  run["tool"]["driver"] = {{"name", "hopstage"}, {"rules", std::move(rules)}};
  run["columnKind"] = "utf16CodeUnits";
  run["newlineSequences"] = {"\r\n", "\n", "\r", "\u2028", "\u2029"};
  run["results"] = std::move(results);
  Json log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}};
  log["runs"].push_back(std::move(run));
  return log.dump(2) + "\n";
}

}  // namespace hopstage
