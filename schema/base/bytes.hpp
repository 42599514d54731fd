// Looks at text sixteen bytes at a time. All text given here must be followed by padding, as a
// Buffer's and a Program's is.
#pragma once

#include <simde/x86/sse2.h>

#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace hopstage::wire {

inline constexpr unsigned kLanes = 16;

inline simde__m128i load16(const void* bytes) { return simde_mm_loadu_si128(bytes); }

inline std::uint64_t load8(const char* bytes) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// One bit for each byte that is the same in both.
inline unsigned equal_lanes(simde__m128i left, simde__m128i right) {
  return simde_mm_movemask_epi8(simde_mm_cmpeq_epi8(left, right));
}

// One bit for each quote, backslash and control character.
inline unsigned special_lanes(const char* text) {
  const simde__m128i bytes = load16(text);
  const simde__m128i quote = simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8('"'));
  const simde__m128i backslash = simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8('\\'));
  const simde__m128i control =
      simde_mm_cmpeq_epi8(simde_mm_min_epu8(bytes, simde_mm_set1_epi8(0x1F)), bytes);
  return simde_mm_movemask_epi8(simde_mm_or_si128(simde_mm_or_si128(quote, backslash), control));
}

// The zeros of the padding stop the search.
inline const char* find_special(const char* text) {
  for (;; text += kLanes) {
    if (const unsigned found = special_lanes(text)) return text + std::countr_zero(found);
  }
}

// The two must differ before either's padding ends.
inline std::size_t common_prefix(const char* left, const char* right) {
  for (std::size_t length = 0;; length += std::size_t{2} * kLanes) {
    const unsigned low = equal_lanes(load16(left + length), load16(right + length));
    const unsigned high =
        equal_lanes(load16(left + length + kLanes), load16(right + length + kLanes));
    if (const unsigned differing = ~(low | high << kLanes)) {
      return length + std::countr_zero(differing);
    }
  }
}

// Compiles to a few word comparisons.
template <std::size_t kSize>
[[gnu::always_inline]] inline bool skip_literal(const char*& text, const char (&literal)[kSize]) {
  if (std::memcmp(text, literal, kSize - 1) != 0) return false;
  text += kSize - 1;
  return true;
}

// May write into the padding after `out + size`.
inline char* put_padded(char* out, const char* text, std::size_t size) {
  constexpr std::size_t kStride = 64;
  // Most texts are short, and a fixed size needs no call.
  std::memcpy(out, text, kStride);
  if (size > kStride) std::memcpy(out + kStride, text + kStride, kStride);
  if (size > 2 * kStride) std::memcpy(out + 2 * kStride, text + 2 * kStride, size - 2 * kStride);
  return out + size;
}

// Reads one to seven digits that no further digit follows; else returns false and stays put.
inline bool skip_short_number(const char*& text, std::uint32_t& number) {
  constexpr std::uint64_t kEach = 0x0101010101010101;
  const std::uint64_t digits = load8(text) ^ (kEach * '0');
  const std::uint64_t others = ((digits + kEach * 0x76) | digits) & (kEach * 0x80);
  const int length = std::countr_zero(others) / 8;
  if (length == 0 || length == 8) return false;
  // Adds up neighbours: pairs of digits, then pairs of pairs, then the two halves.
  std::uint64_t sum = digits << (64 - 8 * length);
  sum = (sum * 10 + (sum >> 8U)) & 0x00FF00FF00FF00FF;
  sum = (sum * 100 + (sum >> 16U)) & 0x0000FFFF0000FFFF;
  number = static_cast<std::uint32_t>(sum * 10000 + (sum >> 32U));
  text += length;
  return true;
}

// Writes a number below 100,000,000, and may write up to eight bytes.
inline char* put_short_number(char* out, std::uint32_t number) {
  // Splits into halves, then pairs, then digits, dividing all parts at once by multiplying.
  std::uint64_t parts = number / 10000 | std::uint64_t{number % 10000} << 32U;
  const std::uint64_t hundreds = (parts * 10486 >> 20U) & 0x0000007F0000007F;
  parts = hundreds | (parts - hundreds * 100) << 16U;
  const std::uint64_t tens = (parts * 103 >> 10U) & 0x000F000F000F000F;
  parts = tens | (parts - tens * 10) << 8U;
  const int zeros = std::countr_zero(parts | std::uint64_t{1} << 56U) / 8;
  parts = (parts | 0x3030303030303030) >> (8 * zeros);
  std::memcpy(out, &parts, sizeof parts);
  return out + 8 - zeros;
}

// Writes any number, and may write up to kLongestNumber bytes.
inline constexpr std::size_t kLongestNumber = 20;
inline char* put_number(char* out, std::int64_t number) {
  const bool is_short = number >= 0 && number < 100'000'000;
  return is_short ? put_short_number(out, number)
                  : std::to_chars(out, out + kLongestNumber, number).ptr;
}

}  // namespace hopstage::wire
