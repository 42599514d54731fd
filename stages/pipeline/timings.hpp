// How long each step of a request took.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "schema/base/limits.hpp"

namespace hopstage {

struct Timing {
  std::string name;  // "intern", "lift", a stage's name, "lower" or "extern"
  std::chrono::steady_clock::duration time;
};

template <class Work>
void run_timed(std::vector<Timing>& timings, const std::string& name, const Deadline& deadline,
               Work work) {
  const auto start = Deadline::Clock::now();
  deadline.check();
  work();
  timings.push_back({name, Deadline::Clock::now() - start});
}

}  // namespace hopstage
