// The lexer finds where each token ends. What a literal means is parse/literals.cpp's business.

#include "schema/source/lexer.hpp"

#include <simde/x86/sse2.h>

#include <bit>

#include "schema/base/text.hpp"
#include "schema/source/characters.hpp"
#include "schema/source/tags.hpp"

namespace hopstage {

using enum TokenKind;
using parse::is_digit;
using parse::kAsciiNamePart;

namespace {

constexpr auto kSingleCharacterTokens = [] {
  std::array<TokenKind, 256> kinds{};
  kinds['{'] = open_brace;
  kinds['}'] = close_brace;
  kinds['('] = open_paren;
  kinds[')'] = close_paren;
  kinds['['] = open_bracket;
  kinds[']'] = close_bracket;
  kinds[';'] = semicolon;
  kinds[','] = comma;
  kinds[':'] = colon;
  kinds['~'] = tilde;
  kinds['@'] = at_sign;
  return kinds;
}();

using Bytes = simde__m128i;

Bytes each_is(Bytes bytes, char wanted) {
  return simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8(wanted));
}

Bytes each_within(Bytes bytes, char first, char last) {
  return simde_mm_and_si128(
      simde_mm_cmpgt_epi8(bytes, simde_mm_set1_epi8(static_cast<char>(first - 1))),
      simde_mm_cmplt_epi8(bytes, simde_mm_set1_epi8(static_cast<char>(last + 1))));
}

struct Spaces {
  bool operator()(unsigned char byte) const { return byte == ' '; }
  Bytes operator()(Bytes bytes) const { return each_is(bytes, ' '); }
};

struct NameParts {
  bool operator()(unsigned char byte) const { return kAsciiNamePart[byte]; }
  Bytes operator()(Bytes bytes) const {
    const Bytes lower_case = simde_mm_or_si128(bytes, simde_mm_set1_epi8(0x20));
    return simde_mm_or_si128(
        simde_mm_or_si128(each_within(lower_case, 'a', 'z'), each_within(bytes, '0', '9')),
        simde_mm_or_si128(each_is(bytes, '_'), each_is(bytes, '$')));
  }
};

template <char... kStops>
struct AllBut {
  bool operator()(unsigned char byte) const { return ((static_cast<char>(byte) != kStops) && ...); }
  Bytes operator()(Bytes bytes) const {
    Bytes stops = simde_mm_setzero_si128();
    ((stops = simde_mm_or_si128(stops, each_is(bytes, kStops))), ...);
    return each_is(stops, 0);
  }
};

// The first byte of U+2028 and U+2029, which end lines too.
constexpr char kSeparatorLead = '\xE2';

// ASCII that stands for itself in a string of either kind.
struct PlainText {
  using Usual = AllBut<'"', '\'', '\\', '\n', '\r'>;
  bool operator()(unsigned char byte) const { return byte < 0x80 && Usual()(byte); }
  Bytes operator()(Bytes bytes) const { return simde_mm_andnot_si128(bytes, Usual()(bytes)); }
};

// Where the run of such bytes ends. Sixteen at a time, the length of a run costs no wrong branch.
template <class Belongs>
std::uint32_t skip_run(std::string_view source, std::uint32_t at, Belongs belongs) {
  for (; at + sizeof(Bytes) <= source.size(); at += sizeof(Bytes)) {
    const auto found = static_cast<unsigned>(
        simde_mm_movemask_epi8(belongs(simde_mm_loadu_si128(source.data() + at))));
    if (found != 0xFFFF) return at + std::countr_one(found);
  }
  while (at < source.size() && belongs(static_cast<unsigned char>(source[at]))) ++at;
  return at;
}

}  // namespace

Lexer::Lexer(std::string_view source, Options options) : source_(source), options_(options) {
  if (source.starts_with(kByteOrderMark)) at_ = kByteOrderMark.size();
}

[[gnu::flatten]] void Lexer::next(Token& token) {
  token.after_newline = token.needs_decoding = false;
  while ((token.kind = read(token)) == comment) {
    if (options_.comments != nullptr) {
      options_.comments->push_back({.kind = comment, .begin = token.begin, .end = at_});
    }
  }
  token.end = at_;
  seen_token_ = true;
}

void Lexer::reread_as_regexp(Token& token) {
  at_ = token.begin + 1;
  token.kind = read_regexp();
  token.end = at_;
}

void Lexer::reread_as_template(Token& token) {
  at_ = token.begin + 1;
  token.kind = read_template(token, template_tail, template_middle);
  token.end = at_;
}

bool Lexer::at_line_end() const {
  const unsigned char byte = peek();
  return byte == '\n' || byte == '\r' ||
         (byte == 0xE2 && peek(1) == 0x80 && (peek(2) == 0xA8 || peek(2) == 0xA9));
}

bool Lexer::take(char expected) {
  if (peek() != static_cast<unsigned char>(expected)) return false;
  ++at_;
  return true;
}

