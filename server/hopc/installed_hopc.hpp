// The hopc on this machine, and what hopstage has it do besides the user's compile.

#pragma once

#include <string>

#include "server/hopc/hopc_arguments.hpp"
#include "stages/stage.hpp"
#include "stages/user/process/child_process.hpp"

namespace hopstage {

// All of these throw `Error`, with hopc's own output where it failed.
class InstalledHopc {
 public:
  // `name` is looked up in PATH unless it has a slash.
  InstalledHopc(const std::string& name, const Deadline& deadline);

  Command command(const Words& arguments) const;
  Release release();
  std::string shown_driver(const HopcArguments& arguments) const;
  // The path of the stage's runtime as a library, which is built into the user's cache once.
  std::string runtime_library(const Stage& stage);

 private:
  const std::string& version();
  std::string last_line_of(const Words& arguments) const;

  std::string path_;
  Deadline deadline_;
  std::string version_;
};

}  // namespace hopstage
