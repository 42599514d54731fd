// Remembers the Values of recent words. Source repeats its words, and comparing two integers here
// is much cheaper than hashing or copying the text again.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "schema/base/value.hpp"

namespace hopstage::parse {

class WordCache {
 public:
  // `word` is not empty, holds no zero byte, and lies in a Program's source, which is padded.
  template <class Make>
  Value find_or(std::string_view word, Make make) {
    if (word.size() > sizeof(Text)) return make();
    Text text;
    Text mask;
    std::memcpy(text.data(), word.data(), sizeof text);
    std::memcpy(mask.data(), &kMasks[sizeof(Text) - word.size()], sizeof mask);
    const std::uint64_t first = text[0] & mask[0];
    const std::uint64_t second = text[1] & mask[1];
    constexpr std::uint64_t kScatter = 0x9E3779B97F4A7C15;
    Entry& entry = entries_[((first + second) * kScatter) >> (64 - kIndexBits)];
    if (entry.first != first || entry.second != second) entry = {first, second, make()};
    return entry.value;
  }

 private:
  using Text = std::array<std::uint64_t, 2>;
  struct Entry {
    std::uint64_t first;
    std::uint64_t second;
    Value value;
  };

  static constexpr unsigned kIndexBits = 9;
  // Sixteen full bytes, then sixteen empty ones.
  static constexpr std::array<std::uint8_t, 2 * sizeof(Text)> kMasks = {
      255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};

  std::array<Entry, 1U << kIndexBits> entries_{};
};

}  // namespace hopstage::parse
