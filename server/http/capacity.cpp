#include "server/http/capacity.hpp"

#include <algorithm>
#include <utility>

namespace hopstage {

namespace {

// Large requests put tidying off, as the next one would pay for it. Small ones hardly do.
constexpr std::chrono::seconds kTidyAfterLarge{1};
constexpr std::chrono::seconds kTidyAmidSmall{3};

}  // namespace

bool Capacity::has_room(const Holding& held, std::size_t whole) const {
  const std::size_t rest = whole - held.bytes;
  return in_flight_ + rest <= limits_.bytes_in_flight ||
         (!held.large && in_small_ + rest <= small_room());
}

std::size_t Capacity::next_size(std::size_t arrived, std::size_t whole) const {
  const std::size_t factor = in_flight_ + whole <= limits_.bytes_in_flight / 4 ? 32 : 2;
  // Counted down from the whole, so that the last step copies little.
  std::size_t size = whole;
  while (size / factor >= arrived) size /= factor;
  return size;
}

bool Capacity::has_place_for_work(bool large) const {
  const WorkerPool::Load work = pool_.load(large);
  return work.has_worker || waiters_.size() + work.queued < limits_.queued;
}

bool Capacity::is_short() const {
  return !waiters_.empty() || (overdraft_ > 0 && pool_.load(false).queued > 0);
}

void Capacity::record(Holding& held, Holding wanted) {
  const auto change = [&](std::size_t& sum, auto counts) {
    sum += (counts(wanted) ? wanted.bytes : 0) - (counts(held) ? held.bytes : 0);
  };
  change(in_flight_, [](const Holding& /*any*/) { return true; });
  change(in_small_, [](const Holding& one) { return !one.large; });
  change(in_replies_, [](const Holding& one) { return one.is_reply; });
  change(in_small_replies_, [](const Holding& one) { return one.is_reply && !one.large; });
  held = wanted;
}

void Capacity::hold(Holding& held, Holding wanted) {
  const bool releases = wanted.bytes < held.bytes || (wanted.large && !held.large);
  if (releases && held.large) {
    tidy_time_ = Clock::now() + kTidyAfterLarge;
  } else if (releases && tidy_time_ == Clock::time_point::max()) {
    tidy_time_ = Clock::now() + kTidyAmidSmall;
  }
  record(held, wanted);
  // Oldest first, but one that does not fit holds up no smaller one.
  for (auto waiter = waiters_.begin(); releases && waiter != waiters_.end();) {
    if (!has_room(*waiter->held, waiter->whole)) {
      ++waiter;
      continue;
    }
    record(*waiter->held, {waiter->bytes, waiter->held->large});
    waiter->granted();
    waiter = waiters_.erase(waiter);
  }
  settle_overdraft();
}

// Only replies count, since it takes work to be rid of a body.
void Capacity::settle_overdraft() {
  const std::size_t excess = in_flight_ - std::min(in_flight_, limits_.bytes_in_flight);
  const std::size_t overdraft = std::min(excess, in_replies_);
  const bool small_stopped = overdraft > 0 && in_small_replies_ > small_room();
  if (overdraft == overdraft_ && small_stopped == small_stopped_) return;
  overdraft_ = overdraft;
  small_stopped_ = small_stopped;
  pool_.set_overdraft(overdraft, small_stopped);
}

void Capacity::wait(Holding& held, std::size_t bytes, std::size_t whole,
                    std::function<void()> granted) {
  waiters_.push_back({&held, bytes, whole, std::move(granted)});
}

void Capacity::stop_waiting(const Holding& held) {
  waiters_.remove_if([&](const Waiter& waiter) { return waiter.held == &held; });
}

bool Capacity::tidy(Clock::time_point now) {
  if (now >= tidy_time_) {
    tidy_time_ = Clock::time_point::max();
    pool_.give_back_memory();
  }
  return tidy_time_ != Clock::time_point::max();
}

HttpLoad Capacity::load(std::size_t connections) const {
  const WorkerPool::Load work = pool_.load(false);
  const bool small_one_waits =
      std::ranges::any_of(waiters_, [](const Waiter& waiter) { return !waiter.held->large; });
  return {.connections = connections,
          .bytes_in_flight = in_flight_,
          .queued = waiters_.size() + work.queued,
          .working = work.working,
          .has_room = !small_one_waits && !small_stopped_,
          .has_place = waiters_.size() + work.queued <
                       std::max<std::size_t>(limits_.queued, work.has_worker)};
}

}  // namespace hopstage
