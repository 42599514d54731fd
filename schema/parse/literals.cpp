#include "schema/parse/literals.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <vector>

#include "schema/base/text.hpp"
#include "schema/source/characters.hpp"

namespace hopstage::parse {
namespace {

class TextDecoder {
 public:
  explicit TextDecoder(std::string_view text) : text_(text) {}

  DecodedText decode() && {
    result_.value.reserve(text_.size());
    while (at_ < text_.size()) {
      if (text_[at_] == '\\') {
        read_escape();
      } else {
        read_plain();
      }
    }
    return std::move(result_);
  }

 private:
  unsigned char peek(std::size_t ahead) const {
    return at_ + ahead < text_.size() ? static_cast<unsigned char>(text_[at_ + ahead]) : 0;
  }

  void note(std::size_t& first) const { first = std::min(first, at_); }

  void read_plain() {
    const auto character = read_utf8(text_.substr(at_));
    if (!character) note(result_.bad_byte);
    append(character.value_or(Character{'?', 1}));
  }

  void read_escape() {
    constexpr std::string_view kLetters = "bfnrtv";
    constexpr std::string_view kMeanings = "\b\f\n\r\t\v";
    const unsigned char letter = peek(1);
    if (const auto index = kLetters.find(static_cast<char>(letter)); index < kLetters.size()) {
      append({static_cast<char32_t>(kMeanings[index]), 2});
    } else if (letter == 'u' || letter == 'x') {
      const auto character = letter == 'u' ? read_unicode_escape(text_.substr(at_)) : hex_escape();
      if (!character) note(result_.bad_escape);
      append(character.value_or(Character{letter, 2}));
    } else if (is_digit(letter)) {
      if (letter != '0' || is_digit(peek(2))) note(result_.octal_escape);
      append(letter >= '8' ? Character{letter, 2} : octal_escape());
    } else if (letter == '\n' || letter == '\r') {
      at_ += letter == '\r' && peek(2) == '\n' ? 3 : 2;
    } else {
      ++at_;
      const auto character = read_utf8(text_.substr(at_));
      if (character && is_line_separator(character->code)) {
        at_ += character->length;
      } else {
        read_plain();
      }
    }
  }

  std::optional<Character> hex_escape() const {
    const int high = digit_value(peek(2));
    const int low = digit_value(peek(3));
    if (high == 16 || low == 16) return std::nullopt;
    return Character{static_cast<char32_t>(high * 16 + low), 4};
  }

  Character octal_escape() const {
    const std::size_t longest = peek(1) <= '3' ? 4 : 3;
    Character escape{0, 1};
    while (escape.length < longest && digit_value(peek(escape.length)) < 8) {
      escape.code = escape.code * 8 + (peek(escape.length++) - '0');
    }
    return escape;
  }

  void append(Character character) {
    at_ += character.length;
    append_code_point(result_.value, character.code);
  }

  std::string_view text_;
  std::size_t at_ = 0;
  DecodedText result_;
};

struct Digits {
  std::string text;
  int radix;
};

Digits digits_of(std::string_view number) {
  int radix = number.size() > 1 && number[0] == '0' ? radix_of_prefix(number[1]) : 10;
  if (radix != 10) number.remove_prefix(2);
  if (radix == 10 && is_legacy_octal(number)) radix = 8;
  Digits digits{std::string(number), radix};
  std::erase(digits.text, '_');
  return digits;
}

// strtod rounds correctly, but knows no radix 2 or 8.
std::string as_hexadecimal(const Digits& digits) {
  if (digits.radix == 16) return "0x" + digits.text;
  const std::size_t width = digits.radix == 8 ? 3 : 1;
  std::string text = "0x";
  std::size_t bit_count = (4 - digits.text.size() * width % 4) % 4;
  unsigned bits = 0;
  for (const char digit : digits.text) {
    bits = bits << width | static_cast<unsigned>(digit - '0');
    bit_count += width;
    if (bit_count < 4) continue;
    bit_count -= 4;
    text += "0123456789abcdef"[(bits >> bit_count) & 15];
  }
  return text;
}

}  // namespace

DecodedText decode_text(std::string_view text) { return TextDecoder(text).decode(); }

std::string with_plain_line_ends(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  char previous = 0;
  for (const char byte : text) {
    if (byte != '\n' || previous != '\r') plain += byte == '\r' ? '\n' : byte;
    previous = byte;
  }
  return plain;
}

bool has_leading_zero(std::string_view number) {
  return number.size() > 1 && number[0] == '0' && is_digit(number[1]);
}

bool is_legacy_octal(std::string_view number) {
  return has_leading_zero(number) && number.find_first_not_of("01234567") == std::string_view::npos;
}

std::variant<std::int64_t, double> number_value(std::string_view number) {
  constexpr std::size_t kShort = 9;
  if (number.size() <= kShort && std::ranges::all_of(number, is_digit) &&
      !has_leading_zero(number)) {
    std::int64_t whole = 0;
    for (const char digit : number) whole = whole * 10 + (digit - '0');
    return whole;
  }
  const Digits digits = digits_of(number);
  const std::string& text = digits.text;

  // hopc keeps up to 17 digits as an integer, and a small number with a positive exponent.
  constexpr std::int64_t kPastIntegers = 100'000'000'000'000'000;
  constexpr double kPastScaledIntegers = (1 << 29) - 1;
  std::int64_t integer = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, integer, digits.radix);
  if (error == std::errc{} && stop == end && integer < kPastIntegers) return integer;

  if (digits.radix != 10) return std::strtod(as_hexadecimal(digits).c_str(), nullptr);
  const double value = std::strtod(text.c_str(), nullptr);
  if (text.find_first_of(".-") == std::string::npos && value < kPastScaledIntegers) {
    return static_cast<std::int64_t>(value);
  }
  return value;
}

std::optional<std::string> bigint_digits(std::string_view literal) {
  literal.remove_suffix(1);
  Digits digits = digits_of(literal);
  if (digits.radix == 10) return std::move(digits.text);
  if (digits.text.size() > kMostBigintDigitsToConvert) return std::nullopt;

  constexpr std::size_t kLimbDigits = 9;
  constexpr std::uint64_t kLimbBase = 1'000'000'000;
  std::vector<std::uint64_t> limbs{0};  // Lowest first.
  for (const char digit : digits.text) {
    auto carry = static_cast<std::uint64_t>(digit_value(digit));
    for (std::uint64_t& limb : limbs) {
      carry += limb * static_cast<std::uint64_t>(digits.radix);
      limb = carry % kLimbBase;
      carry /= kLimbBase;
    }
    if (carry != 0) limbs.push_back(carry);
  }
  std::string decimal = std::to_string(limbs.back());
  for (auto limb = limbs.rbegin() + 1; limb != limbs.rend(); ++limb) {
    const std::string part = std::to_string(*limb);
    decimal.append(kLimbDigits - part.size(), '0').append(part);
  }
  return decimal;
}

}  // namespace hopstage::parse
