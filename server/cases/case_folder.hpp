// The folders `NAME.cases/` beside a user's stages: which cases they hold, and in which files.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace hopstage {

struct StageCase {
  static constexpr std::string_view kFindings = ".findings";
  static constexpr std::string_view kMessages = ".messages";
  static constexpr std::string_view kError = ".error";
  static constexpr std::string_view kPipeline = ".pipeline";
  static constexpr std::string_view kReport = ".report";

  std::string title() const { return stage + "/" + name; }
  // `CASE.findings`, for that ending.
  std::filesystem::path file(std::string_view ending) const;
  std::filesystem::path output_file() const;
  std::filesystem::path report_file(std::string_view report) const;

  std::string stage;
  std::string name;
  std::filesystem::path input;
  std::vector<std::string> reports;  // those that have a file
};

// In order of name. Each of `wanted` is `NAME` or `NAME/CASE`; none means all. Raises `no-cases`,
// or `bad-cases` for a file that would never be compared.
std::vector<StageCase> find_cases(const std::filesystem::path& folder,
                                  const std::vector<std::string>& wanted);

}  // namespace hopstage
