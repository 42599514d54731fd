// Gives a user's file new text, so that a kill at any moment leaves it whole.

#pragma once

#include <string>
#include <string_view>

namespace hopstage {

// Keeps the file's mode, owner, attributes and links. Throws `Error`: `file-changed` if the file
// does not hold `before`, or `cannot-write`.
void replace_file(const std::string& path, std::string_view before, std::string_view after);

}  // namespace hopstage
