// Recent compiles, kept in memory because hopc takes only a tree back and reports need a home.

#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/base/error.hpp"
#include "stages/pipeline/pipeline.hpp"

namespace hopstage {

struct KeptRun {
  std::string id;
  std::chrono::system_clock::time_point time;
  std::chrono::steady_clock::duration duration{};
  std::string pipeline;
  std::string emit;
  bool from_page = false;
  std::optional<uid_t> sender;  // The user of this machine, where that was looked up.

  Buffer request;  // The body itself, moved here; empty if it was too large to keep.
  bool request_is_tree = false;
  std::size_t request_bytes = 0;
  std::size_t reply_bytes = 0;

  Outcome outcome;  // Without its body. After an error, what the stages before it gave.
  std::optional<Error> error;
};

struct RunLimits {
  std::size_t count = 1000;
  std::size_t bytes = std::size_t{128} << 20U;
};

// Safe for any thread. The oldest runs make way for new ones.
class RunStore {
 public:
  explicit RunStore(RunLimits limits) : limits_(limits) {}

  void keep(const std::shared_ptr<KeptRun>& run);
  std::shared_ptr<const KeptRun> find(std::string_view id) const;
  std::vector<std::shared_ptr<const KeptRun>> newest_first() const;
  std::size_t bytes() const;

 private:
  struct Entry {
    std::shared_ptr<const KeptRun> run;
    std::size_t bytes;
  };

  RunLimits limits_;
  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
  std::size_t bytes_ = 0;
};

}  // namespace hopstage
