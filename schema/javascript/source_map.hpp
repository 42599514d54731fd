// Source maps.
#pragma once

#include "schema/buffer.hpp"
#include "schema/program.hpp"

namespace hopstage {

void print_source_map(Program& program, Buffer& out);

}  // namespace hopstage
