// Counts in messages and pages.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace hopstage {

// "1 line", "2 lines".
inline std::string counted(std::size_t count, std::string_view noun) {
  return (std::to_string(count) + ' ').append(noun).append(count == 1 ? "" : "s");
}

}  // namespace hopstage
