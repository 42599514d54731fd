#include "schema/keep/patchwork.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "schema/source/characters.hpp"

namespace hopstage::print {
namespace {

bool is_word_byte(unsigned char byte) {
  return parse::kAsciiNamePart[byte] || byte == '\\' || byte >= 0x80;
}

// True if two tokens that meet at `at` would be read otherwise.
bool would_join(std::string_view text, std::size_t at) {
  if (at == 0 || at >= text.size() || (at == 3 && begins_line(text, at))) return false;
  const char left = text[at - 1];
  const std::string_view right = text.substr(at);
  switch (left) {
    case '+':
    case '-':
      return right[0] == left;
    case '<':
      return right.starts_with("!--") || right[0] == '<';
    case '!':
      return text.substr(0, at).ends_with("<!") && right.starts_with("--");
    case '/':
    case '.':
      // `/a/in b` has flags, and `1.in b` is no number.
      return (left == '/' && (right[0] == '/' || right[0] == '*')) ||
             right.starts_with("instanceof") ||
             (right.starts_with("in") && (right.size() == 2 || !is_word_byte(right[2])));
    default:
      return is_word_byte(left) && is_word_byte(right[0]);
  }
}

// True unless JavaScript would end a statement at `at` by itself.
bool needs_semicolon(std::string_view text, std::size_t at) {
  using enum TokenKind;
  const std::string_view rest = text.substr(at);
  Token next;
  Lexer(rest, {}).next(next);
  if (next.kind == end || next.kind == close_brace) return false;
  for (const TokenKind goes_on : {open_paren, open_bracket, template_whole, template_head, plus,
                                  minus, slash, compound_assign, less, semicolon, invalid}) {
    if (next.kind == goes_on) return true;
  }
  return !next.after_newline || text.substr(0, at).ends_with("let");
}

// Fit for any gap between tokens: a line break would end a `return`.
std::string on_one_line(std::string_view comment) {
  const bool is_block = comment.starts_with("/*");
  if (is_block || comment.starts_with("//")) comment.remove_prefix(2);
  if (is_block) comment.remove_suffix(2);
  std::string words(comment);
  for (const char* line_break : {"\r\n", "\r", "\n", "\u2028", "\u2029"}) {
    boost::replace_all(words, line_break, " ");
  }
  boost::replace_all(words, "*/", "* /");
  return "/*" + words + (is_block ? "*/" : " */");
}

}  // namespace

void Patchwork::add_mapping(const Mapping& mapping) {
  if (mappings_ == nullptr) return;
  if (!mappings_->empty() && mappings_->back().printed == mapping.printed) mappings_->pop_back();
  mappings_->push_back(mapping);
}

void Patchwork::shift_mappings(std::span<const Buffer::Insertion> texts) {
  std::vector<Mapping> shifted;
  auto next = texts.begin();
  std::size_t shift = 0;
  for (Mapping mapping : *mappings_) {
    for (; next != texts.end() && next->at - start_ <= mapping.printed; ++next)
      shift += next->text.size();
    for (; next != texts.end() && next->at - start_ < mapping.printed + mapping.kept; ++next) {
      const std::size_t length = next->at - start_ - mapping.printed;
      if (length != 0) shifted.push_back({mapping.printed + shift, mapping.source, length});
      mapping = {mapping.printed + length, mapping.source + length, mapping.kept - length};
      shift += next->text.size();
    }
    mapping.printed += shift;
    shifted.push_back(mapping);
  }
  *mappings_ = std::move(shifted);
}

void Patchwork::copy(Offset begin, Offset end) {
  if (begin >= end) return;
  add_mapping({out_.size() - start_, begin, end - begin});
  if (!pieces_.empty() && pieces_.back().end == begin &&
      pieces_.back().printed_end() == out_.size()) {
    pieces_.back().end = end;
  } else {
    pieces_.push_back({begin, end, out_.size()});
  }
  out_.append(layout_.text(Span{begin, end}));
  note_comments(begin, end);
}

// Pieces mostly come in order, and then there is no search.
void Patchwork::note_comments(Offset begin, Offset end) {
  const Pool<Token>& comments = layout_.record.comments;
  std::size_t& next = next_comment_;
  if ((next > 0 && comments[next - 1].begin >= begin) ||
      (next < comments.size() && comments[next].begin < begin)) {
    next = layout_.record.comment_from(begin);
  }
  for (; next < comments.size() && comments[next].begin < end; ++next) copied_[next] = true;
}

std::vector<Token> Patchwork::stray_comments() const {
  std::vector<Token> strays;
  for (std::size_t index = 0; index < copied_.size(); ++index) {
    if (!copied_[index]) strays.push_back(layout_.record.comments[index]);
  }
  return strays;
}

void Patchwork::place_comments(const std::vector<Token>& comments,
                               std::vector<Insertion>& insertions) {
  using Place = std::pair<Offset, std::size_t>;  // in the source, and in the output
  std::vector<Place> begins;
  std::vector<Place> ends;
  for (const Piece& piece : pieces_) {
    begins.emplace_back(piece.begin, piece.printed);
    ends.emplace_back(piece.end, piece.printed_end());
  }
  begins.emplace_back(UINT32_MAX, out_.size());
  ends.emplace_back(UINT32_MAX, out_.size());
  // Unlike a quicksort, a merge gains from their being nearly in order.
  std::ranges::stable_sort(begins);
  std::ranges::stable_sort(ends);
  for (const Token& comment : comments) {
    const Offset previous = layout_.token_before(comment.begin).end;
    const Offset following = layout_.token_from(comment.end).begin;
    const Place after = *std::ranges::lower_bound(ends, Place(previous, 0));
    Place before = *std::ranges::lower_bound(begins, Place(following, 0));
    if (before.first != following)
      before = *std::ranges::lower_bound(begins, Place(comment.end, 0));
    const bool trails =
        !begins_line(layout_.source, comment.begin) && ends_line(layout_.source, comment.end);
    if (after.first == previous && (trails || before.first > following)) {
      insertions.push_back({after.second, Insertion::What::comment_after, comment});
    } else {
      insertions.push_back({before.second, Insertion::What::comment_before, comment});
    }
  }
}

// As it was written, where a line may end after it.
std::string Patchwork::spell_comment(const Insertion& insertion, bool is_last_there,
                                     std::string_view line_end) const {
  const std::string_view text = out_.view().substr(start_);
  const std::size_t at = insertion.at - start_;
  const std::string comment(layout_.text(insertion.comment));
  const Offset end = insertion.comment.end;
  if (begins_line(text, at)) {
    if (comment.starts_with("/*") && !ends_line(layout_.source, end)) return comment + " ";
    const bool stands_apart = layout_.follows_blank_line(layout_.past_space(end));
    return comment + std::string(line_end).append(stands_apart ? line_end : "") +
           std::string(margin_at(text, at));
  }
  const std::string lead = is_blank(text[at - 1]) || text[at - 1] == '(' ? "" : " ";
  if (is_last_there && ends_line(text, at) && comment.starts_with('/')) return lead + comment;
  const bool is_apart =
      at == text.size() || std::string_view(" \r\n),;").find(text[at]) != std::string_view::npos;
  return lead + on_one_line(comment) + (is_apart || !is_last_there ? "" : " ");
}

void Patchwork::finish(const std::vector<Token>& comments, std::string_view line_end) {
  using What = Insertion::What;
  const std::string_view text = out_.padded_view().substr(start_);
  std::vector<Insertion> insertions;
  for (const std::size_t at : open_ends_) {
    if (needs_semicolon(text, at - start_)) insertions.push_back({at, What::semicolon});
  }
  for (const Piece& piece : pieces_) {
    for (const std::size_t at : {piece.printed, piece.printed_end()}) {
      if (would_join(text, at - start_)) insertions.push_back({at, What::space});
    }
  }
  if (!comments.empty()) place_comments(comments, insertions);
  if (insertions.empty()) return;
  std::ranges::stable_sort(insertions, {},
                           [](const Insertion& each) { return std::pair(each.at, each.what); });

  std::vector<Buffer::Insertion> texts;
  texts.reserve(insertions.size());
  for (std::size_t index = 0; index < insertions.size(); ++index) {
    const Insertion& insertion = insertions[index];
    const bool is_first = index == 0 || insertions[index - 1].at != insertion.at;
    const bool is_last = index + 1 == insertions.size() || insertions[index + 1].at != insertion.at;
    if (insertion.what == What::semicolon) {
      texts.push_back({insertion.at, ";"});
    } else if (insertion.what != What::space) {
      texts.push_back({insertion.at, spell_comment(insertion, is_last, line_end)});
    } else if (is_first) {
      texts.push_back({insertion.at, " "});
    }
  }
  out_.insert(texts);
  if (mappings_ != nullptr) shift_mappings(texts);
}

}  // namespace hopstage::print
