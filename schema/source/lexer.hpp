// Cuts JavaScript source into tokens.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "schema/base/pool.hpp"

namespace hopstage {

// The order matters: the predicates below test ranges.
// clang-format off
enum class TokenKind : std::uint8_t {
  end, invalid, comment,
  number, bigint, string, regexp,
  // `text`, `text${, }text${ and }text`, each with its delimiters.
  template_whole, template_head, template_middle, template_tail,
  // Hop's own: a tag's brackets and name, an attribute's name, text, and `#:name`.
  markup, markup_name, markup_text, scheme_escape,
  private_name, name,

  // Words that are names wherever the grammar gives them no other meaning.
  word_arguments, word_as, word_async, word_await, word_eval, word_from, word_get, word_meta,
  word_of, word_service, word_set, word_target, word_using,
  // Words that strict mode reserves.
  word_implements, word_interface, word_let, word_package, word_private, word_protected,
  word_public, word_static, word_yield,
  // Reserved words.
  word_break, word_case, word_catch, word_class, word_const, word_continue, word_debugger,
  word_default, word_delete, word_do, word_else, word_enum, word_export, word_extends, word_false,
  word_finally, word_for, word_function, word_if, word_import, word_in, word_instanceof, word_new,
  word_null, word_return, word_super, word_switch, word_this, word_throw, word_true, word_try,
  word_typeof, word_var, word_void, word_while, word_with,

  open_brace, close_brace, open_paren, close_paren, open_bracket, close_bracket,
  dot, ellipsis, semicolon, comma, colon, question, question_dot, arrow, at_sign,
  bang, tilde, increment, decrement,
  coalesce, logical_or, logical_and, bit_or, bit_xor, bit_and,
  equal, not_equal, strict_equal, strict_not_equal, less, greater, less_equal, greater_equal,
  shift_left, shift_right, shift_right_unsigned, plus, minus, star, slash, percent, power,
  assign, compound_assign,
};
// clang-format on

// True for a name or a reserved word: whatever may follow a dot.
constexpr bool is_word(TokenKind kind) {
  return kind >= TokenKind::name && kind <= TokenKind::word_with;
}

// True for a word that can name a variable, at least outside strict mode.
constexpr bool is_name(TokenKind kind) {
  return kind >= TokenKind::name && kind <= TokenKind::word_yield;
}

// The kind of the word `text`: TokenKind::name unless the grammar knows it.
TokenKind word_kind(std::string_view text);

enum class TokenCategory : std::uint8_t {
  invalid,
  comment,
  keyword,  // Reserved words only: `let`, `async` and `of` are names.
  name,
  number,
  string,
  template_text,
  regexp,
  punctuation,
};

TokenCategory token_category(TokenKind kind);

struct Token {
  TokenKind kind = TokenKind::end;
  bool after_newline = false;
  // The text is not its own value: it holds an escape, or bytes that need checking.
  bool needs_decoding = false;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

// Reads one token at a time.
class Lexer {
 public:
  struct Options {
    Pool<Token>* comments = nullptr;  // where to list those that it passes
    bool html_comments = true;        // `<!--` and `-->`, which only scripts have.
  };

  Lexer(std::string_view source, Options options);

  // A copy that lists no comments.
  Lexer looking_ahead() const {
    Lexer ahead = *this;
    ahead.options_.comments = nullptr;
    return ahead;
  }

  // Reads `/` as division and `}` as a brace: only the grammar knows better.
  void next(Token& token);
  // Reads again a `/` or `/=` token, as a regular expression.
  void reread_as_regexp(Token& token);
  // Reads again a `}` token, as the continuation of a template.
  void reread_as_template(Token& token);

  // For Hop's tags, which are not read here.
  void move_to(std::uint32_t offset) { at_ = offset; }
  // Makes `</script>` the end of the source, or not. Returns what held before.
  bool stop_at_script_end(bool stops) { return std::exchange(in_script_, stops); }

  // Why the last `invalid` token is so.
  std::string_view problem() const { return problem_; }
  // The address in the last `//# sourceMappingURL=` comment so far.
  std::string_view source_map_url() const { return source_map_url_; }

 private:
  unsigned char peek(std::uint32_t ahead = 0) const {
    return at_ + ahead < source_.size() ? static_cast<unsigned char>(source_[at_ + ahead]) : 0;
  }
  bool at_end() const { return at_ >= source_.size(); }
  bool at_line_end() const;
  bool take(char expected);
  TokenKind invalid(std::string_view problem);

  TokenKind read(Token& token);
  TokenKind read_line_comment();
  TokenKind read_block_comment(Token& token);
  TokenKind read_word(Token& token);
  TokenKind read_unusual_word(Token& token);
  TokenKind read_number();
  bool skip_digits(int radix);
  TokenKind read_string(Token& token);
  TokenKind read_template(Token& token, TokenKind if_closed, TokenKind if_open);
  TokenKind read_regexp();
  TokenKind read_punctuation(Token& token);
  TokenKind or_assignment(TokenKind kind);
  bool skip_unicode_space(Token& token);

  std::string_view source_;
  std::string_view problem_;
  std::string_view source_map_url_;
  std::uint32_t at_ = 0;
  bool seen_token_ = false;
  bool in_script_ = false;
  Options options_;
};

}  // namespace hopstage
