#include "schema/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/nowide/utf/utf.hpp>
#include <iterator>
#include <numeric>
#include <vector>

#include "schema/base/bytes.hpp"

namespace hopstage {
namespace {

using Utf8 = boost::nowide::utf::utf_traits<char>;

// The half pair that hopc spells with the four bytes at the start of `bytes`, or 0.
char32_t read_half_pair(std::string_view bytes) {
  if (bytes.size() < 4) return 0;
  const auto byte = [&](int index) { return char32_t{static_cast<unsigned char>(bytes[index])}; };
  const char32_t a = byte(1);
  const char32_t b = byte(2);
  const char32_t c = byte(3);
  if ((a & 0xC0) != 0x80 || (b & 0xC0) != 0x80 || (c & 0xC0) != 0x80) return 0;
  if (byte(0) == 0xFC) return 0xDC00 + ((b & 15) << 6 | (c & 63));
  const char32_t plane = (c & 7) << 2 | ((a >> 4) & 3);
  if (byte(0) != 0xF8 || plane < 1 || plane > 16) return 0;
  return 0xD800 + ((plane - 1) << 6 | (a & 15) << 2 | ((b >> 4) & 3));
}

void append_half_pair(std::string& text, char32_t half) {
  const char32_t bits = half & 0x3FF;
  const char32_t plane = (bits >> 6) + 1;
  const auto append = [&](std::initializer_list<char32_t> bytes) {
    for (const char32_t byte : bytes) text += static_cast<char>(byte);
  };
  if (half >= 0xDC00) return append({0xFC, 0x80, 0x80 | bits >> 6, 0x80 | (bits & 63)});
  append({0xF8, 0x80 | (plane & 3) << 4 | ((bits >> 2) & 15), 0x80 | (bits & 3) << 4,
          0x80 | plane >> 2});
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t swapped = diagonal + (letter == to[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({swapped, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

void append_code_point(std::string& text, char32_t point) {
  if (point >= 0xDC00 && point <= 0xDFFF && text.size() >= 4) {
    const char32_t high = read_half_pair(std::string_view(text).substr(text.size() - 4));
    if (high >= 0xD800 && high < 0xDC00) {
      text.resize(text.size() - 4);
      point = 0x10000 + ((high & 0x3FF) << 10 | (point & 0x3FF));
    }
  }
  if (is_surrogate(point)) return append_half_pair(text, point);
  Utf8::encode(point, std::back_inserter(text));
}

char32_t next_code_point(std::string_view text, std::size_t& index) {
  const char* cursor = text.data() + index;
  const char32_t point = Utf8::decode(cursor, text.data() + text.size());
  if (point <= 0x10FFFF) {
    index = cursor - text.data();
    return point;
  }
  const char32_t half = read_half_pair(text.substr(index));
  index += half != 0 ? 4 : 1;
  return half != 0 ? half : kReplacementCharacter;
}

bool is_valid_utf8(std::string_view text) {
  const char* const end = text.data() + text.size();
  for (const char* cursor = text.data(); cursor != end;) {
    if (end - cursor >= 8 && (wire::load8(cursor) & 0x8080808080808080) == 0) {
      cursor += 8;
    } else if ((*cursor & 0x80) == 0) {
      ++cursor;
    } else if (Utf8::decode(cursor, end) > 0x10FFFF) {
      return false;
    }
  }
  return true;
}

std::string valid_utf8(std::string_view text) {
  if (is_valid_utf8(text)) return std::string(text);
  std::string valid;
  for (std::size_t index = 0; index < text.size();) {
    const char32_t point = next_code_point(text, index);
    append_code_point(valid, is_surrogate(point) ? kReplacementCharacter : point);
  }
  return valid;
}

std::string printable(std::string_view text) {
  std::string line;
  for (const char letter : valid_utf8(text)) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < 0x20 || byte == 0x7F) {
      line += letter == '\n' ? "\\n" : fmt::format("\\x{:02x}", byte);
    } else if (byte < 0xA0 && line.ends_with('\xC2')) {
      // Terminals obey U+0080 to U+009F too.
      line.pop_back();
      line += fmt::format("\\x{:02x}", byte);
    } else {
      line += letter;
    }
  }
  return line;
}

std::string suggest_nearest(std::string_view unknown, std::span<const std::string_view> names) {
  constexpr std::size_t kCompared = 64;  // keeps the work linear in the input
  constexpr std::size_t kSuggested = 3;
  std::vector<std::pair<std::size_t, std::string_view>> ranked;
  for (const std::string_view name : names) {
    ranked.emplace_back(edit_distance(unknown.substr(0, kCompared), name.substr(0, kCompared)),
                        name);
  }
  if (ranked.empty()) return {};
  std::ranges::sort(ranked);
  std::string text = "Did you mean ";
  for (std::size_t rank = 0; rank < std::min(ranked.size(), kSuggested); ++rank) {
    if (ranked[rank].first > ranked[0].first + 1) break;
    text += fmt::format("{}`{}`", rank == 0 ? "" : " or ", printable(ranked[rank].second));
  }
  return text + "?";
}

}  // namespace hopstage
