// The tokens of a request: JSON, and what hopc writes in its place.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "schema/base/bytes.hpp"
#include "schema/graph/program.hpp"

namespace hopstage::wire {

// Lists directly within lists. Code that reads or writes one value may recurse this far.
inline constexpr std::size_t kMostListNesting = 1000;

// About how much longer a request is than its source.
inline constexpr std::size_t kBytesPerSourceByte = 32;

class Scanner {
 public:
  // `text` must be followed by zeroed padding.
  explicit Scanner(std::string_view text);

  // The next byte that is not white space; 0 at the end.
  char peek() {
    while (static_cast<unsigned char>(*next) <= ' ' && is_space(*next)) ++next;
    return *next;
  }
  bool skip(char wanted) {
    if (peek() != wanted) return false;
    ++next;
    return true;
  }
  void expect(char wanted) {
    if (!skip(wanted)) fail_expecting(std::string{'`', wanted, '`'});
  }
  void expect_end();

  // Valid until the next string is read.
  std::string_view string() {
    if (peek() != '"') fail_expecting("a string");
    const char* const start = next + 1;
    next = find_special(start);
    if (*next != '"') return escaped_string(start);
    return {start, static_cast<std::size_t>(next++ - start)};
  }
  std::int64_t integer();
  // A string, a number, `true`, `false` or `null`.
  Value scalar(Program& program);
  // A number in any spelling of JSON's or Scheme's, from text such as the graph dialect quotes.
  double real(std::string_view spelling);
  void skip_value();

  // Calls `member(key)` at each value of an object. The key is valid until the next string.
  template <class Member>
  void members(Member member) {
    expect('{');
    if (skip('}')) return;
    do {
      const std::string_view key = string();
      expect(':');
      member(key);
    } while (skip(','));
    if (!skip('}')) fail_expecting("`,` or `}`");
  }

  template <class Item>
  void items(Item item) {
    expect('[');
    if (skip(']')) return;
    do item();
    while (skip(','));
    if (!skip(']')) fail_expecting("`,` or `]`");
  }

  std::string_view text() const { return text_; }
  std::string_view rest() const { return text_.substr(offset()); }
  std::size_t offset() const { return next - text_.data(); }
  [[noreturn]] void fail(std::string message) const;
  [[noreturn]] void fail_expecting(std::string_view wanted) const;
  void check_list_nesting(std::size_t depth) const;

  const char* next;

 private:
  static bool is_space(char byte) {
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
  }
  std::string_view escaped_string(const char* start);
  void append_escape();
  Value number(Program& program);

  std::string_view text_;
  std::string unescaped_;
};

// An optional minus sign and one or more digits.
bool is_whole_number(std::string_view text);

}  // namespace hopstage::wire
