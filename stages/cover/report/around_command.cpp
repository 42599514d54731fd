#include "stages/cover/around_command.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cstdlib>

#include "stages/cover/report/formats.hpp"
#include "stages/cover/report/gather.hpp"

namespace hopstage::cover {
namespace {

// nyc names its counts by a UUID, and they would be added to ours.
constexpr const char* kCountsNames[] = {"hopstage-*.json", "hopstage-*.lost",
                                        R"(????????-????-4???-????-????????????.json)"};

// The folder may be one that the user keeps other files in.
void remove_counts(const std::filesystem::path& folder) {
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
    const std::string name = entry.path().filename();
    const auto matches = [&](const char* glob) { return fnmatch(glob, name.c_str(), 0) == 0; };
    if (std::ranges::any_of(kCountsNames, matches)) std::filesystem::remove(entry);
  }
}

std::string table_of_counts(const std::filesystem::path& folder, const Project& project) {
  const Coverage coverage = gather_coverage(folder, project);
  std::string text;
  for (const Error& error : coverage.left_out) text += error.text();
  return text + text_table(coverage);
}

}  // namespace

CommandPart before_command() {
  const char* const given = std::getenv("HOPSTAGE_COVERAGE");
  const std::filesystem::path folder =
      std::filesystem::absolute(given != nullptr && *given != '\0' ? given : ".nyc_output");
  remove_counts(folder);
  return {.variables = {"HOPSTAGE_COVERAGE=" + folder.string()},
          .skips_tests = true,
          .conclude = std::bind_front(table_of_counts, folder)};
}

}  // namespace hopstage::cover
