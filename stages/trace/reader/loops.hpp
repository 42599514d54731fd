// The loop that a run was in when its trace ended.
#pragma once

#include <cstdint>
#include <optional>

#include "stages/trace/reader/trace_file.hpp"

namespace hopstage::trace {

struct EndlessLoop {
  CallId call;
  const Loop* loop;
  std::uint64_t turns;  // that reached the disk, since the call started
};

// The outermost loop of an unfinished call that was still turning. The loops around it are stuck.
std::optional<EndlessLoop> endless_loop(const TraceFile& trace);

}  // namespace hopstage::trace
