#pragma once

#include "stages/stage.hpp"

namespace hopstage::cover {

// Removes earlier counts, and afterwards gives the table of the command's own.
CommandPart before_command();

}  // namespace hopstage::cover
