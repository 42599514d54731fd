// A stage in JavaScript: one request's conversation with a Node worker.
#pragma once

#include <string>

#include "stages/stage.hpp"

namespace hopstage {

class NodePool;

// Its export `tree`. Unless an idle worker knows, this starts the one that will serve the request.
TreeKind tree_of_script(const std::string& file, NodePool& pool, const Deadline& deadline);

// After any failure the worker is ended, not reused.
void run_script_stage(const std::string& file, NodePool& pool, Program& program, Context& context);

}  // namespace hopstage
