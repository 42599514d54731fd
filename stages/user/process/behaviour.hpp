// What a program does in Node, and which stage of a pipeline changes that: `hopstage check`.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

#include "schema/base/buffer.hpp"
#include "schema/base/limits.hpp"

namespace hopstage {

struct BehaviourCheck {
  std::string file;
  std::string_view source;
  std::string_view pipeline;
  // The file as JavaScript, after that pipeline. Empty means parsed and printed, no more.
  std::function<Buffer(std::string_view pipeline)> transform;
  std::chrono::duration<double> run_time;  // for each run
  const std::atomic<bool>* cancelled = nullptr;
  std::string_view format;  // "module" or "commonjs", if Node cannot tell by the file's name
};

struct Verdict {
  bool same;
  std::string text;  // lines, the first of which follows the file's name
};

// Raises what `transform` raises.
Verdict check_behaviour(const BehaviourCheck& check);

}  // namespace hopstage
