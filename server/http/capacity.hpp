// What requests compete for: bytes in flight, and workers. For the I/O thread only.
//
// hopc does not retry, so a request that finds no room waits. Until its bytes are granted, its
// body stays in the socket, where it costs this process nothing.

#pragma once

#include <cstddef>
#include <functional>
#include <list>

#include "server/http/listener.hpp"
#include "server/http/worker_pool.hpp"

namespace hopstage {

class Capacity {
 public:
  explicit Capacity(const ListenerOptions& options)
      : limits_(options.limits), workers_(options.workers), pool_(options.workers) {}

  [[nodiscard]] bool has_bytes(std::size_t bytes) const;
  // False if a request that needs `bytes` and a worker would have to join a full queue.
  [[nodiscard]] bool has_place(std::size_t bytes) const;

  // Changes what one request holds. A reply can be larger than its request and so overdraw; no
  // new work then begins until clients have taken enough of their replies.
  void hold(std::size_t& held, std::size_t bytes);
  // Calls `granted`, which must not call back in here, once `held` has become `bytes`.
  void wait(std::size_t& held, std::size_t bytes, std::function<void()> granted);
  void stop_waiting(const std::size_t& held);

  void submit(const void* owner, std::function<void()> work);
  // False if a worker has begun. Then `end_work` must follow, as for any other work.
  bool withdraw(const void* owner);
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
  WorkerPool pool_;
};

}  // namespace hopstage
