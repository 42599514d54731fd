#include "stages/pipeline/stage_table.hpp"

#include <algorithm>

namespace hopstage {

// Each is defined in the file or folder of its name.
Stage identity_stage();
Stage js2http_stage();
Stage stats_stage();
Stage match_stage();
Stage cover_stage();
Stage highlight_stage();
Stage trace_stage();

StageTable StageTable::built_in() {
  StageTable table;
  table.stages_ = {
      identity_stage(),  js2http_stage(), stats_stage(), cover_stage(),
      highlight_stage(), trace_stage(),   match_stage(),
  };
  return table;
}

void StageTable::add(Stage stage) {
  const auto same = std::ranges::find(stages_, stage.name, &Stage::name);
  (same != stages_.end() ? *same : stages_.emplace_back()) = std::move(stage);
}

const Stage* StageTable::find(std::string_view name) const {
  const auto found = std::ranges::find(stages_, name, &Stage::name);
  return found != stages_.end() ? &*found : nullptr;
}

}  // namespace hopstage
