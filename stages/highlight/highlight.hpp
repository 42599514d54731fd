// For code that shows highlighted source in a page of its own.
#pragma once

#include <string>

#include "schema/program.hpp"

namespace hopstage {

// The code block alone, as `highlight;fragment=true` gives it. stages/highlight/code.css styles it.
std::string highlight_fragment(Program& program);

}  // namespace hopstage
