// What one request may cost.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>

namespace hopstage {

struct Limits {
  std::size_t max_nesting = 1'000'000;              // --max-nesting: nodes within nodes
  std::size_t max_nodes = 20'000'000;               // --max-nodes: read or made
  std::size_t max_pipeline = 32;                    // --max-pipeline: stages
  std::size_t max_reply = std::size_t{512} << 20U;  // --max-reply: bytes
};

// When to give up. The walker and the making of nodes check it; so should any other long loop.
struct Deadline {
  using Clock = std::chrono::steady_clock;

  Clock::time_point time = Clock::time_point::max();  // --stage-timeout
  const std::atomic<bool>* cancelled = nullptr;       // set when the client has left

  // Raises `stage-timeout` (503) or `cancelled` (499).
  void check() const;
};

}  // namespace hopstage