TokenKind Lexer::invalid(std::string_view problem) {
  problem_ = problem;
  return TokenKind::invalid;
}

TokenKind Lexer::read(Token& token) {
  for (;; ++at_) {
    if (peek() == ' ') ++at_;
    token.begin = at_;
    const unsigned char byte = peek();
    if (kAsciiNamePart[byte]) return is_digit(byte) ? read_number() : read_word(token);
    if (byte > ' ' && byte < 0x80 && byte != '\\') return read_punctuation(token);
    if (byte == '\n' || byte == '\r') {
      token.after_newline = true;
      at_ = skip_run(source_, at_ + 1, Spaces()) - 1;
    } else if (byte == '\\' || byte >= 0x80) {
      if (!skip_unicode_space(token)) return read_unusual_word(token);
      --at_;
    } else if (byte != ' ' && (byte < '\t' || byte > '\f')) {
      return at_end() ? end : read_punctuation(token);
    }
  }
}

bool Lexer::skip_unicode_space(Token& token) {
  const auto character = parse::read_utf8(source_.substr(at_));
  if (!character) return false;
  if (parse::is_line_separator(character->code)) {
    token.after_newline = true;
  } else if (!parse::is_unicode_space(character->code)) {
    return false;
  }
  at_ += static_cast<std::uint32_t>(character->length);
  return true;
}

TokenKind Lexer::read_line_comment() {
  const std::uint32_t begin = at_;
  for (;; ++at_) {
    at_ = skip_run(source_, at_, AllBut<'\n', '\r', kSeparatorLead>());
    if (at_end() || at_line_end()) break;
  }
  constexpr std::string_view kMapPrefix = "# sourceMappingURL=";
  const std::string_view text = source_.substr(begin, at_ - begin);
  if (text.starts_with(kMapPrefix)) source_map_url_ = text.substr(kMapPrefix.size());
  return comment;
}

TokenKind Lexer::read_block_comment(Token& token) {
  // Documentation has a star on every line, so the slash is the quicker one to search for.
  for (const std::uint32_t first = at_;; ++at_) {
    at_ = token.after_newline ? skip_run(source_, at_, AllBut<'/'>())
                              : skip_run(source_, at_, AllBut<'/', '\n', '\r', kSeparatorLead>());
    if (at_end()) return invalid("this comment has no closing `*/`");
    if (at_ > first && source_[at_ - 1] == '*' && take('/')) return comment;
    token.after_newline = token.after_newline || at_line_end();
  }
}

TokenKind Lexer::read_word(Token& token) {
  const std::uint32_t begin = at_;
  at_ = skip_run(source_, begin, NameParts());
  if (peek() == '\\' || peek() >= 0x80) {
    at_ = begin;
    return read_unusual_word(token);
  }
  return word_kind({source_.data() + begin, at_ - begin});
}

// A word with an escape is always a `name`: an escaped keyword is no keyword.
TokenKind Lexer::read_unusual_word(Token& token) {
  const std::uint32_t begin = at_;
  while (!at_end()) {
    const bool escaped = peek() == '\\';
    const std::string_view rest = source_.substr(at_);
    const auto character = escaped ? parse::read_unicode_escape(rest) : parse::read_utf8(rest);
    const bool fits = character && (at_ == begin ? parse::is_name_start(character->code)
                                                 : parse::is_name_part(character->code));
    if (!fits && !escaped && at_ != begin) break;
    at_ += character ? static_cast<std::uint32_t>(character->length) : 1;
    if (escaped && !fits) return invalid("this escape cannot be part of a name");
    if (!character) return invalid("this byte is not UTF-8: save the file as UTF-8");
    if (!fits) return invalid("JavaScript has no use for this character");
    token.needs_decoding = token.needs_decoding || escaped;
  }
  return word_kind(source_.substr(begin, at_ - begin));
}

// Skips digits with single `_` between them, and tells whether there was any.
bool Lexer::skip_digits(int radix) {
  const std::uint32_t begin = at_;
  while (parse::digit_value(peek()) < radix) {
    at_ += peek(1) == '_' && parse::digit_value(peek(2)) < radix ? 2 : 1;
  }
  return at_ != begin;
}

TokenKind Lexer::read_number() {
  const bool leading_zero = peek() == '0';
  const int radix = leading_zero ? parse::radix_of_prefix(peek(1)) : 10;
  bool decimal = radix == 10;
  bool may_be_big = true;
  if (!decimal) {
    at_ += 2;
    if (!skip_digits(radix)) return invalid("this number has no digits");
  } else if (leading_zero) {
    // 017 is octal and ends there; 019 is decimal and may go on.
    may_be_big = !is_digit(peek(1));
    decimal = may_be_big;
    for (; is_digit(peek()); ++at_) decimal = decimal || peek() >= '8';
  } else {
    skip_digits(10);
  }
  if (decimal && take('.')) {
    may_be_big = false;
    skip_digits(10);
  }
  if (decimal && (take('e') || take('E'))) {
    may_be_big = false;
    if (!take('+')) take('-');
    if (!skip_digits(10)) return invalid("this number's exponent has no digits");
  }
  const TokenKind kind = may_be_big && take('n') ? bigint : number;
  if (kAsciiNamePart[peek()] || peek() == '\\') {
    return invalid("a letter or digit that does not belong follows this number");
  }
  return kind;
}

