#include "schema/wire/url/url_text.hpp"

#include <fmt/core.h>

#include <charconv>

namespace hopstage::wire {
namespace {

constexpr std::size_t kLongestUnescaped = 4200;

}  // namespace

UrlText::UrlText(Scanner& scanner, Program& program)
    : in_(scanner),
      program_(program),
      // Only hopc puts a space inside the first brace.
      verbatim_(scanner.rest().starts_with(R"({ "__node__": ")")) {
  expect_positions_in(program.file());
}

void UrlText::expect_positions_in(std::string_view file) {
  const bool recognisable =
      !file.empty() && (verbatim_ || file.find_first_of("\"\\") == std::string_view::npos);
  // No position opens with this byte, and it ends a comparison within the padding.
  constexpr char kNever = '\xFF';
  opening_.truncate(0);
  opening_.append(recognisable ? '"' : kNever);
  if (recognisable) {
    opening_.append(file);
    opening_.append(':');
  }
  std::memset(opening_.prepare(1), kNever, Buffer::kPadding);
}

Value UrlText::odd_symbol(const char* name) {
  if (!verbatim_ || (in_.skip('"') && in_.skip('}'))) return {};
  const std::string_view rest(name, in_.text().end());
  const std::size_t length = rest.substr(0, kLongestUnescaped).find(R"(" })");
  if (length == std::string_view::npos) return {};
  in_.next = name + length + 3;
  return program_.symbol({name, length});
}

Value UrlText::position(std::string_view file, std::int64_t offset) {
  if (program_.file().empty()) {
    program_.set_file(file);
    expect_positions_in(file);
  }
  return program_.position(file, offset);
}

Value UrlText::other_position() {
  const std::string_view text = verbatim_ ? verbatim_position() : in_.string();
  const std::size_t colon = text.rfind(':');
  std::int64_t offset = 0;
  if (colon != std::string_view::npos) {
    const auto [end, error] = std::from_chars(&text[colon] + 1, text.end(), offset);
    if (error == std::errc() && end == text.end()) return position(text.substr(0, colon), offset);
  }
  in_.fail(fmt::format("{} is not a position, which is \"FILE:OFFSET\"", quoted_excerpt(text)));
}

// A file's name may hold quotes and backslashes, so the end is the first `:DIGITS"`.
std::string_view UrlText::verbatim_position() {
  const std::string_view rest = in_.rest().substr(1, kLongestUnescaped);
  for (std::size_t quote = rest.find('"'); quote != std::string_view::npos;
       quote = rest.find('"', quote + 1)) {
    const std::string_view text = rest.substr(0, quote);
    const std::size_t colon = text.find_last_not_of("-0123456789");
    if (colon != std::string_view::npos && text[colon] == ':' && colon + 1 < quote) {
      in_.next += quote + 2;
      return text;
    }
    // What looks like the next member is no part of a file's name.
    const std::string_view after = rest.substr(quote);
    if (after.starts_with(R"(", ")") || after.starts_with(R"(" })")) break;
  }
  return in_.string();
}

}  // namespace hopstage::wire
