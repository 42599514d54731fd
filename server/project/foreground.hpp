// Stands in for a command that the user asked for. The command gets our descriptors, our terminal
// and our signals, and we end as it did, but only once we have cleaned up.

#pragma once

#include <csignal>
#include <utility>
#include <vector>

#include "stages/user/process/child_process.hpp"

namespace hopstage {

// Make it before anything that needs cleaning up: its destructor raises the signal that ended the
// command, or that came while none ran. There can be only one at a time.
class Foreground {
 public:
  Foreground();
  ~Foreground();
  Foreground(const Foreground&) = delete;
  Foreground& operator=(const Foreground&) = delete;

  // For the work before the command: it passes when a signal comes.
  Deadline until_signal() const;

  // Gives the status to exit with. Throws `Error` if the command cannot start.
  int run(const Command& command) const;

 private:
  std::vector<std::pair<int, struct sigaction>> replaced_;
};

}  // namespace hopstage
