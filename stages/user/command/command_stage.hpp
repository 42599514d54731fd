// A stage in any language: an executable that reads the strict JSON form and may write it back.
#pragma once

#include <string>

#include "stages/stage.hpp"

namespace hopstage {

void run_command_stage(const std::string& file, Program& program, Context& context);

}  // namespace hopstage
