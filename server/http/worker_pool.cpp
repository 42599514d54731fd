#include "server/http/worker_pool.hpp"

#include <utility>

namespace hopstage {

WorkerPool::WorkerPool(std::size_t workers) {
  try {
    while (threads_.size() < workers) threads_.emplace_back([this] { work(); });
  } catch (...) {
    stop();
    throw;
  }
}

WorkerPool::~WorkerPool() { stop(); }

void WorkerPool::submit(const void* owner, std::function<void()> work) {
  {
    const std::lock_guard lock(mutex_);
    tasks_.push_back({owner, std::move(work)});
  }
  wake_.notify_one();
}

bool WorkerPool::withdraw(const void* owner) {
  const std::lock_guard lock(mutex_);
  return std::erase_if(tasks_, [&](const Task& task) { return task.owner == owner; }) > 0;
}

void WorkerPool::set_paused(bool paused) {
  {
    const std::lock_guard lock(mutex_);
    paused_ = paused;
  }
  wake_.notify_all();
}

void WorkerPool::work() {
  while (true) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&] { return stopping_ || (!paused_ && !tasks_.empty()); });
    if (stopping_) return;
    const Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task.work();
  }
}

void WorkerPool::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

}  // namespace hopstage
