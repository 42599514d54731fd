// Counts for Prometheus. For the I/O thread only.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "server/http/listener.hpp"
#include "server/service/log.hpp"

namespace hopstage {

// No label holds text that a client chose, so clients cannot make the series grow.
class Metrics {
 public:
  // `route` is one of a few constants.
  void count_request(std::string_view route, const LoggedRequest& request);
  void count_stage(const std::string& stage, Seconds time);

  std::string text(const HttpLoad& load, std::size_t run_bytes,
                   std::uint64_t dropped_entries) const;

 private:
  static constexpr std::array<double, 10> kBuckets{0.001, 0.005, 0.025, 0.1, 0.25,
                                                   1,     2.5,   10,    30,  60};
  struct Total {
    std::uint64_t count = 0;
    double seconds = 0;
  };

  std::map<std::pair<std::string_view, int>, std::uint64_t> requests_;
  std::map<std::string, std::uint64_t> errors_;
  std::map<std::string, Total> stages_;
  Total compiles_;
  std::array<std::uint64_t, kBuckets.size()> compiles_within_{};
  std::uint64_t received_bytes_ = 0;
  std::uint64_t sent_bytes_ = 0;
};

}  // namespace hopstage
