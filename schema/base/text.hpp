// Text as hopc holds it: UTF-8, except that half a surrogate pair takes four bytes.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hopstage {

inline constexpr char32_t kReplacementCharacter = 0xFFFD;
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

constexpr bool is_surrogate(char32_t point) { return point >= 0xD800 && point <= 0xDFFF; }

// Appends a code point, or half a surrogate pair. A low half joins a high half that ends `text`.
void append_code_point(std::string& text, char32_t point);

// Reads the code point or half pair at `index` and moves past it. A stray byte gives U+FFFD.
char32_t next_code_point(std::string_view text, std::size_t& index);

bool is_valid_utf8(std::string_view text);

// With U+FFFD for half pairs and stray bytes: nlohmann/json throws on both.
std::string valid_utf8(std::string_view text);

// Valid UTF-8 with control characters escaped, for one line of a message or a log.
std::string printable(std::string_view text);

// "Did you mean `a` or `b`?" for the names nearest to `unknown`; empty if there are no names.
std::string suggest_nearest(std::string_view unknown, std::span<const std::string_view> names);

// The same, among things that have a `name`.
template <class Named>
std::string suggest_nearest_named(std::string_view unknown, const std::vector<Named>& known) {
  std::vector<std::string_view> names;
  names.reserve(known.size());
  for (const Named& named : known) names.emplace_back(named.name);
  return suggest_nearest(unknown, names);
}

}  // namespace hopstage
