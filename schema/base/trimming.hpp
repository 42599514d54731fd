// Takes part of UTF-8 text, and leaves each character whole.
#pragma once

#include <cstddef>
#include <string_view>

#include "schema/base/text.hpp"

namespace hopstage {

// True for any byte of a character but its first.
constexpr bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

// As many of the first characters as fit in `most` bytes.
constexpr std::string_view first_characters(std::string_view text, std::size_t most) {
  while (most > 0 && most < text.size() && is_continuation(text[most])) --most;
  return text.substr(0, most);
}

constexpr std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

}  // namespace hopstage
