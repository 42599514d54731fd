// A growing array of plain values, for the program's arena.
#pragma once

#include <cstddef>
#include <type_traits>

#include "schema/base/buffer.hpp"

namespace hopstage {

// Unlike std::vector, it neither fills new room nor holds two copies while it grows.
template <class Item>
class Pool {
  static_assert(std::is_trivially_copyable_v<Item>);

 public:
  std::size_t size() const { return bytes_.size() / sizeof(Item); }
  bool empty() const { return bytes_.empty(); }
  Item* begin() { return reinterpret_cast<Item*>(bytes_.data()); }
  const Item* begin() const { return reinterpret_cast<const Item*>(bytes_.data()); }
  Item* end() { return reinterpret_cast<Item*>(bytes_.data() + bytes_.size()); }
  const Item* end() const { return reinterpret_cast<const Item*>(bytes_.data() + bytes_.size()); }
  Item& operator[](std::size_t index) { return begin()[index]; }
  const Item& operator[](std::size_t index) const { return begin()[index]; }
  Item& back() { return end()[-1]; }

  // Adds `count` items for the caller to fill.
  Item* extend(std::size_t count) {
    char* const start = bytes_.prepare(count * sizeof(Item));
    bytes_.commit(count * sizeof(Item));
    return reinterpret_cast<Item*>(start);
  }
  void push_back(Item item) { *extend(1) = item; }
  void pop_back() { bytes_.truncate(bytes_.size() - sizeof(Item)); }
  void truncate(std::size_t count) { bytes_.truncate(count * sizeof(Item)); }
  void reserve(std::size_t count) { bytes_.reserve(count * sizeof(Item)); }

 private:
  Buffer bytes_;
};

}  // namespace hopstage
