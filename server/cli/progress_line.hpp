#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string_view>

#include "schema/base/text.hpp"

namespace hopstage {

// One line that rewrites itself, on a terminal only.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (on_terminal_) std::fputs("\r\x1B[K", stderr);
  }

  void show(std::string_view verb, std::size_t number, std::size_t total,
            std::string_view file) const {
    constexpr std::size_t kShown = 50;  // a line that wraps could not be rewritten
    if (!on_terminal_) return;
    file.remove_prefix(file.size() - std::min(file.size(), kShown));
    fmt::print(stderr, "\r\x1B[K{} {}/{} {}", verb, number, total, printable(file));
  }

 private:
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
};

}  // namespace hopstage
