// The graph for Graphviz.
#pragma once

#include "schema/buffer.hpp"
#include "schema/program.hpp"

namespace hopstage {

// Children are solid edges, and references dashed ones.
void write_dot(Program& program, Buffer& out);

}  // namespace hopstage
