// The viewers' results as a terminal shows them. Each takes the JSON of the viewer of its name.
#pragma once

#include <string>

#include "stages/trace/viewers/viewers.hpp"

namespace hopstage::trace {

std::string observe_text(const Json& result);
std::string trail_text(const Json& result);
std::string stack_text(const Json& result);
std::string nonterm_text(const Json& result);
std::string diff_text(const Json& result);
std::string show_call_text(const Json& result);
std::string part_text(const Json& result);
std::string check_text(const Json& result);
std::string question_text(const Json& result);
// The verdict in words, for the terminal and the page: [{text, calls, modules}].
Json verdict_paragraphs(const Json& verdict);
std::string verdict_text(const Json& result);

// The function of a call that `show_call` gave.
std::string source_text(const Json& call);

}  // namespace hopstage::trace
