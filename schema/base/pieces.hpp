// A long text that is made as it is sent, and so is never in memory whole.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace hopstage {

struct Pieces {
  std::size_t size = 0;  // of all that are still to come
  // Call it only while `size` is not 0. A piece is valid until the next is made.
  std::string_view take() {
    const std::string_view piece = make();
    size -= piece.size();
    return piece;
  }

  std::function<std::string_view()> make;
};

}  // namespace hopstage
