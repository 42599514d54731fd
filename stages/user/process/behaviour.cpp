#include "stages/user/process/behaviour.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "schema/base/embedded.hpp"
#include "schema/base/error.hpp"
#include "schema/base/text.hpp"
#include "stages/user/process/child_process.hpp"

namespace hopstage {
namespace {

struct Behaviour {
  bool operator==(const Behaviour& other) const {
    // An uncaught error is printed with its source line, which printing alone changes.
    return ending == other.ending && output == other.output && (failed || errors == other.errors);
  }

  std::string ending;
  std::string output;
  std::string errors;
  bool finished = true;
  bool failed = true;
};

// Keeps what `cover` and `trace` write out of the user's own results.
class ScratchFolder {
 public:
  ScratchFolder() : path_(std::filesystem::temp_directory_path() / "hopstage-check-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) {
      throw Error(500, "cannot-write", "cannot make the folder " + printable(path_));
    }
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Drops stack frames, Node's warnings, which hold its process id, and our runtimes' remarks.
std::string own_lines(const std::string& errors) {
  std::string kept;
  std::istringstream lines(errors);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t indent = line.find_first_not_of(' ');
    const bool frame = indent >= 4 && indent < line.size() && line.compare(indent, 3, "at ") == 0;
    if (!frame && !line.starts_with("(node:") && !line.starts_with("hopstage: "))
      kept += line + '\n';
  }
  return kept;
}

Behaviour behaviour_of(const BehaviourCheck& check, std::string_view source) {
  constexpr std::size_t kMostOutput = 256 << 20;
  Behaviour seen;
  const auto keeper = [](std::string& text) {
    return [&text](std::string_view bytes) {
      if (text.size() > kMostOutput) throw Error(500, "flood", "printed more than 256 MiB");
      text += bytes;
    };
  };
  const ScratchFolder scratch;
  const Command command{
      {"node", "--eval", std::string(embedded_file("stages/user/process/run_in_place.js")), "--",
       check.file, std::string(check.format)},
      {"HOPSTAGE_COVERAGE=" + scratch.path(), "HOPSTAGE_TRACE=" + scratch.path() + "/trace"}};
  const auto time = std::chrono::duration_cast<Deadline::Clock::duration>(check.run_time);
  try {
    const ExitStatus status =
        run_to_end(command, Descriptor::holding(source), keeper(seen.output), keeper(seen.errors),
                   {Deadline::Clock::now() + time, check.cancelled});
    seen.ending = status.text();
    seen.failed = status != ExitStatus();
  } catch (const Error& error) {
    if (error.code != "flood" && error.code != "stage-timeout") throw;
    return {.ending = error.code == "flood" ? error.message : "ran out of time (--run-timeout)",
            .finished = false};
  }
  seen.errors = own_lines(seen.errors);
  return seen;
}

std::string first_difference(std::string_view stream, std::string_view before,
                             std::string_view after) {
  if (before == after) return {};
  const auto same = before.substr(0, std::ranges::mismatch(before, after).in1 - before.begin());
  const std::size_t start = same.rfind('\n') + 1;
  const auto line = [&](std::string_view text) -> std::string {
    // A long line is shown from just before the difference.
    constexpr std::size_t kLead = 40;
    const std::size_t from = std::max(start + kLead, same.size()) - kLead;
    if (from == text.size()) return "(nothing)";
    return (from > start ? "..." : "") +
           quoted_excerpt(text.substr(from, text.find('\n', from) - from));
  };
  return fmt::format("  line {} of {}\n    before: {}\n    after:  {}\n",
                     std::ranges::count(same, '\n') + 1, stream, line(before), line(after));
}

std::string differences(const Behaviour& before, const Behaviour& after) {
  std::string text;
  if (before.ending != after.ending) {
    text = fmt::format("  before, it {}; after, it {}\n", before.ending, after.ending);
  }
  if (!after.finished) return text;
  text += first_difference("standard output", before.output, after.output);
  if (!after.failed) return text + first_difference("standard error", before.errors, after.errors);
  std::istringstream lines(after.errors);
  for (std::string line; std::getline(lines, line);) {
    const std::string_view word = std::string_view(line).substr(0, line.find_first_of(" :"));
    if (word.ends_with("Error")) return text + "  " + printable(line.substr(0, 200)) + "\n";
  }
  return text;
}

}  // namespace

Verdict check_behaviour(const BehaviourCheck& check) {
  const auto after = [&](std::string_view pipeline) {
    return behaviour_of(check, check.transform(pipeline).view());
  };
  const Buffer transformed = check.transform(check.pipeline);
  const Behaviour before = behaviour_of(check, check.source);
  if (!before.finished) return {false, "cannot be checked, as it " + before.ending + "\n"};
  const Behaviour last = behaviour_of(check, transformed.view());
  if (last == before) {
    return {true, before.failed ? "same, though it " + before.ending + "\n" : "same\n"};
  }
  if (const Behaviour again = behaviour_of(check, check.source); again != before) {
    return {false,
            "cannot be checked, as two runs with no stage differ\n" + differences(before, again)};
  }
  for (std::size_t start = 0;;) {
    const std::size_t end = check.pipeline.find('+', start);
    const Behaviour now =
        end == std::string_view::npos ? last : after(check.pipeline.substr(0, end));
    if (now != before) {
      return {false,
              fmt::format("changed by {}\n{}", printable(check.pipeline.substr(start, end - start)),
                          differences(before, now))};
    }
    start = end + 1;
  }
}

}  // namespace hopstage
