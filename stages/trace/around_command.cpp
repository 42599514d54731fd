#include "stages/trace/around_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "schema/base/shell_word.hpp"
#include "schema/base/text.hpp"

namespace hopstage::trace {
namespace {

namespace fs = std::filesystem;

// An earlier trace may be renamed, but it keeps its time and size.
using TraceMark = std::pair<fs::file_time_type, std::uintmax_t>;

std::multimap<TraceMark, fs::path> traces_named_after(const fs::path& wanted) {
  const std::string stem = (wanted.extension() == ".hat" ? wanted.stem() : wanted.filename());
  std::multimap<TraceMark, fs::path> traces;
  std::error_code failure;
  for (const fs::directory_entry& entry : fs::directory_iterator(wanted.parent_path(), failure)) {
    const std::string name = entry.path().filename();
    const bool is_named_so =
        entry.path() == wanted || (name.starts_with(stem + ".") && name.ends_with(".hat"));
    if (!is_named_so || !entry.is_regular_file(failure)) continue;
    traces.emplace(TraceMark(entry.last_write_time(failure), entry.file_size(failure)), entry);
  }
  return traces;
}

std::string opening_commands(const fs::path& wanted,
                             const std::multimap<TraceMark, fs::path>& earlier) {
  std::string lines;
  for (const auto& [mark, path] : traces_named_after(wanted)) {
    if (earlier.contains(mark)) continue;
    lines += fmt::format("  hopstage trace view {}\n", shell_word(fs::proximate(path).string()));
  }
  if (lines.empty()) return "No trace was left at " + printable(wanted.string()) + "\n";
  const bool is_one = std::ranges::count(lines, '\n') == 1;
  return (is_one ? "To open the trace:\n" : "To open the trace of each process:\n") + lines;
}

}  // namespace

CommandPart before_command() {
  const char* const given = std::getenv("HOPSTAGE_TRACE");
  const fs::path wanted = fs::absolute(given != nullptr && *given != '\0' ? given : "trace.hat");
  return {.variables = {"HOPSTAGE_TRACE=" + wanted.string()},
          .conclude = [wanted, earlier = traces_named_after(wanted)](const auto& /*project*/) {
            return opening_commands(wanted, earlier);
          }};
}

}  // namespace hopstage::trace
