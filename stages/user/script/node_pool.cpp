#include "stages/user/script/node_pool.hpp"

#include <algorithm>
#include <thread>

namespace hopstage {
namespace {

// A table that came with a request is a new object each time.
bool same_classes(const ClassTable& left, const ClassTable& right) {
  if (&left == &right) return true;
  return left.tree() == right.tree() && left.release() == right.release() &&
         left.to_json() == right.to_json();
}

}  // namespace

NodePool::~NodePool() {
  for (const Lease& lease : idle_) lease.worker->dismiss();
  for (const Lease& lease : idle_) lease.worker->await_exit();
}

std::optional<TreeKind> NodePool::tree_of(const std::string& script) {
  std::list<Lease> stale;  // they end after the lock is released
  const std::scoped_lock lock(mutex_);
  for (;;) {
    const auto found = std::ranges::find(idle_, script, &Lease::script);
    if (found == idle_.end()) return std::nullopt;
    if (found->worker->is_current()) return found->tree;
    stale.splice(stale.end(), idle_, found);
  }
}

std::optional<NodePool::Lease> NodePool::take(const std::string& script,
                                              const ClassTable& classes) {
  const auto suits = [&](const Lease& lease) {
    return lease.script == script && (!lease.classes || same_classes(*lease.classes, classes));
  };
  for (;;) {
    std::unique_lock lock(mutex_);
    const auto found = std::ranges::find_if(idle_, suits);
    if (found == idle_.end()) return std::nullopt;
    Lease lease = std::move(*found);
    idle_.erase(found);
    lock.unlock();
    if (!lease.worker->is_current()) continue;
    lease.worker->discard_output();
    return lease;
  }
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
