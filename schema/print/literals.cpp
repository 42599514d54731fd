#include "schema/print/literals.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <string>

#include "schema/base/bytes.hpp"
#include "schema/base/text.hpp"
#include "schema/source/characters.hpp"
#include "schema/source/lexer.hpp"

namespace hopstage::print {
namespace {

using parse::is_digit;
using parse::kAsciiNamePart;

constexpr bool is_letter(char32_t c) { return (c | 0x20U) >= 'a' && (c | 0x20U) <= 'z'; }
constexpr bool is_line_end(char32_t c) {
  return c == '\n' || c == '\r' || parse::is_line_separator(c);
}

// Past ASCII, only spaces and line ends could end a name and start another token.
bool ends_name(char32_t c) {
  if (c < 0x80) return !kAsciiNamePart[c];
  return c <= 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) || is_line_end(c) ||
         c == 0x202F || c == 0x205F || c == 0x3000 || c == 0xFEFF || c == kReplacementCharacter ||
         is_surrogate(c);
}

bool is_name(std::string_view text) {
  for (std::size_t index = 0; index < text.size();) {
    if (ends_name(next_code_point(text, index))) return false;
  }
  return !text.empty() && !is_digit(text[0]);
}

void append_escape(char32_t point, Buffer& out) {
  constexpr std::string_view kLetters = "btnvfr";
  out.append('\\');
  if (point >= '\b' && point <= '\r') return out.append(kLetters[point - '\b']);
  out.append(point < 0x100 ? 'x' : 'u');
  for (int shift = point < 0x100 ? 4 : 12; shift >= 0; shift -= 4) {
    out.append("0123456789abcdef"[(point >> shift) & 15U]);
  }
}

// Controls, line ends, half pairs and stray bytes cannot be written as they are.
bool needs_escape(char32_t point) {
  return point < ' ' || (point >= 0x7F && point < 0xA0) || is_line_end(point) ||
         is_surrogate(point) || point == 0xFEFF || point == kReplacementCharacter;
}

// A bit for each of 16 bytes that might not stand for itself.
unsigned lanes_to_look_at(simde__m128i bytes, char quote) {
  const auto equal = [&](char byte) {
    return simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8(byte));
  };
  // Adding 1 turns DEL negative, as what is not ASCII is, or else 0.
  const simde__m128i unprintable = simde_mm_cmplt_epi8(
      simde_mm_add_epi8(bytes, simde_mm_set1_epi8(1)), simde_mm_set1_epi8(' ' + 1));
  return simde_mm_movemask_epi8(
      simde_mm_or_si128(simde_mm_or_si128(unprintable, equal(quote)),
                        simde_mm_or_si128(equal('\\'), equal(quote == '`' ? '$' : quote))));
}

// Copies up to the first byte that might not stand for itself, and gives the rest.
std::string_view append_plain_run(std::string_view text, char quote, Buffer& out) {
  char* const place = out.prepare(text.size());
  const auto stop = [&](std::size_t length) { return out.commit(length), text.substr(length); };
  std::size_t index = 0;
  for (; index + wire::kLanes <= text.size(); index += wire::kLanes) {
    const simde__m128i bytes = wire::load16(&text[index]);
    simde_mm_storeu_si128(place + index, bytes);
    if (const unsigned lanes = lanes_to_look_at(bytes, quote))
      return stop(index + std::countr_zero(lanes));
  }
  for (; index < text.size(); ++index) {
    const char byte = place[index] = text[index];
    if (byte < ' ' || byte > '~' || byte == quote || byte == '\\' || byte == '$') break;
  }
  return stop(index);
}

void append_quoted(std::string_view text, char quote, Buffer& out) {
  for (std::size_t length = 0; !(text = append_plain_run(text, quote, out)).empty();
       text.remove_prefix(std::exchange(length, 0))) {
    const char byte = text.front();
    const char32_t point = (byte & 0x80) == 0 ? text[length++] : next_code_point(text, length);
    if (needs_escape(point)) {
      append_escape(point, out);
      continue;
    }
    const bool opens_substitution = quote == '`' && text.starts_with("${");
    if (byte == quote || byte == '\\' || opens_substitution) out.append('\\');
    for (const char part : text.substr(0, length)) out.append(part);
  }
}

}  // namespace

bool is_plain_name(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) &&
         std::ranges::all_of(text, [](unsigned char byte) { return kAsciiNamePart[byte]; });
}

bool is_identifier(std::string_view text) {
  return (is_plain_name(text) || is_name(text)) && hopstage::is_name(word_kind(text));
}

bool is_private_spelling(std::string_view text) {
  return text.starts_with('#') && is_name(text.substr(1));
}

void append_string(std::string_view text, Buffer& out, char quote) {
  out.append(quote);
  append_quoted(text, quote, out);
  out.append(quote);
}

void append_template_text(std::string_view text, Buffer& out) { append_quoted(text, '`', out); }

bool is_raw_template_text(std::string_view text) {
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (text[index] == '`' || text.substr(index, 2) == "${") return false;
    if (text[index] == '\\' && ++index == text.size()) return false;
  }
  // A CR would be read back as a line feed.
  return text.find('\r') == std::string_view::npos && is_valid_utf8(text);
}

bool append_regexp(std::string_view pattern, std::string_view flags, Buffer& out) {
  bool in_class = false;
  bool escaped = false;
  out.append(pattern.empty() ? "/(?:)" : "/");
  for (std::size_t index = 0; index < pattern.size();) {
    const std::size_t start = index;
    const char32_t point = next_code_point(pattern, index);
    if (is_line_end(point) || is_surrogate(point) || point == kReplacementCharacter) {
      if (escaped) out.truncate(out.size() - 1);
      append_escape(point, out);
    } else {
      if (point == '/' && !escaped && !in_class) out.append('\\');
      out.append(pattern.substr(start, index - start));
    }
    if (!escaped && (point == '[' || point == ']')) in_class = point == '[';
    escaped = !escaped && point == '\\';
  }
  out.append('/');
  out.append(flags);
  return !in_class && !escaped && !pattern.starts_with('*') &&
         std::ranges::all_of(flags, [](unsigned char flag) { return is_letter(flag); });
}

void append_real(double magnitude, Buffer& out) {
  // Unlike `Infinity`, this cannot be shadowed.
  if (std::isinf(magnitude)) return out.append("1e999");
  constexpr std::size_t kLongest = 32;
  char* const start = out.prepare(kLongest);
  char* const end = std::to_chars(start, start + kLongest, magnitude).ptr;
  out.commit_to(end);
  if (std::all_of(start, end, [](char c) { return is_digit(c); })) out.append(".0");
}

}  // namespace hopstage::print
