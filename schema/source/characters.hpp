// Classes of characters, and escapes: what the lexer and the literal decoders both need.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace hopstage::parse {

struct Character {
  char32_t code;
  std::size_t length;  // In bytes of source.
};

constexpr bool is_digit(unsigned char byte) { return byte >= '0' && byte <= '9'; }

// The value of a digit in any radix up to 16, or else 16.
constexpr int digit_value(unsigned char byte) {
  if (is_digit(byte)) return byte - '0';
  const int letter = (byte | 0x20) - 'a';
  return letter >= 0 && letter < 6 ? letter + 10 : 16;
}

// The radix that `0` followed by `letter` announces, or else 10.
constexpr int radix_of_prefix(unsigned char letter) {
  switch (letter | 0x20) {
    case 'x':
      return 16;
    case 'o':
      return 8;
    case 'b':
      return 2;
    default:
      return 10;
  }
}

inline constexpr std::array<bool, 256> kAsciiNamePart = [] {
  std::array<bool, 256> table{};
  for (unsigned char letter = 'a'; letter <= 'z'; ++letter) table[letter] = true;
  for (unsigned char letter = 'A'; letter <= 'Z'; ++letter) table[letter] = true;
  for (unsigned char digit = '0'; digit <= '9'; ++digit) table[digit] = true;
  table['$'] = table['_'] = true;
  return table;
}();

constexpr bool is_line_separator(char32_t code) { return code == 0x2028 || code == 0x2029; }

bool is_name_start(char32_t code);
bool is_name_part(char32_t code);
bool is_unicode_space(char32_t code);

// The character that opens `text`, unless it is not UTF-8.
std::optional<Character> read_utf8(std::string_view text);
// The `\uXXXX` or `\u{X...}` that opens `text`, unless it is malformed.
std::optional<Character> read_unicode_escape(std::string_view text);

}  // namespace hopstage::parse
