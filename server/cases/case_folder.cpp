#include "server/cases/case_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "schema/base/error.hpp"
#include "schema/base/text.hpp"
#include "schema/parse/file_kind.hpp"

namespace hopstage {
namespace {

using std::filesystem::path;

constexpr std::string_view kCasesEnding = ".cases";
constexpr std::string_view kOutputEnding = ".output";

// Less what editors leave about.
std::set<path> entries_of(const path& folder) {
  std::set<path> entries;
  std::error_code failure;
  for (std::filesystem::directory_iterator entry(folder, failure), end; entry != end;
       entry.increment(failure)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with('.') && !name.starts_with('#') && !name.ends_with('~')) {
      entries.insert(entry->path().lexically_normal());
    }
  }
  if (failure) {
    throw Error(500, "cannot-read",
                fmt::format("cannot read {}: {}", printable(folder.native()), failure.message()));
  }
  return entries;
}

bool is_case_input(const path& file) {
  return (has_javascript_extension(file.native()) || file.extension() == ".request") &&
         file.stem().extension() != kOutputEnding;
}

// Modules that the inputs import, notes, and what says that the inputs are modules.
bool is_beside_cases(const path& file) {
  return file.filename().native().starts_with('_') || file.extension() == ".md" ||
         file.filename() == "package.json";
}

Error bad_cases(const path& file, std::string_view fault) {
  return Error(400, "bad-cases", fmt::format("{} {}", printable(file.native()), fault))
      .hint(
          "A case is an input, CASE.js, and any of CASE.output.js, CASE.findings, CASE.messages, "
          "CASE.error, CASE.REPORT.report and CASE.pipeline. Start any other name with `_`.");
}

// A report's name may have dots, as may a case's.
void give_report_to_case(const path& file, std::map<std::string, StageCase>& cases) {
  const std::string stem = file.stem();
  for (std::size_t dot = stem.rfind('.'); dot != std::string::npos;
       dot = stem.rfind('.', dot - 1)) {
    const auto owner = cases.find(stem.substr(0, dot));
    if (owner != cases.end()) return owner->second.reports.push_back(stem.substr(dot + 1));
  }
  throw bad_cases(file, "belongs to no case");
}

std::vector<StageCase> cases_in(const path& folder) {
  std::set<path> files = entries_of(folder);
  std::erase_if(files, is_beside_cases);
  std::map<std::string, StageCase> by_name;
  for (const path& file : files) {
    if (!is_case_input(file)) continue;
    if (!by_name.emplace(file.stem(), StageCase{folder.stem(), file.stem(), file}).second) {
      throw bad_cases(file, "has the name of another case");
    }
  }
  for (const auto& [name, found] : by_name) {
    for (const path& file : {found.input, found.output_file(), found.file(StageCase::kFindings),
                             found.file(StageCase::kMessages), found.file(StageCase::kError),
                             found.file(StageCase::kPipeline)}) {
      files.erase(file);
    }
  }
  for (const path& file : files) {
    if (file.extension() != StageCase::kReport) throw bad_cases(file, "belongs to no case");
    give_report_to_case(file, by_name);
  }
  if (by_name.empty()) throw bad_cases(folder, "holds no case");
  std::vector<StageCase> cases;
  cases.reserve(by_name.size());
  for (auto& [name, found] : by_name) cases.push_back(std::move(found));
  return cases;
}

void check_names_a_case(const std::string& name, const std::vector<StageCase>& cases,
                        const std::vector<std::string>& stages) {
  std::vector<std::string> known = stages;
  for (const StageCase& found : cases) known.push_back(found.title());
  if (std::ranges::count(known, name) > 0) return;
  throw Error(400, "no-cases", fmt::format("{} names no case", quoted_excerpt(name)))
      .hint(suggest_nearest(name, std::vector<std::string_view>(known.begin(), known.end())));
}

}  // namespace

path StageCase::file(std::string_view ending) const {
  return input.parent_path() / (name + std::string(ending));
}

path StageCase::output_file() const {
  const std::string ending = input.extension() == ".request" ? ".js" : input.extension();
  return file(std::string(kOutputEnding) + ending);
}

path StageCase::report_file(std::string_view report) const {
  return file(fmt::format(".{}{}", report, kReport));
}

std::vector<StageCase> find_cases(const path& folder, const std::vector<std::string>& wanted) {
  std::vector<std::string> stages;
  std::vector<StageCase> cases;
  for (const path& entry : entries_of(folder)) {
    if (entry.extension() != kCasesEnding) continue;
    const std::string& stage = stages.emplace_back(entry.stem());
    const auto is_for_stage = [&](const std::string& name) {
      return name.substr(0, name.find('/')) == stage;
    };
    if (wanted.empty() || std::ranges::any_of(wanted, is_for_stage)) {
      std::ranges::move(cases_in(entry), std::back_inserter(cases));
    }
  }
  if (stages.empty()) {
    throw Error(400, "no-cases",
                fmt::format("{} has no folder NAME.cases", printable(folder.native())))
        .hint("Put a program in NAME.cases/CASE.js beside the stage NAME, and run with --update.");
  }
  for (const std::string& name : wanted) check_names_a_case(name, cases, stages);
  std::erase_if(cases, [&](const StageCase& found) {
    return !wanted.empty() && std::ranges::count(wanted, found.stage) == 0 &&
           std::ranges::count(wanted, found.title()) == 0;
  });
  return cases;
}

}  // namespace hopstage
