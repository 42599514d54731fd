// What the request on this thread has allocated, so that it can be stopped as it grows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <new>
#include <utility>

#include "schema/base/error.hpp"

namespace hopstage {

// Not an Error, so that code which recovers from bad input lets it pass.
struct MemoryRefused : std::bad_alloc {
  explicit MemoryRefused(std::shared_ptr<Error> reason) : reason(std::move(reason)) {}

  std::shared_ptr<Error> reason;
};

// While it lives, it is charged for each Buffer of its thread and, in the server, for each `new`.
// On a thread without one, the static functions do nothing.
class MemoryAccount {
 public:
  // Gives an allowance of at least that many bytes, or raises the Error that says why not.
  using Ask = std::function<std::size_t(std::size_t)>;

  explicit MemoryAccount(Ask ask);
  ~MemoryAccount();
  MemoryAccount(const MemoryAccount&) = delete;
  MemoryAccount& operator=(const MemoryAccount&) = delete;

  std::size_t held() const { return held_ > 0 ? held_ : 0; }

  static bool is_open() { return current_ != nullptr; }
  // May raise MemoryRefused, and then charges nothing. With `as_last_resort`, it does so only if
  // the account is far overdrawn already.
  static void charge(std::size_t bytes, bool as_last_resort = false) {
    if (charge_safely(bytes)) current_->refuse(bytes, as_last_resort);
  }
  // Leaves a refusal to the next `charge` or `check`. True if there is one.
  static bool charge_safely(std::size_t bytes) {
    if (current_ == nullptr) return false;
    current_->held_ += static_cast<std::ptrdiff_t>(bytes);
    return current_->held_ > current_->allowed_ && !current_->ask_for_more();
  }
  static void credit(std::size_t bytes) {
    if (current_ != nullptr) current_->held_ -= static_cast<std::ptrdiff_t>(bytes);
  }
  // Raises MemoryRefused if memory was ever refused. A stream, for one, swallows the first report.
  // Deadline::check does it too. A loop that builds JSON must call one: see allocation.cpp.
  static void check();
  // From here on the request only cleans up and answers, which must not fail. Gives the
  // refusal, if there has been one.
  static std::shared_ptr<Error> stop_refusing();

 private:
  bool ask_for_more();
  void refuse(std::size_t bytes, bool as_last_resort);

  static inline constinit thread_local MemoryAccount* current_ = nullptr;

  Ask ask_;
  std::ptrdiff_t held_ = 0;  // Below 0 if more was freed than made.
  std::ptrdiff_t allowed_ = 0;
  std::shared_ptr<Error> refusal_;
};

}  // namespace hopstage
