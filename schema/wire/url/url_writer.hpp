// The reply of the URL dialect.
#pragma once

#include "schema/base/buffer.hpp"
#include "schema/graph/program.hpp"

namespace hopstage {

// Applies every repair that hopc's reader needs, and raises `needs-bridge` where none will do.
void write_url_reply(Program& program, Buffer& out);

}  // namespace hopstage