TokenKind Lexer::read_string(Token& token) {
  const auto quote = static_cast<unsigned char>(source_[token.begin]);
  bool plain = true;
  for (; (at_ = skip_run(source_, at_, PlainText())) < source_.size(); ++at_) {
    const unsigned char byte = peek();
    if (byte == quote) {
      ++at_;
      token.needs_decoding = !plain;
      return string;
    }
    if (byte == '\n' || byte == '\r') break;
    if (byte == '\\' && at_ + 1 < source_.size()) at_ += peek(1) == '\r' && peek(2) == '\n' ? 2 : 1;
    plain = plain && byte != '\\' && byte < 0x80;
  }
  return invalid("this string has no closing quote on its line");
}

TokenKind Lexer::read_template(Token& token, TokenKind if_closed, TokenKind if_open) {
  while (!at_end()) {
    const unsigned char byte = peek();
    ++at_;
    if (byte == '`') return if_closed;
    if (byte == '$' && take('{')) return if_open;
    if (byte == '\\' && !at_end()) ++at_;
    if (byte == '\\' || byte == '\r' || byte >= 0x80) token.needs_decoding = true;
  }
  return invalid("this template has no closing backquote");
}

TokenKind Lexer::read_regexp() {
  bool in_class = false;
  bool escaped = false;
  while (!at_end() && !at_line_end()) {
    const unsigned char byte = peek();
    ++at_;
    if (escaped || byte == '\\') {
      escaped = !escaped;
    } else if (byte == '[' || byte == ']') {
      in_class = byte == '[';
    } else if (byte == '/' && !in_class) {
      while (kAsciiNamePart[peek()]) ++at_;
      return regexp;
    }
  }
  return invalid("this regular expression has no closing `/` on its line");
}

TokenKind Lexer::or_assignment(TokenKind kind) { return take('=') ? compound_assign : kind; }

TokenKind Lexer::read_punctuation(Token& token) {
  const auto follows = [&](std::string_view text) { return source_.substr(at_).starts_with(text); };
  // The commonest tokens skip the switch, whose jump is hard to predict.
  if (const TokenKind single = kSingleCharacterTokens[peek()]; single != end) {
    ++at_;
    return single;
  }
  switch (source_[at_++]) {
    case '"':
    case '\'':
      return read_string(token);
    case '`':
      return read_template(token, template_whole, template_head);
    case '.':
      if (is_digit(peek())) {
        --at_;
        return read_number();
      }
      if (!follows("..")) return dot;
      at_ += 2;
      return ellipsis;
    case '?':
      if (take('?')) return or_assignment(coalesce);
      return !is_digit(peek(1)) && take('.') ? question_dot : question;
    case '=':
      if (take('=')) return take('=') ? strict_equal : equal;
      return take('>') ? arrow : assign;
    case '!':
      if (!take('=')) return bang;
      return take('=') ? strict_not_equal : not_equal;
    case '+':
      return take('+') ? increment : or_assignment(plus);
    case '-':
      if (options_.html_comments && (token.after_newline || !seen_token_) && follows("->")) {
        return read_line_comment();
      }
      return take('-') ? decrement : or_assignment(minus);
    case '*':
      return or_assignment(take('*') ? power : star);
    case '/':
      if (take('/')) return read_line_comment();
      return take('*') ? read_block_comment(token) : or_assignment(slash);
    case '%':
      return or_assignment(percent);
    case '^':
      return or_assignment(bit_xor);
    case '&':
      return or_assignment(take('&') ? logical_and : bit_and);
    case '|':
      return or_assignment(take('|') ? logical_or : bit_or);
    case '<':
      if (in_script_ && tags::called(source_.substr(at_, 8)) == "/SCRIPT>") return --at_, end;
      if (options_.html_comments && follows("!--")) return read_line_comment();
      if (take('<')) return or_assignment(shift_left);
      return take('=') ? less_equal : less;
    case '>':
      if (take('>')) return or_assignment(take('>') ? shift_right_unsigned : shift_right);
      return take('=') ? greater_equal : greater;
    case '#':
      if (const std::size_t length = peek() == ':' ? tags::escape_length(source_.substr(at_)) : 0;
          length > 1) {
        return at_ += length, scheme_escape;
      }
      if (peek() == '!' && (token.begin == 0 || source_.substr(0, token.begin) == kByteOrderMark)) {
        return read_line_comment();
      }
      if (at_end() || !is_word(read_unusual_word(token))) return invalid("a name must follow `#`");
      return private_name;
    default:
      return invalid("JavaScript has no use for this character");
  }
}

}  // namespace hopstage
