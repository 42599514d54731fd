// A stage in JavaScript: one request's conversation with a Node worker.
#pragma once

#include <string>

#include "stages/stage.hpp"

namespace hopstage {

class NodePool;

// After any failure the worker is ended, not reused.
void run_script_stage(const std::string& file, NodePool& pool, Program& program, Context& context);

}  // namespace hopstage
