// Threads that take tasks in order of arrival. Unlike Asio's pool, it lets a task leave the queue.

#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace hopstage {

class WorkerPool {
 public:
  explicit WorkerPool(std::size_t workers);
  ~WorkerPool();  // Waits for the tasks that have begun.
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;

  void submit(const void* owner, std::function<void()> work);
  // Drops the task of `owner`, unless a worker has taken it.
  bool withdraw(const void* owner);
  // While paused, no worker takes a new task.
  void set_paused(bool paused);

 private:
  struct Task {
    const void* owner;
    std::function<void()> work;
  };

  void work();
  void stop();

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Task> tasks_;
  bool paused_ = false;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace hopstage
