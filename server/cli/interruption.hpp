// A user's stage runs in a process group of its own, which Ctrl-C does not reach. While one of
// these lives, SIGINT and SIGTERM only set a flag, so that the pipeline can end its processes.
// The signal then takes its usual effect, as a second one does at once.

#pragma once

#include <atomic>
#include <csignal>

namespace hopstage {

class Interruption {
 public:
  Interruption();
  ~Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  // For `Deadline::cancelled`.
  static const std::atomic<bool>& requested();

 private:
  struct sigaction on_interrupt_ {};
  struct sigaction on_terminate_ {};
};

}  // namespace hopstage
