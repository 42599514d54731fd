// The viewers' results as a terminal shows them. Each takes the JSON of the viewer of its name.
#pragma once

#include <string>

#include "stages/trace/viewers/viewers.hpp"

namespace hopstage::trace {

std::string observe_text(const Json& result);
std::string trail_text(const Json& result);
std::string stack_text(const Json& result);
std::string check_text(const Json& result);
std::string question_text(const Json& result);
std::string verdict_text(const Json& result);

}  // namespace hopstage::trace
