// The stages in a user's folder (--stages): NAME.yaml, NAME.js, NAME.mjs, and executables.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "stages/pipeline/stage_table.hpp"

namespace hopstage {

class UserStages {
 public:
  // Told, one line at a time and from any thread, of stages that appear, go, take the place of a
  // built-in one or cannot be used.
  using Log = std::function<void(const std::string& line)>;

  // Reads the folder once. Raises `bad-stage-folder` if it cannot. With a port, each script waits
  // there for a debugger.
  UserStages(StageTable built_in, const std::string& folder, Log log,
             std::optional<int> debugger_port = std::nullopt);
  UserStages(const UserStages&) = delete;
  UserStages& operator=(const UserStages&) = delete;
  // The Node workers end with the last table.
  ~UserStages();

  // The built-in stages overlaid with those in the folder now. Thread-safe. It lists the folder,
  // and gives the same table again if nothing has changed. Hold it until the request is over.
  std::shared_ptr<const StageTable> table();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hopstage
