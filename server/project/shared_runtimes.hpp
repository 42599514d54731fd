// Lets the modules of one command share each stage's runtime, in place of a copy in each.

#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "stages/pipeline/stage_table.hpp"

namespace hopstage {

// Adds `runtime=PATH` to each step whose stage has a runtime, unless the step gives that option
// itself. `path_for` makes the file. Throws `Error` for a pipeline that does not parse.
std::string with_shared_runtimes(std::string_view pipeline, const StageTable& table,
                                 const Limits& limits,
                                 const std::function<std::string(const Stage&)>& path_for);

}  // namespace hopstage
