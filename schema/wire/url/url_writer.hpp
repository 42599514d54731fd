// The reply of the URL dialect.
#pragma once

#include <memory>

#include "schema/base/buffer.hpp"
#include "schema/base/pieces.hpp"
#include "schema/graph/program.hpp"

namespace hopstage {

// About the size of a piece, which stays in the processor's own cache.
inline constexpr std::size_t kUrlPiece = std::size_t{256} << 10U;

// Applies every repair that hopc's reader needs, and raises `needs-bridge` where none will do.
void write_url_reply(Program& program, Buffer& out);
// The same, but a long reply is given in pieces, and `out` stays empty. All that could be raised
// has been by then.
Pieces write_url_reply_in_pieces(std::shared_ptr<Program> program, Buffer& out);

}  // namespace hopstage
