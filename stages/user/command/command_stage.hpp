// A stage in any language: an executable that reads the strict JSON form and may write it back.
#pragma once

#include <string>

#include "stages/stage.hpp"

namespace hopstage {

// By the comment `# hopstage-tree: hopc`. Raises `bad-stage-tree`.
TreeKind tree_of_command(const std::string& file);

void run_command_stage(const std::string& file, Program& program, Context& context);

}  // namespace hopstage
