#include "schema/wire/text/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace hopstage::wire {

void append_escaped_slowly(Buffer& out, std::string_view text) {
  constexpr std::string_view kSpecials = "\n\"\\\t\r\b\f";
  constexpr std::string_view kLetters = "n\"\\trbf";
  while (!text.empty()) {
    const auto plain = std::min<std::size_t>(
        std::countr_zero(special_lanes(text.data()) | 1U << kLanes), text.size());
    std::memcpy(out.prepare(kLanes), text.data(), kLanes);
    out.commit(plain);
    text.remove_prefix(plain);
    if (plain == kLanes || text.empty()) continue;

    // hopc expands every \u before it looks at \\, so a `u` after a backslash must be hidden.
    const bool hides_u = text.starts_with("\\u");
    if (hides_u) {
      out.append(R"(\\\u0075)");
    } else if (const std::size_t index = kSpecials.find(text[0]); index != std::string_view::npos) {
      out.append('\\');
      out.append(kLetters[index]);
    } else {
      out.append(fmt::format("\\u{:04x}", static_cast<int>(text[0])));
    }
    text.remove_prefix(hides_u ? 2 : 1);
  }
}

std::string spell_real(double number) {
  if (std::isnan(number)) return "+nan.0";
  if (std::isinf(number)) return number > 0 ? "+inf.0" : "-inf.0";
  const std::string text = fmt::format("{}", number);
  const std::size_t exponent = text.find('e');
  if (exponent == std::string::npos)
    return text.find('.') == std::string::npos ? text + ".0" : text;
  // hopc writes, and so is known to read, exponents with no plus sign and no leading zero.
  return fmt::format("{}e{}", text.substr(0, exponent), std::stoi(text.substr(exponent + 1)));
}

}  // namespace hopstage::wire
