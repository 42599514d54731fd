#include "schema/base/line_index.hpp"

#include <algorithm>
#include <array>

#include "schema/base/bytes.hpp"
#include "schema/base/text.hpp"
#include "schema/base/trimming.hpp"

namespace hopstage {
namespace {

constexpr std::size_t kLineBlock = 32;

// A bit for each byte of a block that may end a line or is not ASCII: the comparison is signed.
std::uint32_t unusual_lanes(std::string_view block) {
  std::array<char, kLineBlock> bytes{};
  bytes.fill(' ');
  block.size() == kLineBlock ? void(std::memcpy(bytes.data(), block.data(), kLineBlock))
                             : void(std::ranges::copy(block, bytes.begin()));
  const auto lanes = [&](std::size_t at) -> std::uint32_t {
    const simde__m128i some = wire::load16(&bytes[at]);
    return simde_mm_movemask_epi8(simde_mm_cmplt_epi8(some, simde_mm_set1_epi8('\r' + 1))) &
           ~wire::equal_lanes(some, simde_mm_set1_epi8('\t'));
  };
  return lanes(0) | lanes(wire::kLanes) << wire::kLanes;
}

std::uint32_t count_units(std::string_view bytes) {
  std::uint32_t units = 0;
  for (const char byte : bytes) {
    units += (is_continuation(byte) ? 0 : 1) + ((byte & 0xF8) == 0xF0 ? 1 : 0);
  }
  return units;
}

}  // namespace

LineIndex::LineIndex(std::string_view text) : text_(text), starts_{0} {
  std::uint32_t surplus = 0;
  line_by_block_.resize(text.size() / kLineBlock + 1);
  for (std::size_t block = 0, index = 0; block <= text.size(); block += kLineBlock) {
    // A line end of three bytes may reach into this block.
    line_by_block_[block / kLineBlock] = starts_.size() - (starts_.back() > block ? 2 : 1);
    for (auto lanes = unusual_lanes(text.substr(block, kLineBlock)); lanes != 0;
         lanes &= lanes - 1) {
      const std::size_t start = block + std::countr_zero(lanes);
      if (start < index) continue;
      index = start;
      const char32_t point =
          (text[index] & 0x80) == 0 ? text[index++] : next_code_point(text, index);
      if (point == '\n' || point == 0x2028 || point == 0x2029 ||
          (point == '\r' && !text.substr(index).starts_with('\n'))) {
        starts_.push_back(index);
      }
      if (index - start == 1) continue;
      wide_lines_.resize(starts_.size());
      wide_lines_.back() = true;
      surplus += index - start - (point > 0xFFFF ? 2 : 1);
      surpluses_.push_back({static_cast<std::uint32_t>(index), surplus});
    }
  }
  wide_lines_.resize(starts_.size());
}

std::uint32_t LineIndex::units_before(std::size_t offset) const {
  const auto later = std::ranges::upper_bound(surpluses_, offset, {}, &Surplus::end);
  return offset - (later == surpluses_.begin() ? 0 : later[-1].bytes);
}

LineIndex::Point LineIndex::point(std::size_t offset) const {
  offset = std::min(offset, text_.size());
  std::size_t line = line_by_block_[offset / kLineBlock];
  while (line + 1 < starts_.size() && starts_[line + 1] <= offset) ++line;
  std::size_t start = starts_[line];
  if (line == 0 && text_.starts_with(kByteOrderMark)) {
    start = std::min(offset, kByteOrderMark.size());
  }
  const bool plain = !wide_lines_[line];
  const std::size_t column = plain ? offset - start : units_before(offset) - units_before(start);
  return {static_cast<std::uint32_t>(line), static_cast<std::uint32_t>(column)};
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
    bytes = without_byte_order_mark(bytes);
    std::string text(bytes);
    std::ranges::replace(text, '\t', ' ');
    return printable(text);
  };
  const std::string before = shown(text_.substr(start, offset - start));
  return "    " + before + shown(after) + "\n    " + std::string(count_units(before), ' ') + "^\n";
}

}  // namespace hopstage
