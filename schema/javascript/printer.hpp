// JavaScript source out.
#pragma once

#include "schema/buffer.hpp"
#include "schema/program.hpp"

namespace hopstage {

void print_javascript(Program& program, Buffer& out);

}  // namespace hopstage
