#include "schema/base/line_index.hpp"

#include <doctest/doctest.h>

#include <random>
#include <string>

namespace hopstage {
namespace {

TEST_CASE("a text made of known pieces has their lines and columns") {
  struct Piece {
    std::string_view bytes;
    std::uint32_t units;  // none for a line end
  };
  constexpr Piece kPieces[] = {
      {"a", 1},    {"\t", 1},     {"long words ", 11}, {"é", 1},      {"😀", 2}, {"\n", 0},
      {"\r\n", 0}, {"\u2028", 0}, {"\v", 1},           {"\u2029", 0}, {"€", 1}};
  std::mt19937 random(3);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the cases must repeat
  for (std::size_t length = 0; length < 200; ++length) {
    std::string text;
    std::vector<std::pair<std::size_t, LineIndex::Point>> expected{{0, {0, 0}}};
    while (text.size() < length) {
      const Piece piece = kPieces[random() % std::size(kPieces)];
      const auto [line, column] = expected.back().second;
      text += piece.bytes;
      expected.emplace_back(text.size(), piece.units == 0
                                             ? LineIndex::Point{line + 1, 0}
                                             : LineIndex::Point{line, column + piece.units});
    }
    const LineIndex lines(text);
    for (const auto& [offset, point] : expected) {
      CHECK(lines.point(offset).line == point.line);
      CHECK(lines.point(offset).column == point.column);
    }
  }
}

}  // namespace
}  // namespace hopstage
