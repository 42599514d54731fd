// How --max-memory is divided. No part borrows from another, so none can starve another.

#pragma once

#include <cstddef>

namespace hopstage {

struct MemoryBudget {
  // For 0, three quarters of what the control group or a resource limit allows, and at most half of
  // the machine's memory.
  explicit MemoryBudget(std::size_t total);

  // All large compiles together, and so the most that one can have.
  [[nodiscard]] std::size_t large_work() const { return total / 2; }
  [[nodiscard]] std::size_t in_flight() const { return total / 4; }
  [[nodiscard]] std::size_t small_work() const { return total / 16; }
  [[nodiscard]] std::size_t kept_runs() const { return total / 16; }
  [[nodiscard]] std::size_t connections() const { return total / 16; }
  [[nodiscard]] std::size_t kept_for_reuse() const { return total / 16; }

  std::size_t total;
};

// Whether memory that is mapped but never touched counts against this process.
bool has_address_limit();

}  // namespace hopstage
