// Writes to a descriptor from a thread of its own, so that a reader who stops holds up nobody.

#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <thread>

namespace hopstage {

// Safe for any thread.
class QueuedOutput {
 public:
  explicit QueuedOutput(int descriptor);
  // Waits for what is queued, but not for a reader who has stopped.
  ~QueuedOutput();
  QueuedOutput(const QueuedOutput&) = delete;
  QueuedOutput& operator=(const QueuedOutput&) = delete;

  // False if the queue is full, and then none of the text is written.
  bool write(std::string_view text);

 private:
  struct Queue;

  std::shared_ptr<Queue> queue_;  // The thread may outlive this object.
  std::thread thread_;
};

}  // namespace hopstage
