// JavaScript source in.
#pragma once

#include "schema/buffer.hpp"
#include "schema/program.hpp"

namespace hopstage {

void parse_javascript(Program& program);

}  // namespace hopstage
