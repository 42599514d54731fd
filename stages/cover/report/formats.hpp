// The forms of a coverage report.
#pragma once

#include "stages/cover/report/file_coverage.hpp"

namespace hopstage::cover {

std::string text_table(const Coverage& coverage);
std::string lcov_text(const Coverage& coverage);
// As Istanbul's coverage-final.json.
std::string istanbul_json(const Coverage& coverage);

}  // namespace hopstage::cover
