// Reads a rule file. docs/rules.md describes it.
#pragma once

#include <string>
#include <string_view>

#include "stages/match.hpp"

namespace hopstage {

// Raises `bad-rule` (500), with the line and the column.
Rulebook read_rule_file(std::string_view yaml, const std::string& path);

// Gives the stage of a rule file its work and its options. The file is read at its first use.
void make_rule_stage(Stage& stage, const std::string& path);

}  // namespace hopstage
