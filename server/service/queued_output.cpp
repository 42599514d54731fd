#include "server/service/queued_output.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <string>

namespace hopstage {

namespace {

constexpr std::size_t kMostQueuedBytes = std::size_t{2} << 20U;
// Lines that come within this time share one write, and wake no thread.
constexpr std::chrono::milliseconds kBatchTime{5};
constexpr std::chrono::seconds kLastWriteTime{1};

// Gives up on a descriptor that fails, as when its reader has gone.
void write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t size = write(descriptor, text.data(), text.size());
    if (size >= 0) {
      text.remove_prefix(size);
    } else if (errno == EAGAIN) {
      pollfd writable{descriptor, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return;
    }
  }
}

}  // namespace

struct QueuedOutput::Queue {
  void drain_to(int descriptor) {
    // This thread outlives the listener's handling of signals, so it must take none.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);

    std::string batch;
    std::unique_lock lock(mutex);
    while (!closing || !text.empty()) {
      is_idle = true;
      changed.wait(lock, [&] { return closing || !text.empty(); });
      is_idle = false;
      batch.swap(text);
      lock.unlock();
      write_all(descriptor, batch);
      batch.clear();
      lock.lock();
      changed.wait_for(lock, kBatchTime, [&] { return closing; });
    }
    is_drained = true;
    changed.notify_all();
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::string text;
  bool is_idle = false;
  bool closing = false;
  bool is_drained = false;
};

QueuedOutput::QueuedOutput(int descriptor)
    : queue_(std::make_shared<Queue>()),
      thread_([queue = queue_, descriptor] { queue->drain_to(descriptor); }) {}

QueuedOutput::~QueuedOutput() {
  std::unique_lock lock(queue_->mutex);
  queue_->closing = true;
  queue_->changed.notify_all();
  const bool is_drained =
      queue_->changed.wait_for(lock, kLastWriteTime, [&] { return queue_->is_drained; });
  lock.unlock();
  is_drained ? thread_.join() : thread_.detach();
}

bool QueuedOutput::write(std::string_view text) {
  const std::lock_guard lock(queue_->mutex);
  if (queue_->text.size() + text.size() > kMostQueuedBytes) return false;
  queue_->text += text;
  if (queue_->is_idle) queue_->changed.notify_one();
  return true;
}

}  // namespace hopstage
