// Replaces `new` and `delete`, so that every container of a request is charged to its account.

#include <malloc.h>

#include <cstdlib>
#include <new>

#include "schema/base/memory_account.hpp"

namespace {

using hopstage::MemoryAccount;

// An exception from a destructor ends the process. Some allocate a few bytes, and nlohmann/json's
// allocates a stack of its 16-byte values.
bool may_be_for_destructor(std::size_t size) { return size < 256 || size % 16 == 0; }

void* allocate_charged(std::size_t size) {
  // Before the block exists, since one can be larger than the whole budget.
  MemoryAccount::charge(size, !may_be_for_destructor(size));
  void* const block = std::malloc(size);
  if (block == nullptr) {
    MemoryAccount::credit(size);
    throw std::bad_alloc();
  }
  if (MemoryAccount::is_open()) MemoryAccount::charge_rounding(malloc_usable_size(block) - size);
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
