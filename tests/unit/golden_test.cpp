// Each tests/golden/PIPELINE/CASE.js (or .mjs, or .request) goes through that pipeline, and
// CASE.expected holds all that comes out: the messages and reports, and the program if it
// changed. A case named fail_* must fail, and any other must not.
//
// HOPSTAGE_REWRITE_GOLDENS=1 rewrites the expected files.

#include <filesystem>
#include <fstream>

#include "tests/support/fixtures.hpp"

namespace hopstage::testing {
namespace golden_test {

namespace fs = std::filesystem;

Outcome compile_text(std::string_view body, Job job, std::string_view emit) {
  Buffer bytes(body);
  job.emit = emit;
  return compile(bytes, job, StageTable::built_in());
}

std::string outcome_of(const std::string& pipeline, const fs::path& path) {
  const std::string body = read_fixture(path.string());
  const std::string file = path.filename();
  const Job job{.pipeline = pipeline, .file = file};
  const Job identity{.pipeline = "identity", .file = file};

  std::string text;
  const Outcome outcome = compile_text(body, job, "");
  for (const Message& message : outcome.messages) text += "// " + message.line() + "\n";
  for (const Report& report : outcome.reports) {
    // Pages and terminal output have tests of their own.
    if (!report.content_type.starts_with("application/json")) continue;
    Buffer written;
    report.append_to(written);
    text += "// report " + report.name + "\n" + std::string(written.view());
  }
  // The program is printed only after it has been written out and interned again.
  const Outcome form = compile_text(body, job, "json");
  const std::string after(compile_text(form.body.view(), identity, "formatted").body.view());
  const bool changed = after != compile_text(body, identity, "formatted").body.view();
  // A stage's runtime comes last, and has tests of its own.
  const std::string without_runtime = after.substr(0, after.find("\nfunction hopstage$"));
  return text + (changed ? without_runtime : "// the program is unchanged\n");
}

void check_case(const std::string& pipeline, fs::path path) {
  INFO(path.string());
  std::string actual;
  bool failed = false;
  try {
    actual = outcome_of(pipeline, path);
  } catch (const Error& error) {
    actual = error.text();
    failed = true;
  }
  REQUIRE_MESSAGE(failed == path.filename().string().starts_with("fail_"), actual);
  path.replace_extension(".expected");
  if (std::getenv("HOPSTAGE_REWRITE_GOLDENS") != nullptr) {
    std::ofstream(tests_path(path.string()), std::ios::binary) << actual;
  }
  CHECK(actual == read_fixture(path.string()));
}

TEST_CASE("golden cases") {
  int count = 0;
  for (const fs::path folder : list_fixtures("golden", "")) {
    for (const fs::path path : list_fixtures(folder.string(), "")) {
      if (path.extension() == ".expected") continue;
      check_case(folder.filename(), path);
      ++count;
    }
  }
  CHECK(count > 0);
}

}  // namespace golden_test
}  // namespace hopstage::testing
