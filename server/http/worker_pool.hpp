// The threads that answer requests, and the memory that they share.
//
// Small and large tasks queue apart and have `workers` threads each, so no large one holds up a
// small one. A small one that grows may yet prove large, so another thread starts beside it.
// A task never waits for memory, which could deadlock: it gives way, and is run again.

#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "server/http/memory_budget.hpp"

namespace hopstage {

// A task's place in the pool.
struct Turn {
  bool large = false;
  std::size_t bytes = 0;     // For a large task: set aside before it begins, and then as it grows.
  bool is_middling = false;  // Small, but not about to end.
};

class WorkerPool {
 public:
  struct Task {
    const void* owner;
    Turn* turn;
    // Both run on the worker. By `done`, the turn is over.
    std::function<void()> work;
    std::function<void()> done;
  };
  struct Load {
    std::size_t queued;
    std::size_t working;
    bool has_worker;  // for one more task of the size asked about
  };

  static constexpr std::size_t kMemoryStep = std::size_t{1} << 20U;
  static constexpr std::size_t kThreadsPerWorker = 3;  // small, middling and large

  WorkerPool(std::size_t workers, const MemoryBudget& budget);
  ~WorkerPool();  // Waits for the tasks that have begun.
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;

  void submit(Task task);
  // Drops the task of `owner`, unless a worker has taken it.
  bool withdraw(const void* owner);
  // For a running task: whether it may hold that many bytes. A small one may become large by it.
  bool grow(Turn& turn, std::size_t bytes);
  // Replies that found no room elsewhere take it from the large tasks, of which none begins then.
  void set_overdraft(std::size_t bytes, bool stops_small_tasks);
  void give_back_memory();

  [[nodiscard]] Load load(bool large) const;

 private:
  struct Lane {
    std::deque<Task> waiting;
    std::size_t running = 0;

    [[nodiscard]] std::size_t tasks() const { return waiting.size() + running; }
  };

  Lane& lane(bool large) { return large ? large_ : small_; }
  [[nodiscard]] std::size_t places(bool large) const;
  Lane* lane_to_serve();
  void end_middling(Turn& turn);
  [[nodiscard]] bool has_memory(std::size_t more) const;
  void add_threads();
  void work();
  void run_first(Lane& from, std::unique_lock<std::mutex>& lock);

  const std::size_t workers_;
  const MemoryBudget budget_;
  const std::size_t small_bytes_;

  mutable std::mutex mutex_;
  std::condition_variable wake_;
  Lane small_;
  Lane large_;
  std::size_t middling_ = 0;
  std::size_t set_aside_ = 0;
  std::size_t overdraft_ = 0;
  bool small_stopped_ = false;
  std::uint64_t tidyings_ = 0;
  bool pages_given_back_ = true;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace hopstage
