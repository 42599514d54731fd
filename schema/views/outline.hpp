// The tree as indented text, one node a line.
#pragma once

#include "schema/base/buffer.hpp"
#include "schema/graph/program.hpp"

namespace hopstage {

// Fields that hold their default are left out. A node that several fields hold is labelled #N
// where it is written, and is ^N elsewhere.
void write_outline(Program& program, Buffer& out);

}  // namespace hopstage
