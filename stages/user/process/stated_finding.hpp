// A finding as scripts and executables state it, in JSON.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "stages/findings/finding.hpp"

namespace hopstage {

// Raises `bad-finding` (422). The member `node` is left to the caller.
Finding read_finding(const nlohmann::json& stated);

}  // namespace hopstage
