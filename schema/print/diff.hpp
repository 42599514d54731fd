// The difference between two texts, line by line.

#pragma once

#include <string>
#include <string_view>

namespace hopstage {

// A unified diff with three lines of context, as `patch` reads it. It is empty if the texts are
// equal. The labels follow `---` and `+++`.
std::string unified_diff(std::string_view before, std::string_view after,
                         std::string_view before_label, std::string_view after_label);

// The same for one file, as `patch -p1` and `git apply` read it in the folder that the name starts
// from: for an absolute name, the root.
std::string file_patch(std::string_view before, std::string_view after, std::string_view file);

}  // namespace hopstage
