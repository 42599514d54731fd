#include "stages/highlight/analysis/extents.hpp"

#include <algorithm>

namespace hopstage::highlight {
namespace {

bool opens(TokenKind kind) {
  using enum TokenKind;
  return kind == open_brace || kind == open_paren || kind == open_bracket || kind == template_head;
}

bool closes(TokenKind kind) {
  using enum TokenKind;
  return kind == close_brace || kind == close_paren || kind == close_bracket ||
         kind == template_tail;
}

bool can_end_expression(const Range& range) {
  using enum TokenKind;
  if (range.aspect == Aspect::symbol) {
    return closes(range.kind) || range.kind == increment || range.kind == decrement;
  }
  return range.aspect != Aspect::keyword || range.kind == word_this || range.kind == word_null ||
         range.kind == word_true || range.kind == word_false || range.kind == word_yield;
}

bool can_continue_expression(const Range& range) {
  using enum TokenKind;
  switch (range.kind) {
    case open_brace:
    case increment:
    case decrement:
    case bang:
    case tilde:
      return false;
    case template_whole:
    case template_head:
    case word_in:
    case word_instanceof:
      return true;
    default:
      return range.aspect == Aspect::symbol;
  }
}

std::size_t line_ends_in(std::string_view space) {
  return std::max(std::ranges::count(space, '\n'), std::ranges::count(space, '\r'));
}

Extent only(TokenId token) { return {token, token, token, kNone, true}; }

}  // namespace

Extents::Extents(const Highlighting& text) : text_(text) {
  match_brackets();
  for (TokenId token = 0; token < text.ranges.size(); ++token) {
    if (text.is_keyword(token, word_var) || text.is_keyword(token, word_let) ||
        text.is_keyword(token, word_const)) {
      find_declarators(token);
    }
  }
}

void Extents::match_brackets() {
  opener_.resize(text_.ranges.size());
  closer_.resize(text_.ranges.size());
  TokenId open = kNone;
  for (TokenId token = 0; token < text_.ranges.size(); ++token) {
    opener_[token] = open;
    if (closes(text_.kind(token)) && open != kNone) {
      closer_[open] = token;
      open = opener_[open];
    }
    closer_[token] = token;
    if (opens(text_.kind(token))) open = token;
  }
}

// Those in the head of a `for` are left out: they mean nothing without their loop.
void Extents::find_declarators(TokenId keyword) {
  if (text_.kind(opener(keyword)) == open_paren) return;
  for (TokenId before = keyword; before == keyword || text_.kind(before) == comma;) {
    const TokenId first = text_.next(before);
    if (first == kNone || declarators_.contains(first)) return;
    TokenId last = closer(first);
    if (text_.kind(text_.next(last)) == assign) last = expression_end(text_.next(last));
    const bool is_first = before == keyword;
    before = text_.next(last);
    const Extent extent = is_first ? statement(with_modifiers(keyword), last)
                                   : Extent{comment_before(first), first, last, keyword};
    declarators_.emplace(first, extent);
  }
}

TokenId Extents::expression_end(TokenId first) const {
  for (TokenId token = first;;) {
    const bool has_body = text_.is_keyword(token, word_function) ||
                          text_.is_keyword(token, word_class) ||
                          text_.is_keyword(token, word_service);
    const bool after_arrow_body =
        text_.kind(token) == open_brace && text_.kind(text_.previous(token)) == arrow;
    const TokenId last = has_body ? body_end(token) : closer(token);
    token = text_.next(last);
    const TokenKind kind = text_.kind(token);
    if (kind == end || kind == comma || kind == semicolon || closes(kind)) return last;
    if (!text_.ranges[token].after_newline) continue;
    // JavaScript inserts a semicolon before a new line that cannot go on from the last.
    if (after_arrow_body ? kind != colon
                         : can_end_expression(text_.ranges[last]) &&
                               !can_continue_expression(text_.ranges[token])) {
      return last;
    }
  }
}

// The end of the first braces from there on; a service that is only imported has none.
TokenId Extents::body_end(TokenId from) const {
  for (TokenId last = closer(from);;) {
    const TokenId token = text_.next(last);
    const TokenKind kind = text_.kind(token);
    if (kind == open_brace) return closer(token);
    if (kind == end || kind == semicolon || closes(kind)) return last;
    last = closer(token);
  }
}

TokenId Extents::with_semicolon(TokenId last) const {
  return text_.kind(text_.next(last)) == semicolon ? text_.next(last) : last;
}

TokenId Extents::with_modifiers(TokenId first) const {
  for (const TokenKind word : {star, word_get, word_set, word_function, word_class, word_service,
                               word_async, word_static, word_default, word_export}) {
    const TokenId before = text_.previous(first);
    if (word == star ? text_.kind(before) == star : text_.is_keyword(before, word)) first = before;
  }
  return first;
}

// Comments lead a definition if they start their line, and no blank line follows them.
TokenId Extents::comment_before(TokenId first) const {
  const auto line_ends_before = [&](TokenId token) {
    const std::uint32_t from = token == 0 ? 0 : text_.ranges[token - 1].end;
    return line_ends_in(text_.source.substr(from, text_.ranges[token].begin - from));
  };
  TokenId leading = first;
  for (TokenId token = first; text_.kind(token - 1) == comment && line_ends_before(token) < 2;) {
    if (text_.text(--token).starts_with("#!")) break;
    if (token == 0 || line_ends_before(token) > 0) leading = token;
  }
  return leading;
}

Extent Extents::statement(TokenId first, TokenId last) const {
  return {comment_before(first), first, with_semicolon(last)};
}

Extent Extents::variable(TokenId name) const {
  // A name in a pattern is defined by the whole pattern.
  for (TokenId token = name; token != kNone && text_.kind(token) != open_paren;) {
    const auto found = declarators_.find(token);
    if (found != declarators_.end()) return found->second;
    token = opener(token);
  }
  return only(name);
}

Extent Extents::member(TokenId name, bool in_class) const {
  if (text_.kind(opener(name)) != open_brace) return only(name);
  const TokenId after = text_.next(name);
  TokenId last = name;
  if (text_.kind(after) == open_paren) last = body_end(name);
  if (text_.kind(after) == colon || text_.kind(after) == assign) last = expression_end(after);
  const TokenId first = with_modifiers(name);
  return {comment_before(first), first, in_class ? with_semicolon(last) : last};
}

Extent Extents::of(DefinitionId definition) const {
  const Definition& defined = text_.definitions[definition];
  const TokenId token = defined.token;
  TokenId first = token;
  switch (defined.shape) {
    case Shape::function:
    case Shape::class_: {
      first = with_modifiers(token);
      const bool knows_end = defined.class_end != kNone && defined.class_end > token;
      return {comment_before(first), first, knows_end ? defined.class_end : body_end(token)};
    }
    case Shape::variable:
      return variable(token);
    case Shape::import: {
      if (opener(first) != kNone) first = opener(first);
      for (int steps = 0; steps < 6 && text_.kind(first) != word_import; ++steps) {
        first = text_.previous(first);
      }
      TokenId last = opener(token) != kNone ? closer(opener(token)) : token;
      for (int steps = 0; steps < 6 && text_.kind(last) != string; ++steps) {
        last = closer(text_.next(last));
      }
      return first != kNone && last != kNone ? statement(first, last) : only(token);
    }
    case Shape::assignment:
      while (text_.kind(text_.previous(first)) == dot &&
             is_word(text_.kind(text_.previous(text_.previous(first))))) {
        first = text_.previous(text_.previous(first));
      }
      return statement(first, expression_end(token));
    case Shape::class_member:
    case Shape::object_member: {  // A getter and its setter are one definition, with whatever
                                  // stands between them.
      const bool in_class = defined.shape == Shape::class_member;
      Extent extent = member(token, in_class);
      if (defined.twin != kNone && defined.twin > token && opener(defined.twin) == opener(token)) {
        extent.last = member(defined.twin, in_class).last;
      }
      return extent;
    }
    case Shape::part:
      break;
  }
  return only(token);
}

}  // namespace hopstage::highlight
