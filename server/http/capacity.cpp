#include "server/http/capacity.hpp"

#include <algorithm>
#include <utility>

namespace hopstage {

bool Capacity::has_bytes(std::size_t bytes) const {
  return bytes == 0 || in_flight_ + bytes <= limits_.bytes_in_flight;
}

bool Capacity::has_place(std::size_t bytes) const {
  return queued() < limits_.queued || (has_bytes(bytes) && submitted_ < workers_);
}

void Capacity::hold(std::size_t& held, std::size_t bytes) {
  const bool releases = bytes < held;
  const bool was_overdrawn = in_flight_ > limits_.bytes_in_flight;
  in_flight_ = in_flight_ - held + bytes;
  const bool overdrawn = in_flight_ > limits_.bytes_in_flight;
  if (overdrawn != was_overdrawn) pool_.set_paused(overdrawn);
  held = bytes;
  if (!releases) return;
  // Oldest first, but one that does not fit holds up no smaller one.
  for (auto waiter = waiters_.begin(); waiter != waiters_.end();) {
    if (!has_bytes(waiter->bytes)) {
      ++waiter;
      continue;
    }
    in_flight_ += waiter->bytes;
    *waiter->held = waiter->bytes;
    waiter->granted();
    waiter = waiters_.erase(waiter);
  }
}

void Capacity::wait(std::size_t& held, std::size_t bytes, std::function<void()> granted) {
  waiters_.push_back({&held, bytes, std::move(granted)});
}

void Capacity::stop_waiting(const std::size_t& held) {
  waiters_.remove_if([&](const Waiter& waiter) { return waiter.held == &held; });
}

void Capacity::submit(const void* owner, std::function<void()> work) {
  pool_.submit(owner, std::move(work));
  ++submitted_;
}

bool Capacity::withdraw(const void* owner) {
  const bool withdrawn = pool_.withdraw(owner);
  if (withdrawn) end_work();
  return withdrawn;
}

std::size_t Capacity::queued() const {
  return waiters_.size() + submitted_ - std::min(submitted_, workers_);
}

HttpLoad Capacity::load(std::size_t connections) const {
  return {connections, in_flight_, queued(), std::min(submitted_, workers_)};
}

}  // namespace hopstage
