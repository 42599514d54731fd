// Replaces `new` and `delete`, so that every container of a request is charged to its account.

#include <malloc.h>

#include <cstdlib>
#include <new>
#include <vector>

#include "schema/base/memory_account.hpp"

namespace {

using hopstage::MemoryAccount;

// nlohmann/json cannot take an exception everywhere. Its destructor allocates a stack of 16-byte
// values, and it marks a value as an array before it allocates the vector. Those blocks are
// charged, but the request is stopped at a later block, or where it checks its deadline.
bool may_be_unsafe_to_refuse(std::size_t size) {
  return size % 16 == 0 || size == sizeof(std::vector<char>);
}

void* allocate_charged(std::size_t size) {
  constexpr std::size_t kMostForCleaningUp = 256;  // as some other destructor may need
  // Before the block exists, since one can be larger than the whole budget.
  if (may_be_unsafe_to_refuse(size)) {
    MemoryAccount::charge_safely(size);
  } else {
    MemoryAccount::charge(size, size <= kMostForCleaningUp);
  }
  void* const block = std::malloc(size);
  if (block == nullptr) {
    MemoryAccount::credit(size);
    throw std::bad_alloc();
  }
  if (MemoryAccount::is_open()) MemoryAccount::charge_safely(malloc_usable_size(block) - size);
  return block;
}

void* allocate_or_null(std::size_t size) noexcept try {
  return allocate_charged(size);
} catch (const std::bad_alloc&) {
  return nullptr;
}

// Inlined, GCC would take it for a `free` of what `new` gave.
[[gnu::noinline]] void free_credited(void* block) noexcept {
  if (MemoryAccount::is_open()) MemoryAccount::credit(malloc_usable_size(block));
  std::free(block);
}

}  // namespace

// All forms, since a sanitizer's own would not call the plain ones.
[[gnu::noinline]] void* operator new(std::size_t size) { return allocate_charged(size); }
[[gnu::noinline]] void* operator new[](std::size_t size) { return allocate_charged(size); }
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return allocate_or_null(size);
}
void* operator new[](std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return allocate_or_null(size);
}
void operator delete(void* block) noexcept { free_credited(block); }
void operator delete[](void* block) noexcept { free_credited(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { free_credited(block); }
void operator delete[](void* block, std::size_t /*size*/) noexcept { free_credited(block); }
