#pragma once

#include "stages/stage.hpp"

namespace hopstage::cover {

// Removes earlier counts, and afterwards gives the table of the command's own. The stage only names
// it: it is defined in report/, which builds on this folder.
CommandPart before_command();

}  // namespace hopstage::cover
