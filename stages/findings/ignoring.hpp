// `hopstage-ignore CODE`, a comment that silences findings on the next line.
#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "stages/findings/finding.hpp"

namespace hopstage {

// Each with the line, from 1, on which it is silenced.
using IgnoredCodes = std::set<std::pair<std::size_t, std::string_view>>;
IgnoredCodes ignored_codes(Program& program);

// A program that came without its source has no comments, and so keeps all its findings.
void remove_ignored(Program& program, std::vector<PlacedFinding>& findings);

}  // namespace hopstage
