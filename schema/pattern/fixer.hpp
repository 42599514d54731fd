// Applies the fixes of rules' matches, in one pass: what a fix writes is not searched again.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "schema/pattern/rule.hpp"

namespace hopstage {

struct FixOutcome {
  bool fixed = false;
  std::string refusal;  // why not, if the rule has a fix
};

// `matches` are in the order of RuleSet::search, on the program as it still is.
std::vector<FixOutcome> apply_fixes(std::span<const RuleMatch> matches, Subject& subject);

}  // namespace hopstage
