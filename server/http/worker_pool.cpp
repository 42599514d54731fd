#include "server/http/worker_pool.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include "server/http/memory.hpp"

namespace hopstage {

namespace {

// Work grows with memory, and this much is some tens of milliseconds.
constexpr std::size_t kMostSmallBytes = std::size_t{8} << 20U;

}  // namespace

WorkerPool::WorkerPool(std::size_t workers, const MemoryBudget& budget)
    : workers_(workers),
      budget_(budget),
      small_bytes_(std::clamp(budget.small_work() / (2 * workers), kMemoryStep, kMostSmallBytes)) {
  threads_.reserve(kThreadsPerWorker * workers);
  threads_.emplace_back([this] { work(); });
}

WorkerPool::~WorkerPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

std::size_t WorkerPool::places(bool large) const {
  return workers_ + (large ? 0 : std::min(middling_, workers_));
}

// Only as needed, since the fewer threads take turns, the warmer their heaps are.
void WorkerPool::add_threads() try {
  const std::size_t wanted =
      std::min(small_.tasks(), places(false)) + std::min(large_.tasks(), places(true));
  while (!stopping_ && threads_.size() < wanted) threads_.emplace_back([this] { work(); });
} catch (const std::exception&) {
  // Those that exist will get to the task.
}

void WorkerPool::submit(Task task) {
  {
    const std::lock_guard lock(mutex_);
    Lane& chosen = lane(task.turn->large);
    chosen.waiting.push_back(std::move(task));
    add_threads();
  }
  wake_.notify_one();
}

bool WorkerPool::withdraw(const void* owner) {
  const std::lock_guard lock(mutex_);
  const auto is_owned = [&](const Task& task) { return task.owner == owner; };
  if (std::erase_if(small_.waiting, is_owned) > 0) return true;
  if (std::erase_if(large_.waiting, is_owned) == 0) return false;
  wake_.notify_all();  // The next may need less memory.
  return true;
}

bool WorkerPool::has_memory(std::size_t more) const {
  return set_aside_ + overdraft_ + more <= budget_.large_work();
}

bool WorkerPool::grow(Turn& turn, std::size_t bytes) {
  if (bytes <= std::max(turn.bytes, kMemoryStep)) return true;
  const std::lock_guard lock(mutex_);
  if (!turn.large && bytes <= small_bytes_) {
    if (!std::exchange(turn.is_middling, true)) ++middling_;
  } else {
    if (!has_memory(bytes - turn.bytes)) return false;
    if (!turn.large) {
      if (overdraft_ > 0 || !large_.waiting.empty() || large_.running >= workers_) return false;
      end_middling(turn);
      turn.large = true;
      --small_.running;
      ++large_.running;
    }
    set_aside_ += bytes - std::exchange(turn.bytes, bytes);
  }
  if (!small_.waiting.empty()) {
    add_threads();
    wake_.notify_one();
  }
  return true;
}

void WorkerPool::end_middling(Turn& turn) {
  if (std::exchange(turn.is_middling, false)) --middling_;
}

void WorkerPool::set_overdraft(std::size_t bytes, bool stops_small_tasks) {
  {
    const std::lock_guard lock(mutex_);
    overdraft_ = bytes;
    small_stopped_ = stops_small_tasks;
  }
  wake_.notify_all();
}

void WorkerPool::give_back_memory() {
  {
    const std::lock_guard lock(mutex_);
    ++tidyings_;
    pages_given_back_ = false;
  }
  wake_.notify_all();
}

WorkerPool::Load WorkerPool::load(bool large) const {
  const std::lock_guard lock(mutex_);
  const auto is_stopped = [&](bool of_large) { return of_large ? overdraft_ > 0 : small_stopped_; };
  // A task that a worker is about to take does not count as queued.
  const auto queued = [&](const Lane& one, bool of_large) {
    const std::size_t taken = is_stopped(of_large) ? 0 : places(of_large);
    return one.tasks() - std::clamp(taken, one.running, one.tasks());
  };
  return {queued(small_, false) + queued(large_, true), small_.running + large_.running,
          !is_stopped(large) && (large ? large_ : small_).tasks() < places(large)};
}

WorkerPool::Lane* WorkerPool::lane_to_serve() {
  const auto can_begin = [&](bool large) {
    return !lane(large).waiting.empty() && lane(large).running < places(large);
  };
  if (can_begin(false) && !small_stopped_) return &small_;
  const bool large_can =
      can_begin(true) && overdraft_ == 0 && has_memory(large_.waiting.front().turn->bytes);
  return large_can ? &large_ : nullptr;
}

void WorkerPool::work() {
  std::unique_lock lock(mutex_);
  for (std::uint64_t tidied = tidyings_; !stopping_;) {
    if (Lane* const next = lane_to_serve()) {
      run_first(*next, lock);
    } else if (std::exchange(tidied, tidyings_) != tidyings_) {
      const bool is_first = !std::exchange(pages_given_back_, true);
      lock.unlock();
      give_back_own_memory();
      if (is_first) give_back_free_pages();
      lock.lock();
    } else {
      wake_.wait(lock);
    }
  }
}

void WorkerPool::run_first(Lane& from, std::unique_lock<std::mutex>& lock) {
  const Task task = std::move(from.waiting.front());
  from.waiting.pop_front();
  ++from.running;
  Turn& turn = *task.turn;
  set_aside_ += turn.bytes;
  lock.unlock();
  task.work();
  // The next task may get this memory on another thread, which has another heap.
  if (turn.bytes > budget_.kept_for_reuse()) give_back_free_pages();

  lock.lock();
  --lane(turn.large).running;
  end_middling(turn);
  set_aside_ -= turn.bytes;
  const bool makes_way = turn.large && !large_.waiting.empty();
  lock.unlock();
  if (makes_way) wake_.notify_all();
  task.done();
  lock.lock();
}

}  // namespace hopstage
