// The stages that a command offers: those compiled in, and those in the folder of --stages.

#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "stages/pipeline/stage_table.hpp"
#include "stages/user/user_stages.hpp"

namespace hopstage {

class StageSource {
 public:
  explicit StageSource(StageTable compiled_in);

  // The table as it is now, which a changed file alters. Any thread may ask.
  std::shared_ptr<const StageTable> current();

  // These are set before the first call of `current`.
  std::string folder;
  std::function<void(const std::string&)> log;
  std::optional<int> debugger_port;  // --inspect

 private:
  std::shared_ptr<const StageTable> compiled_in_;
  std::mutex mutex_;
  std::optional<UserStages> users_;
};

}  // namespace hopstage
