// What requests compete for: bytes in flight, and workers. For the I/O thread only.
//
// A body takes room as it arrives. hopc does not retry, so one that finds none waits, with its rest
// in the socket, where it costs this process nothing. Small requests have an eighth more room that
// no large one can take.

#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <list>

#include "server/http/listener.hpp"
#include "server/http/worker_pool.hpp"

namespace hopstage {

// The room that one request has.
struct Holding {
  std::size_t bytes = 0;
  bool large = false;
  bool is_reply = false;
};

class Capacity {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::size_t kLargestSmallBody = std::size_t{1} << 20U;

  // The limits have a size for `memory`.
  Capacity(const HttpLimits& limits, std::size_t workers)
      : limits_(limits), pool_(workers, MemoryBudget(limits.memory)) {}

  // A body may grow only while the whole of it would fit. The last to grow can thus always end, and
  // so bodies never wait for one another for ever.
  [[nodiscard]] bool has_room(const Holding& held, std::size_t whole) const;
  // What a body should hold next. It runs ahead of the bytes that have arrived, to save copying.
  [[nodiscard]] std::size_t next_size(std::size_t arrived, std::size_t whole) const;
  [[nodiscard]] bool has_place_in_queue() const { return queued() < limits_.queued; }
  [[nodiscard]] bool has_place_for_work(bool large) const;
  // Whether some request waits because of what others hold.
  [[nodiscard]] bool is_short() const;

  // Changes what one request holds. A reply can be larger than its request and so overdraw; no
  // large work then begins until clients have taken enough of their replies.
  void hold(Holding& held, Holding wanted);
  // Calls `granted`, which must not call back in here, once `held` has `bytes`.
  void wait(Holding& held, std::size_t bytes, std::size_t whole, std::function<void()> granted);
  void stop_waiting(const Holding& held);

  // Unlike the rest, it is safe for any thread.
  WorkerPool& pool() { return pool_; }

  // Gives freed memory back once it has lain unused for a while. False when there is none to give.
  bool tidy(Clock::time_point now);
  [[nodiscard]] HttpLoad load(std::size_t connections) const;

 private:
  struct Waiter {
    Holding* held;
    std::size_t bytes;
    std::size_t whole;
    std::function<void()> granted;
  };

  void record(Holding& held, Holding wanted);
  void settle_overdraft();
  [[nodiscard]] std::size_t small_room() const { return limits_.bytes_in_flight / 8; }
  [[nodiscard]] std::size_t queued() const { return waiters_.size() + pool_.load(false).queued; }

  HttpLimits limits_;
  std::size_t in_flight_ = 0;
  std::size_t in_small_ = 0;
  std::size_t in_replies_ = 0;
  std::size_t in_small_replies_ = 0;
  std::size_t overdraft_ = 0;
  bool small_stopped_ = false;
  Clock::time_point tidy_time_ = Clock::time_point::max();
  std::list<Waiter> waiters_;
  WorkerPool pool_;
};

}  // namespace hopstage
