// Remembers the Values of recent words. Programs repeat their words, and comparing a few integers
// here is much cheaper than hashing or copying the text again.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "schema/base/value.hpp"

namespace hopstage {

class WordCache {
 public:
  explicit WordCache(std::size_t source_size)
      : entries_(std::bit_floor(std::clamp(source_size / kBytesPerEntry, kFewest, kMost))),
        shift_(64 - std::countr_zero(entries_.size())) {}

  // `word` holds no zero byte, and lies in padded text.
  template <class Make>
  Value find_or(std::string_view word, Make make) {
    if (word.empty() || word.size() > sizeof(Text)) return make();
    Text text;
    Text mask;
    std::memcpy(text.data(), word.data(), sizeof text);
    std::memcpy(mask.data(), &kMasks[sizeof(Text) - word.size()], sizeof mask);
    for (std::size_t part = 0; part < text.size(); ++part) text[part] &= mask[part];
    constexpr std::uint64_t kScatter = 0x9E3779B97F4A7C15;
    Entry& entry = entries_[((text[0] + text[1] + text[2] + text[3]) * kScatter) >> shift_];
    std::uint64_t difference = 0;
    for (std::size_t part = 0; part < text.size(); ++part)
      difference |= entry.text[part] ^ text[part];
    if (difference != 0) entry = {text, make()};
    return entry.value;
  }

 private:
  using Text = std::array<std::uint64_t, 4>;
  struct Entry {
    Text text;
    Value value;
  };

  static constexpr std::size_t kBytesPerEntry = 64;  // of source
  static constexpr std::size_t kFewest = 32;
  static constexpr std::size_t kMost = 4096;  // which the processor's own cache still holds
  // A Text of full bytes, then one of empty ones.
  static constexpr auto kMasks = [] {
    std::array<std::uint8_t, 2 * sizeof(Text)> masks{};
    std::fill_n(masks.begin(), sizeof(Text), 255);
    return masks;
  }();

  std::vector<Entry> entries_;
  int shift_;
};

}  // namespace hopstage
