#include "server/http/memory.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <memory>

namespace hopstage {

void keep_freed_memory() {
  constexpr int kLargestFromHeap = 32 << 20;  // glibc allows no more.
  constexpr int kKeptPerThread = 64 << 20;
  mallopt(M_MMAP_THRESHOLD, kLargestFromHeap);
  mallopt(M_TRIM_THRESHOLD, kKeptPerThread);
}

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
