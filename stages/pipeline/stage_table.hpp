// The stages that a server or a command offers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "stages/stage.hpp"

namespace hopstage {

class StageTable {
 public:
  static StageTable built_in();

  // Takes the place of a stage of the same name.
  void add(Stage stage);
  const Stage* find(std::string_view name) const;
  const std::vector<Stage>& stages() const { return stages_; }

 private:
  std::vector<Stage> stages_;
};

}  // namespace hopstage
