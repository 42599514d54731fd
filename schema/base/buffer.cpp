#include "schema/base/buffer.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "schema/base/bytes.hpp"
#include "schema/base/error.hpp"
#include "schema/base/memory_account.hpp"

namespace hopstage {

namespace {

// The page faults of a fresh block cost more than the work done in it. From this size on, it holds
// at least one whole huge page.
constexpr std::size_t kWorthHugePages = std::size_t{4} << 20U;

// The advice must cover the whole mapping, or realloc could no longer move it in one piece.
void prefer_huge_pages(char* block) {
  const std::size_t into_page = reinterpret_cast<std::uintptr_t>(block) % sysconf(_SC_PAGESIZE);
  madvise(block - into_page, into_page + malloc_usable_size(block), MADV_HUGEPAGE);
}

}  // namespace

Buffer::~Buffer() {
  MemoryAccount::credit(capacity_);
  std::free(data_);
}

std::string_view Buffer::padded_view() {
  if (data_ == nullptr) reserve(1);
  std::memset(data_ + size_, 0, kPadding);
  return view();
}

void Buffer::append_integer(std::int64_t number) {
  commit_to(wire::put_number(prepare(wire::kLongestNumber), number));
}

void Buffer::insert(std::span<const Insertion> insertions) {
  std::size_t shift = 0;
  for (const Insertion& insertion : insertions) shift += insertion.text.size();
  prepare(shift);
  std::size_t end = std::exchange(size_, size_ + shift);
  for (auto each = insertions.rbegin(); each != insertions.rend(); end = each++->at) {
    std::memmove(data_ + each->at + shift, data_ + each->at, end - each->at);
    shift -= each->text.size();
    each->text.copy(data_ + each->at + shift, each->text.size());
  }
}

void Buffer::reserve(std::size_t capacity) {
  if (capacity <= capacity_) return;
  MemoryAccount::charge(capacity - capacity_);
  // realloc moves a large block by remapping its pages.
  void* const grown = std::realloc(data_, capacity + kPadding);
  if (grown == nullptr) {
    MemoryAccount::credit(capacity - capacity_);
    throw std::bad_alloc();
  }
  data_ = static_cast<char*>(grown);
  capacity_ = capacity;
  if (capacity >= kWorthHugePages) prefer_huge_pages(data_);
}

void Buffer::check_limit(std::size_t elsewhere) const {
  if (size_ + elsewhere <= limit_) return;
  throw Error(422, "reply-too-large", fmt::format("the reply would pass {} bytes", limit_))
      .hint(
          "The limit is --max-reply, or less for a small program. A shared node is written once\n"
          "for each parent, except through the bridge and with emit=json.");
}

void Buffer::grow(std::size_t count) {
  constexpr std::size_t kSmallest = 256;
  check_limit();
  const std::size_t needed = size_ + count + 1;
  // With some to spare after a long text, or the next byte would move it all.
  const std::size_t doubled =
      std::max({capacity_ * 2, kSmallest, size_ == 0 ? 0 : needed + needed / 4});
  reserve(std::max(needed, doubled > limit_ ? limit_ + kSmallest : doubled));
}

}  // namespace hopstage
