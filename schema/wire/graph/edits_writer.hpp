// The reply of the graph dialect: the edits, for the bridge to apply.
#pragma once

#include <span>
#include <string>

#include "schema/base/buffer.hpp"
#include "schema/graph/program.hpp"

namespace hopstage {

void write_edits(Program& program, std::span<const std::string> messages, Buffer& out);

}  // namespace hopstage
