// Files and programs for the doctest suites.
#pragma once

#include <doctest/doctest.h>

#include <memory>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "stages/pipeline/pipeline.hpp"

namespace hopstage::testing {

// Paths are relative to tests/.
std::string tests_path(std::string_view path);
std::string read_fixture(std::string_view path);
// Sorted. `suffix` is how the names end.
std::vector<std::string> list_fixtures(std::string_view folder, std::string_view suffix);

// A request in any dialect, or JavaScript source.
std::unique_ptr<Program> intern_text(std::string_view body, std::string_view file = "test.js");
// Such as "3.7/graph-syntax/factorial".
std::string read_capture(std::string_view name);
std::unique_ptr<Program> intern_capture(std::string_view name);
// They are not part of the repository, so a test of them alone is skipped where they are absent.
bool lacks_large_captures();
// Such as "lodash.graph-syntax".
std::string read_large_capture(const std::string& name);

// The reply to a body.
std::string run_pipeline(std::string_view pipeline, std::string_view body,
                         std::string_view emit = {},
                         const StageTable& stages = StageTable::built_in());

// The code of the Error that `work` raises, or "no error".
template <class Work>
std::string error_code(Work work) {
  try {
    work();
  } catch (const Error& error) {
    return error.code;
  }
  return "no error";
}

}  // namespace hopstage::testing
