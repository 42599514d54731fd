#include "schema/source/characters.hpp"

#include <unictype.h>
#include <unistr.h>

#include <charconv>
#include <cstdint>

namespace hopstage::parse {
namespace {

// Each year brings new letters, and an engine may know more of them than our library. Unicode
// promises that what it has set aside for syntax or for pictures will never be one.
bool may_be_newer_letter(char32_t code) {
  const bool is_for_pictures = code >= 0x1F000 && code <= 0x1FAFF;
  return uc_is_property_unassigned_code_value(code) && !uc_is_property_pattern_syntax(code) &&
         !uc_is_property_default_ignorable_code_point(code) && !is_for_pictures;
}

}  // namespace

bool is_name_start(char32_t code) {
  return code == '$' || code == '_' || uc_is_property_id_start(code) || may_be_newer_letter(code);
}

bool is_name_part(char32_t code) {
  constexpr char32_t kZeroWidthNonJoiner = 0x200C;
  constexpr char32_t kZeroWidthJoiner = 0x200D;
  const bool is_katakana_dot = code == 0x30FB || code == 0xFF65;  // allowed since Unicode 15.1
  return code == '$' || code == kZeroWidthNonJoiner || code == kZeroWidthJoiner ||
         uc_is_property_id_continue(code) || is_katakana_dot || may_be_newer_letter(code);
}

bool is_unicode_space(char32_t code) {
  constexpr char32_t kZeroWidthNoBreakSpace = 0xFEFF;
  return code == kZeroWidthNoBreakSpace ||
         uc_is_general_category_withtable(code, UC_CATEGORY_MASK_Zs);
}

std::optional<Character> read_utf8(std::string_view text) {
  if (text.empty()) return std::nullopt;
  ucs4_t code = 0;
  const int length =
      u8_mbtoucr(&code, reinterpret_cast<const std::uint8_t*>(text.data()), text.size());
  if (length <= 0) return std::nullopt;
  return Character{code, static_cast<std::size_t>(length)};
}

std::optional<Character> read_unicode_escape(std::string_view text) {
  if (!text.starts_with("\\u")) return std::nullopt;
  const bool braced = text.starts_with("\\u{");
  const std::string_view digits = braced ? text.substr(3) : text.substr(2, 4);
  std::uint32_t code = 0;
  const auto [stop, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
  const auto count = static_cast<std::size_t>(stop - digits.data());
  if (error != std::errc{} || code > 0x10FFFF) return std::nullopt;
  if (braced ? !digits.substr(count).starts_with('}') : count != 4) return std::nullopt;
  return Character{code, count + (braced ? 4 : 2)};
}

}  // namespace hopstage::parse
