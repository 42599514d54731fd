// Finds a number from a text that a request chose.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <random>
#include <string_view>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace hopstage {

// Seeded, so that no request can choose names that all collide. Symbols are numbered in order of
// arrival, so the seed never shows in a reply.
struct SeededHash {
  using is_avalanching = void;
  std::size_t operator()(std::string_view text) const {
    return XXH3_64bits_withSeed(text.data(), text.size(), kSeed);
  }
  std::size_t operator()(std::int64_t number) const {
    return XXH3_64bits_withSeed(&number, sizeof number, kSeed);
  }
  static inline const std::uint64_t kSeed = std::random_device()();
};

class SymbolTable : public boost::unordered_flat_map<std::string_view, std::uint32_t, SeededHash> {
};

}  // namespace hopstage
