// Where a request's source no longer says what its tree does.
#pragma once

#include <span>
#include <vector>

#include "schema/graph/changes.hpp"

namespace hopstage {

// `partners` gives each node its counterpart in the parsed source, if it has one. A node is stale
// if, as it arrived, it differs from that in what it spells or in which children it has.
std::vector<bool> find_stale_nodes(Program& program, const Changes& changes,
                                   std::span<const Node> partners);

}  // namespace hopstage
