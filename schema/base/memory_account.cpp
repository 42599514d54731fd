#include "schema/base/memory_account.hpp"

#include <exception>

namespace hopstage {

MemoryAccount::MemoryAccount(Ask ask) : ask_(std::move(ask)) { current_ = this; }

MemoryAccount::~MemoryAccount() { current_ = nullptr; }

bool MemoryAccount::ask_for_more() {
  if (refusal_) return false;
  // Asking allocates too.
  const std::unique_ptr<MemoryAccount, void (*)(MemoryAccount*)> paused(
      std::exchange(current_, nullptr), [](MemoryAccount* account) { current_ = account; });
  try {
    allowed_ = static_cast<std::ptrdiff_t>(ask_(held_));
  } catch (const Error& error) {
    refusal_ = std::make_shared<Error>(error);
  }
  return !refusal_;
}

void MemoryAccount::refuse(std::size_t bytes, bool as_last_resort) {
  const std::ptrdiff_t before = held_ - static_cast<std::ptrdiff_t>(bytes);
  constexpr std::ptrdiff_t kLeeway = 1 << 20;
  const bool is_far = before > allowed_ + allowed_ / 16 + kLeeway;
  if ((as_last_resort && !is_far) || std::uncaught_exceptions() > 0) return;
  held_ = before;
  throw MemoryRefused(refusal_);
}

void MemoryAccount::check() {
  if (current_ != nullptr && current_->refusal_) throw MemoryRefused(current_->refusal_);
}

std::shared_ptr<Error> MemoryAccount::stop_refusing() {
  if (current_ == nullptr) return nullptr;
  current_->allowed_ = PTRDIFF_MAX;
  return std::exchange(current_->refusal_, nullptr);
}

}  // namespace hopstage
