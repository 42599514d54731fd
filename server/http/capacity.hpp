// The accounts of bytes in flight and of waiting requests. For the I/O thread only.
//
// hopc does not retry, so a request that finds no room waits. Until its bytes are granted, its
// body stays in the socket, where it costs this process nothing.

#pragma once

#include <cstddef>
#include <functional>
#include <list>

#include "server/http/listener.hpp"

namespace hopstage {

class Capacity {
 public:
  explicit Capacity(const ListenerOptions& options)
      : limits_(options.limits), workers_(options.workers) {}

  [[nodiscard]] bool has_bytes(std::size_t bytes) const;
  // False if a request that needs `bytes` and a worker would have to join a full queue.
  [[nodiscard]] bool has_place(std::size_t bytes) const;

  // Changes what one request holds. It may overdraw, as a reply that exists must be counted.
  void hold(std::size_t& held, std::size_t bytes);
  // Calls `granted`, which must not call back in here, once `held` has become `bytes`.
  void wait(std::size_t& held, std::size_t bytes, std::function<void()> granted);
  void stop_waiting(const std::size_t& held);

  void begin_work() { ++submitted_; }
  void end_work() { --submitted_; }

  [[nodiscard]] HttpLoad load(std::size_t connections) const;

 private:
  struct Waiter {
    std::size_t* held;
    std::size_t bytes;
    std::function<void()> granted;
  };

  [[nodiscard]] std::size_t queued() const;

  HttpLimits limits_;
  std::size_t workers_;
  std::size_t in_flight_ = 0;
  std::size_t submitted_ = 0;
  std::list<Waiter> waiters_;
};

}  // namespace hopstage
