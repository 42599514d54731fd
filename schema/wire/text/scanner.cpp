#include "schema/wire/text/scanner.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <limits>

#include "schema/base/text.hpp"

namespace hopstage::wire {
namespace {

constexpr std::string_view kNumberBytes = "0123456789+-.eEinfa";

template <class Number, class... Base>
bool parse_all(std::string_view text, Number& number, Base... base) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  return error == std::errc() && end == text.end();
}

}  // namespace

bool is_whole_number(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

Scanner::Scanner(std::string_view text) : next(text.data()), text_(text) {
  if (text.starts_with(kByteOrderMark)) next += kByteOrderMark.size();
}

void Scanner::fail(std::string message) const {
  throw Error(400, "bad-request", std::move(message)).at_byte(offset());
}

void Scanner::fail_expecting(std::string_view wanted) const {
  constexpr std::size_t kShown = 20;
  if (offset() >= text_.size()) {
    throw Error(400, "truncated-request", fmt::format("the request ends where {} belongs", wanted))
        .at_byte(text_.size());
  }
  fail(fmt::format("expected {}, found {}", wanted, quoted_excerpt(rest().substr(0, kShown))));
}

void Scanner::check_list_nesting(std::size_t depth) const {
  if (depth <= kMostListNesting) return;
  throw Error(413, "too-deep", fmt::format("lists nest more than {} deep", kMostListNesting))
      .at_byte(offset());
}

void Scanner::expect_end() {
  peek();
  if (offset() != text_.size()) fail_expecting("the end of the request");
}

std::string_view Scanner::escaped_string(const char* start) {
  unescaped_.assign(start, next);
  while (*next != '"') {
    if (offset() >= text_.size()) fail_expecting("a closing quote");
    if (*next == '\\') {
      append_escape();
    } else {
      unescaped_ += *next++;
    }
    const char* const plain = next;
    next = find_special(plain);
    unescaped_.append(plain, next - plain);
  }
  ++next;
  return unescaped_;
}

void Scanner::append_escape() {
  constexpr std::string_view kLetters = "n\"\\trbfv/a";
  constexpr std::string_view kMeanings = "\n\"\\\t\r\b\f\v/\a";
  const char letter = *++next;
  unsigned code = 0;
  if (const std::size_t index = kLetters.find(letter); index != std::string_view::npos) {
    unescaped_ += kMeanings[index];
    next += 1;
  } else if (letter == 'u' && parse_all({next + 1, 4}, code, 16)) {
    append_code_point(unescaped_, code);
    next += 5;
  } else if (parse_all({next, 3}, code, 8) && code <= 0xFF) {
    unescaped_ += static_cast<char>(code);
    next += 3;
  } else {
    fail_expecting("an escape");
  }
}

std::int64_t Scanner::integer() {
  peek();
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(next, text_.end(), number);
  if (error != std::errc()) fail_expecting("an integer");
  next = end;
  return number;
}

double Scanner::real(std::string_view spelling) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (spelling == "+inf.0") return kInfinity;
  if (spelling == "-inf.0") return -kInfinity;
  if (spelling == "+nan.0") return std::numeric_limits<double>::quiet_NaN();
  // Unlike from_chars, strtod takes 1e999 to infinity and 1e-999 to zero.
  const std::string terminated(spelling);
  char* end = nullptr;
  const double number = std::strtod(terminated.c_str(), &end);
  if (spelling.empty() || *end != 0 ||
      spelling.find_first_not_of("0123456789+-.eE") != std::string_view::npos) {
    fail(fmt::format("{} is not a number", quoted_excerpt(spelling)));
  }
  return number;
}

Value Scanner::number(Program& program) {
  const std::string_view spelling = rest().substr(0, rest().find_first_not_of(kNumberBytes));
  if (spelling.size() == rest().size()) next = text_.end();
  if (spelling.empty() || next == text_.end()) fail_expecting("a value");
  std::int64_t whole = 0;
  Value value;
  if (!is_whole_number(spelling) || spelling == "-0") {
    value = program.real(real(spelling));
  } else {
    value = parse_all(spelling, whole) ? program.integer(whole) : program.big(spelling);
  }
  next += spelling.size();
  return value;
}

Value Scanner::scalar(Program& program) {
  if (peek() == '"') return program.string(string());
  if (skip_literal(next, "false")) return Value::boolean(false);
  if (skip_literal(next, "true")) return Value::boolean(true);
  if (skip_literal(next, "null")) return Value::unspecified();
  const char* end = next;
  std::uint32_t small = 0;
  if (skip_short_number(end, small) && (*end == ',' || *end == ']')) {
    next = end;
    return program.integer(small);
  }
  return number(program);
}

void Scanner::skip_value() {
  std::size_t depth = 0;
  do {
    const char byte = peek();
    if (byte == '"') {
      string();
    } else if (byte == '{' || byte == '[') {
      ++depth;
      ++next;
    } else if (depth > 0 && (byte == '}' || byte == ']' || byte == ',' || byte == ':')) {
      depth -= byte == '}' || byte == ']' ? 1 : 0;
      ++next;
    } else {
      const char* const start = next;
      while ((*next >= '0' && *next <= '9') || (*next >= 'a' && *next <= 'z') || *next == '-' ||
             *next == '+' || *next == '.' || *next == 'E') {
        ++next;
      }
      if (next == start) fail_expecting("a value");
    }
  } while (depth > 0);
}

}  // namespace hopstage::wire
