// Which of a project's files have their coverage measured and reported.

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "stages/cover/report/gather.hpp"

namespace hopstage {

// Globs for tests, and for what else is not the project's own running code. `FileFilter` leaves
// them out unless `--include` names them.
inline const std::vector<std::string> kNotCovered = {".*",
                                                     "/coverage/",
                                                     "{test,tests,__tests__}/",
                                                     "/spec/",
                                                     "test.*",
                                                     "test-*.{js,cjs,mjs,ts}",
                                                     "*{.,-,_}test.*",
                                                     "*.spec.*",
                                                     "/*.config.*"};

// What lies under `root`, whatever .gitignore says: compiled code is often listed there.
cover::Project covered_project(const std::filesystem::path& root,
                               const std::vector<std::string>& include,
                               std::vector<std::string> exclude);

}  // namespace hopstage
