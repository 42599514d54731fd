#include "schema/line_index.hpp"

#include <algorithm>

#include "schema/text.hpp"

namespace hopstage {
namespace {

constexpr std::size_t kBlock = 64;

bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

std::uint32_t count_units(std::string_view bytes) {
  std::uint32_t units = 0;
  for (const char byte : bytes) {
    units += (is_continuation(byte) ? 0 : 1) + ((byte & 0xF8) == 0xF0 ? 1 : 0);
  }
  return units;
}

}  // namespace

LineIndex::LineIndex(std::string_view text) : text_(text), starts_{0} {
  bool ascii = true;
  for (std::size_t index = 0; index < text.size(); ++index) {
    // As a signed byte, everything from 0x80 up is below '\r' too.
    const auto byte = static_cast<signed char>(text[index]);
    if (byte > '\r') continue;
    const std::string_view rest = text.substr(index);
    ascii = ascii && byte >= 0;
    if (byte == '\n' || (byte == '\r' && !rest.starts_with("\r\n"))) {
      starts_.push_back(index + 1);
    } else if (rest.starts_with("\u2028") || rest.starts_with("\u2029")) {
      starts_.push_back(index + 3);
    }
  }
  if (ascii) return;
  units_.push_back(0);
  for (std::size_t block = 0; block < text.size(); block += kBlock) {
    units_.push_back(units_.back() + count_units(text.substr(block, kBlock)));
  }
}

std::uint32_t LineIndex::units_before(std::size_t offset) const {
  if (units_.empty()) return offset;
  const std::size_t rest = offset % kBlock;
  return units_[offset / kBlock] + count_units(text_.substr(offset - rest, rest));
}

LineIndex::Point LineIndex::point(std::size_t offset) const {
  offset = std::min(offset, text_.size());
  const auto line = std::ranges::upper_bound(starts_, offset) - starts_.begin() - 1;
  std::size_t start = starts_[line];
  if (line == 0 && text_.starts_with(kByteOrderMark)) {
    start = std::min(offset, kByteOrderMark.size());
  }
  return {static_cast<std::uint32_t>(line), units_before(offset) - units_before(start)};
}

std::string LineIndex::excerpt(std::size_t offset) const {
  constexpr std::size_t kReach = 60;  // a minified file is one line
  offset = std::min(offset, text_.size());
  std::size_t start = starts_[point(offset).line];
  start = std::max(start, offset - std::min(offset, kReach));
  while (start < offset && is_continuation(text_[start])) ++start;
  std::string_view after = text_.substr(offset, kReach);
  after = after.substr(0, after.find_first_of("\r\n"));

  const auto shown = [](std::string_view bytes) {
    if (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
    std::string text(bytes);
    std::ranges::replace(text, '\t', ' ');
    return printable(text);
  };
  const std::string before = shown(text_.substr(start, offset - start));
  return "    " + before + shown(after) + "\n    " + std::string(count_units(before), ' ') + "^\n";
}

}  // namespace hopstage
