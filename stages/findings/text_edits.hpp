// What edits to a tree did to its source, as the fixes of findings.
#pragma once

#include <span>
#include <vector>

#include "stages/findings/finding.hpp"

namespace hopstage {

// `places` are the stretches of the source whose nodes were replaced, in order and apart. Gives
// each its fix, which is empty if its change cannot be told from a neighbour's.
std::vector<Fix> fixes_at(Program& program, std::span<const Span> places);

}  // namespace hopstage
