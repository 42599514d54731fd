// The whole `hopstage` command. A project with stages of its own calls this from its `main`:
//
//   StageTable stages = StageTable::built_in();
//   stages.add(my_stage());
//   return run_command_line(argc, argv, std::move(stages));

#pragma once

#include "stages/pipeline/stage_table.hpp"

namespace hopstage {

// Returns the exit status: 0, 1 for a failure, or 2 for a wrong command line.
int run_command_line(int argc, char** argv, StageTable stages);

}  // namespace hopstage
