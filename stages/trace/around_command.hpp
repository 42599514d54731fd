#pragma once

#include "stages/stage.hpp"

namespace hopstage::trace {

// Gives a command's traces one name to start from, and afterwards says how to open them.
CommandPart before_command();

}  // namespace hopstage::trace
