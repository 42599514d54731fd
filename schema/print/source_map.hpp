// Source maps, in the format of ECMA-426.
#pragma once

#include "schema/base/buffer.hpp"
#include "schema/graph/program.hpp"

namespace hopstage {

// Maps what print_javascript prints to the source. Raises `needs-bridge` without a source.
void print_source_map(Program& program, Buffer& out);

}  // namespace hopstage
