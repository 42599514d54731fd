// Findings for programs: one document, for the findings of any number of files.
#pragma once

#include <span>
#include <string>

#include "stages/findings/finding.hpp"

namespace hopstage {

std::string findings_json(std::span<const PlacedFinding> findings);
std::string findings_sarif(std::span<const PlacedFinding> findings);

}  // namespace hopstage
