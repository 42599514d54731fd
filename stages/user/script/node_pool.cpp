#include "stages/user/script/node_pool.hpp"

#include <algorithm>
#include <thread>

namespace hopstage {
namespace {

std::string key_of(const std::string& script, const ClassTable& classes) {
  const bool known = &classes == ClassTable::of(classes.release()).get();
  return script + '\0' + (known ? std::string(name_of(classes.release())) : classes.to_json());
}

}  // namespace

NodePool::~NodePool() {
  for (const Lease& lease : idle_) lease.worker->dismiss();
  for (const Lease& lease : idle_) lease.worker->await_exit();
}

NodePool::Lease NodePool::take(const std::string& script, const ClassTable& classes) {
  std::string key = key_of(script, classes);
  for (;;) {
    std::unique_lock lock(mutex_);
    const auto found = std::ranges::find(idle_, key, &Lease::key);
    if (found == idle_.end()) break;
    Lease lease = std::move(*found);
    idle_.erase(found);
    lock.unlock();
    if (!lease.worker->is_current()) continue;
    lease.worker->discard_output();
    return lease;
  }
  return {std::move(key), std::make_unique<NodeWorker>(script, classes)};
}

void NodePool::give_back(Lease lease) {
  // Enough for a pipeline of a few scripts on every thread.
  static const std::size_t most_idle = 8 + 4 * std::thread::hardware_concurrency();
  Lease oldest;  // ends after the lock is released
  const std::scoped_lock lock(mutex_);
  idle_.push_front(std::move(lease));
  if (idle_.size() <= most_idle) return;
  oldest = std::move(idle_.back());
  idle_.pop_back();
}

void NodePool::drop_stale() {
  const std::scoped_lock lock(mutex_);
  idle_.remove_if([](const Lease& lease) { return !lease.worker->is_current(); });
}

}  // namespace hopstage
