// The difference between two texts, line by line.

#pragma once

#include <string>
#include <string_view>

namespace hopstage {

// A unified diff with three lines of context, as `patch` reads it. It is empty if the texts are
// equal. The labels follow `---` and `+++`.
std::string unified_diff(std::string_view before, std::string_view after,
                         std::string_view before_label, std::string_view after_label);

}  // namespace hopstage
