// `hopstage-ignore CODE`, a comment that silences findings on the next line.
#pragma once

#include <vector>

#include "stages/findings/finding.hpp"

namespace hopstage {

// A program that came without its source has no comments, and so keeps all its findings.
void remove_ignored(Program& program, std::vector<PlacedFinding>& findings);

}  // namespace hopstage
