// The values of literals and escaped names, spelled as hopc spells them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace hopstage::parse {

struct DecodedText {
  static constexpr std::size_t kNowhere = std::string_view::npos;

  std::string value;
  // Offsets into the undecoded text of the first of each.
  std::size_t bad_escape = kNowhere;
  std::size_t octal_escape = kNowhere;  // `\1` to `\9` and `\00`, which strict mode forbids.
  std::size_t bad_byte = kNowhere;
};

// Decodes what stands between a string's or template's delimiters, or a name with escapes.
DecodedText decode_text(std::string_view text);

// `text` with each CRLF and lone CR as LF, which is how a template reads its line ends.
std::string with_plain_line_ends(std::string_view text);

// True for 017 and 019, which strict mode forbids.
bool has_leading_zero(std::string_view number);
// True for 017.
bool is_legacy_octal(std::string_view number);

// hopc tells `1` from `1.0`.
std::variant<std::int64_t, double> number_value(std::string_view number);

// Changing radix takes quadratic time, so it has a limit.
inline constexpr std::size_t kMostBigintDigitsToConvert = 4096;
// The decimal digits of a BigInt literal, or nothing if it is past that limit.
std::optional<std::string> bigint_digits(std::string_view literal);

}  // namespace hopstage::parse
