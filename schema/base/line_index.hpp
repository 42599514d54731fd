// Lines and columns for the byte offsets of one source text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hopstage {

// Lines end as in JavaScript: at LF, CRLF, CR, U+2028 or U+2029. The text must outlive the index.
class LineIndex {
 public:
  struct Point {
    std::uint32_t line;    // from 0
    std::uint32_t column;  // from 0, in UTF-16 units
  };

  explicit LineIndex(std::string_view text);

  // Quick, even on one long line. An offset past the end means the end.
  Point point(std::size_t offset) const;
  std::size_t line_count() const { return starts_.size(); }
  std::size_t line_start(std::size_t line) const { return starts_[line]; }
  // Two indented lines: the source around the offset, and a caret.
  std::string excerpt(std::size_t offset) const;

 private:
  std::uint32_t units_before(std::size_t offset) const;

  std::string_view text_;
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> line_by_block_;  // of each block's first byte
  std::vector<bool> wide_lines_;              // true if it may hold characters of several bytes
  // Where each character of several bytes ends, and how many more bytes than units lie before.
  struct Surplus {
    std::uint32_t end;
    std::uint32_t bytes;
  };
  std::vector<Surplus> surpluses_;
};

}  // namespace hopstage
