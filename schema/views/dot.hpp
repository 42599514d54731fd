// The graph for Graphviz.
#pragma once

#include "schema/base/buffer.hpp"
#include "schema/graph/program.hpp"

namespace hopstage {

// Children are solid edges, and references dashed ones.
void write_dot(Program& program, Buffer& out);

}  // namespace hopstage
