// Tells the words that the grammar knows from other names, and sorts tokens into categories.

#include <array>
#include <cstddef>
#include <cstring>

#include "schema/source/lexer.hpp"

namespace hopstage {
namespace {

constexpr auto kFirstWord = static_cast<std::size_t>(TokenKind::word_arguments);

// In the order of TokenKind.
// clang-format off
constexpr auto kWords = std::to_array<std::string_view>({
    "arguments", "as", "async", "await", "eval", "from", "get", "meta", "of", "service", "set",
    "target", "using", "implements", "interface", "let", "package", "private", "protected",
    "public", "static", "yield", "break", "case", "catch", "class", "const", "continue", "debugger",
    "default", "delete", "do", "else", "enum", "export", "extends", "false", "finally", "for",
    "function", "if", "import", "in", "instanceof", "new", "null", "return", "super", "switch",
    "this", "throw", "true", "try", "typeof", "var", "void", "while", "with"});
// clang-format on
static_assert(kFirstWord + kWords.size() - 1 == static_cast<std::size_t>(TokenKind::word_with));

// Sparse enough that most names land on an empty slot and are never compared.
constexpr std::size_t kSlotCount = 1024;

constexpr std::size_t first_slot(std::string_view text) {
  const auto byte = [&](std::size_t at) -> std::size_t {
    return static_cast<unsigned char>(text[at]);
  };
  return (byte(0) * 131 + byte(1) * 29 + byte(text.size() - 1) * 7 + text.size()) % kSlotCount;
}

constexpr std::array<TokenKind, kSlotCount> kSlots = [] {
  std::array<TokenKind, kSlotCount> table{};
  for (std::size_t index = 0; index < kWords.size(); ++index) {
    std::size_t slot = first_slot(kWords[index]);
    while (table[slot] != TokenKind::end) slot = (slot + 1) % kSlotCount;
    table[slot] = static_cast<TokenKind>(kFirstWord + index);
  }
  return table;
}();

template <class Piece>
bool same_at(std::string_view word, std::string_view text, std::size_t at) {
  return std::memcmp(word.data() + at, text.data() + at, sizeof(Piece)) == 0;
}

// Pieces of a fixed size, which overlap, need neither a call nor a loop. Words have 2 to 12
// letters.
bool is_same_word(std::string_view word, std::string_view text) {
  const std::size_t size = word.size();
  if (size != text.size()) return false;
  if (size < 4) {
    return same_at<std::uint16_t>(word, text, 0) && same_at<std::uint16_t>(word, text, size - 2);
  }
  return same_at<std::uint32_t>(word, text, 0) &&
         same_at<std::uint32_t>(word, text, size / 2 - 2) &&
         same_at<std::uint32_t>(word, text, size - 4);
}

}  // namespace

TokenKind word_kind(std::string_view text) {
  if (text.size() < 2) return TokenKind::name;
  for (std::size_t slot = first_slot(text); kSlots[slot] != TokenKind::end;
       slot = (slot + 1) % kSlotCount) {
    const std::string_view word = kWords[static_cast<std::size_t>(kSlots[slot]) - kFirstWord];
    if (is_same_word(word, text)) return kSlots[slot];
  }
  return TokenKind::name;
}

TokenCategory token_category(TokenKind kind) {
  switch (kind) {
    case TokenKind::end:
    case TokenKind::invalid:
      return TokenCategory::invalid;
    case TokenKind::comment:
      return TokenCategory::comment;
    case TokenKind::number:
    case TokenKind::bigint:
      return TokenCategory::number;
    case TokenKind::string:
    case TokenKind::markup_text:
      return TokenCategory::string;
    case TokenKind::markup_name:
    case TokenKind::scheme_escape:
      return TokenCategory::name;
    case TokenKind::regexp:
      return TokenCategory::regexp;
    case TokenKind::template_whole:
    case TokenKind::template_head:
    case TokenKind::template_middle:
    case TokenKind::template_tail:
      return TokenCategory::template_text;
    default:
      if (is_name(kind) || kind == TokenKind::private_name) return TokenCategory::name;
      return is_word(kind) ? TokenCategory::keyword : TokenCategory::punctuation;
  }
}

}  // namespace hopstage
