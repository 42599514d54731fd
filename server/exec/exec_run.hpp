// `hopstage exec`: runs a command whose Node processes load the project through a pipeline.

#pragma once

#include <string>
#include <vector>

#include "server/service/compiler.hpp"

namespace hopstage {

struct ExecRun {
  std::string pipeline;
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  std::vector<std::string> command;
  CompileSettings compile;
};

// Gives the status to exit with. Throws `Error` if the command cannot start.
int run_exec(const ExecRun& run, StageSource& stages);

}  // namespace hopstage
