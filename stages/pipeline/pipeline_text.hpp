// Reads `stage+stage;option=value;option=value+stage`.
#pragma once

#include <string_view>
#include <vector>

#include "stages/pipeline/stage_table.hpp"

namespace hopstage {

struct Step {
  const Stage* stage;  // in the table that was given
  Options options;     // with the defaults filled in
};

// The text is split first and percent-decoded afterwards, so `%2B` and `%3B` are plain text.
// Raises `unknown-stage` (404), or `unknown-option`, `bad-option`, `bad-pipeline` (400), or
// `pipeline-too-long` (413).
std::vector<Step> parse_pipeline(std::string_view text, const StageTable& table,
                                 const Limits& limits = {});

}  // namespace hopstage
