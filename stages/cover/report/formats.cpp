#include "stages/cover/report/formats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "schema/base/text.hpp"

namespace hopstage::cover {
namespace {

// "3-7, 12". A run goes on across lines that have no statement.
std::string uncovered_lines(const FileCoverage& file) {
  constexpr std::size_t kRoom = 30;
  const auto lines = file.lines();
  std::string text;
  for (std::size_t first = 0; first < lines.size(); ++first) {
    if (lines[first].second != 0) continue;
    if (text.size() > kRoom) return text + ", ...";
    std::size_t last = first;
    while (last + 1 < lines.size() && lines[last + 1].second == 0) ++last;
    text += fmt::format("{}{}", text.empty() ? "" : ", ", lines[first].first);
    if (last != first) text += fmt::format("-{}", lines[last].first);
    first = last;
  }
  return text;
}

void append_lcov_record(std::string& text, const std::string& name, const FileCoverage& file) {
  const Summary summary(file);
  text += fmt::format("TN:\nSF:{}\n", printable(name));
  // lcov knows a function by its name alone.
  std::map<std::string_view, int> namesakes;
  std::string counts;
  for (const CountedFunction& function : file.functions) {
    std::string unique = printable(function.name);
    if (const int number = ++namesakes[function.name]; number > 1) {
      unique += fmt::format("~{}", number);
    }
    text += fmt::format("FN:{},{}\n", function.declaration.start.line, unique);
    counts += fmt::format("FNDA:{},{}\n", function.count, unique);
  }
  text +=
      fmt::format("{}FNF:{}\nFNH:{}\n", counts, summary.functions.total, summary.functions.covered);
  for (const auto& [line, count] : file.lines()) text += fmt::format("DA:{},{}\n", line, count);
  text += fmt::format("LF:{}\nLH:{}\n", summary.lines.total, summary.lines.covered);
  for (std::size_t block = 0; block < file.branchings.size(); ++block) {
    const CountedBranching& branching = file.branchings[block];
    for (std::size_t index = 0; index < branching.branches.size(); ++index) {
      text += fmt::format("BRDA:{},{},{},{}\n", branching.range.start.line, block, index,
                          branching.branches[index].count);
    }
  }
  text += fmt::format("BRF:{}\nBRH:{}\nend_of_record\n", summary.branches.total,
                      summary.branches.covered);
}

nlohmann::json json_of(Position position) {
  nlohmann::json json = {{"line", position.line}, {"column", position.column}};
  if (position.column == Position::kLineEnd) json["column"] = nullptr;
  return json;
}

nlohmann::json json_of(const Range& range) {
  return {{"start", json_of(range.start)}, {"end", json_of(range.end)}};
}

nlohmann::json json_of(const std::string& path, const FileCoverage& file) {
  nlohmann::json json = {{"path", path}};
  for (const char* section : {"statementMap", "fnMap", "branchMap", "s", "f", "b"}) {
    json[section] = nlohmann::json::object();
  }
  const auto add_row = [&](const char* map, const char* counts, nlohmann::json row,
                           nlohmann::json count) {
    const std::string key = std::to_string(json[map].size());
    json[map][key] = std::move(row);
    json[counts][key] = std::move(count);
  };
  for (const CountedRange& statement : file.statements) {
    add_row("statementMap", "s", json_of(statement.range), statement.count);
  }
  for (const CountedFunction& function : file.functions) {
    add_row("fnMap", "f",
            {{"name", function.name},
             {"decl", json_of(function.declaration)},
             {"loc", json_of(function.body)},
             {"line", function.body.start.line}},
            function.count);
  }
  for (const CountedBranching& branching : file.branchings) {
    nlohmann::json places = nlohmann::json::array();
    nlohmann::json counts = nlohmann::json::array();
    for (const CountedRange& branch : branching.branches) {
      places.push_back(json_of(branch.range));
      counts.push_back(branch.count);
    }
    add_row("branchMap", "b",
            {{"type", branching.type},
             {"loc", json_of(branching.range)},
             {"locations", std::move(places)},
             {"line", branching.range.start.line}},
            std::move(counts));
  }
  return json;
}

}  // namespace

std::string text_table(const Coverage& coverage) {
  constexpr std::string_view kTotal = "All files";
  std::size_t width = kTotal.size();
  for (const auto& entry : coverage.files) {
    width = std::max(width, printable(coverage.name_of(entry.first)).size());
  }
  std::string text = fmt::format("{:{}}", "File", width);
  for (const std::string_view title : Summary::kTitles) text += fmt::format(" {:>10}", title);
  text += "  Uncovered lines\n";
  const auto add_row = [&](std::string_view name, const Summary& summary, const std::string& rest) {
    text += fmt::format("{:{}}", name, width);
    for (const Tally& tally : summary.columns()) text += fmt::format(" {:9.2f}%", tally.percent());
    text += rest.empty() ? "\n" : "  " + rest + "\n";
  };
  for (const auto& [path, file] : coverage.files) {
    add_row(printable(coverage.name_of(path)), Summary(file), uncovered_lines(file));
  }
  add_row(kTotal, Summary(coverage), "");
  return text;
}

std::string lcov_text(const Coverage& coverage) {
  std::string text;
  for (const auto& [path, file] : coverage.files) {
    append_lcov_record(text, coverage.name_of(path), file);
  }
  return text;
}

std::string istanbul_json(const Coverage& coverage) {
  nlohmann::json json = nlohmann::json::object();
  for (const auto& [path, file] : coverage.files) json[path] = json_of(path, file);
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace hopstage::cover
