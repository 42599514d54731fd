// A diff as data, with the words that changed within its lines.
#pragma once

#include <string>
#include <string_view>

namespace hopstage {

// One line of `emit=changes`, or nothing if the texts are equal.
std::string changes_json(std::string_view stage, std::string_view before, std::string_view after);

}  // namespace hopstage
