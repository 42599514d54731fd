#include "stages/user/script/node_pool.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <thread>

#include "schema/base/text.hpp"

namespace hopstage {
namespace {

// A table that came with a request is a new object each time.
bool same_classes(const ClassTable& left, const ClassTable& right) {
  if (&left == &right) return true;
  return left.tree() == right.tree() && left.release() == right.release() &&
         left.to_json() == right.to_json();
}

// Enough for a pipeline of a few scripts on every thread.
std::size_t most_spare_workers() {
  static const std::size_t most = 8 + 4 * std::thread::hardware_concurrency();
  return most;
}

bool node_options_have(std::string_view flag) {
  const char* const options = std::getenv("NODE_OPTIONS");
  return options != nullptr && std::string_view(options).find(flag) != std::string_view::npos;
}

}  // namespace

bool node_waits_for_debugger() {
  return node_options_have("--inspect-brk") || node_options_have("--inspect-wait");
}

NodePool::~NodePool() {
  for (const Lease& lease : idle_) lease.worker->dismiss();
  for (const Lease& lease : idle_) lease.worker->await_exit();
}

std::unique_ptr<NodeWorker> NodePool::start(const std::string& script) const {
  if (debugger_port_ || node_waits_for_debugger()) {
    log_(fmt::format("{} waits for a debugger, such as chrome://inspect or `node inspect`",
                     printable(script)));
  }
  return std::make_unique<NodeWorker>(script,
                                      node_waits_for_debugger() ? std::nullopt : debugger_port_);
}

bool NodePool::relay_debugger_notice(std::string_view bytes) const {
  constexpr std::string_view kOpenings[] = {"Debugger ", "For help, see", "Starting inspector",
                                            "Waiting for the debugger"};
  const auto opens = [&](std::string_view opening) { return bytes.starts_with(opening); };
  if (!std::ranges::any_of(kOpenings, opens)) return false;
  if (!debugger_port_ && !node_options_have("--inspect")) return false;
  std::istringstream lines{std::string(bytes)};
  for (std::string line; std::getline(lines, line);) log_(line);
  return true;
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
  if (!lease.leftover.empty()) return retire(std::move(lease));
  Lease oldest;  // ends after the lock is released
  const std::scoped_lock lock(mutex_);
  idle_.push_front(std::move(lease));
  if (idle_.size() <= most_spare_workers()) return;
  oldest = std::move(idle_.back());
  idle_.pop_back();
}

// The reply does not wait for the worker to finish, unless too many are doing so.
void NodePool::retire(Lease lease) {
  lease.worker->dismiss();
  std::future<void> oldest;  // is waited for after the lock is released
  const std::scoped_lock lock(mutex_);
  if (untidy_.insert(lease.script).second) {
    log_(fmt::format("{} left work under way ({}), so its worker is replaced: await what it starts",
                     printable(lease.script), printable(lease.leftover)));
  }
  leaving_.push_back(std::async(std::launch::async, [worker = std::move(lease.worker)]() mutable {
    worker->await_exit();
    worker.reset();
  }));
  if (leaving_.size() <= most_spare_workers()) return;
  oldest = std::move(leaving_.front());
  leaving_.pop_front();
}

void NodePool::drop_stale() {
  const std::scoped_lock lock(mutex_);
  idle_.remove_if([](const Lease& lease) { return !lease.worker->is_current(); });
}

}  // namespace hopstage
