// The values of reader/format.hpp, by the names that the files of runtime/ ask for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "stages/instrument/bundle.hpp"

namespace hopstage::trace {

std::vector<Constant> runtime_constants();

// How the runtime gets bytes, whatever their encoding.
std::string one_character_per_byte(std::string_view bytes);

}  // namespace hopstage::trace
