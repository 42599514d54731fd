// The lines that the viewers' texts share, each from a piece of their JSON.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "stages/trace/viewers/viewers.hpp"

namespace hopstage::trace {

std::string text_of(const Json& json, const char* key);
std::uint64_t count_of(const Json& json, const char* key);

// `file:line:column`, or `file@offset`.
std::string label(const Json& position);
// Source keeps its tabs, and loses what a terminal would act on.
std::string indented(std::string_view lines, std::string_view margin);
// An equation with its call's number.
std::string numbered(const Json& call);
// Where a call that `show_call` gave is defined and was made, and what its equation lacks.
std::string whereabouts(const Json& call);

}  // namespace hopstage::trace
