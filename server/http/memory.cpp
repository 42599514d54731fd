#include "server/http/memory.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <mutex>

#include "server/http/memory_budget.hpp"

namespace hopstage {

namespace {

int kept_per_thread = 0;

}  // namespace

void keep_freed_memory(std::size_t most) {
  constexpr std::size_t kLeastKept = std::size_t{2} << 20U;
  constexpr std::size_t kMostKept = std::size_t{64} << 20U;  // glibc allows no more.
  kept_per_thread = static_cast<int>(std::clamp(most, kLeastKept, kMostKept));
  mallopt(M_MMAP_THRESHOLD, kept_per_thread / 2);
  mallopt(M_TRIM_THRESHOLD, kept_per_thread);
  // A heap of its own takes 64 MiB of addresses for each thread.
  if (has_address_limit()) mallopt(M_ARENA_MAX, 1);
}

// glibc shortens a thread's heap only when a sizeable block of it is freed.
void give_back_own_memory() {
  if (kept_per_thread == 0) return;
  static std::mutex threshold_mutex;
  const std::lock_guard lock(threshold_mutex);
  constexpr std::size_t kSizeable = std::size_t{64} << 10U;
  mallopt(M_TRIM_THRESHOLD, 0);
  void* volatile const block = std::malloc(kSizeable);
  std::free(block);
  mallopt(M_TRIM_THRESHOLD, kept_per_thread);
}

void give_back_free_pages() { malloc_trim(0); }

void reserve_for_reading(Buffer& buffer, std::size_t size) {
  buffer.reserve(size + 1);  // A buffer grows when its last byte is asked for.
  // While the store of runs fills, every body needs new pages. Huge ones take 512 times fewer
  // faults, and only those wholly inside the body are asked for, so none is wasted.
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  void* start = buffer.data();
  if (std::align(kHugePage, kHugePage, start, size) != nullptr) {
    madvise(start, size - size % kHugePage, MADV_HUGEPAGE);
  }
}

}  // namespace hopstage
