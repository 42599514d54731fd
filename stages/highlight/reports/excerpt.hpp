// Cuts definitions out of a file, so that what is left still parses.
#pragma once

#include "schema/links/annotated.hpp"

namespace hopstage::highlight {

using links::Annotated, links::Aspect, links::Definition, links::DefinitionId, links::Range,
    links::Shape, links::TokenId;
using links::for_each_flag, links::kAspectNames, links::kExported, links::kNone;

// A stretch of the source, and then some text that is not in the source.
struct Piece {
  std::uint32_t begin;
  std::uint32_t end;
  std::string glue;
  bool in_comment = false;  // it is a line of one; no other piece splits a token
  bool is_asked = false;    // it is of the definition that was asked for, among its dependencies
};

// What a report shows, in the order of the source.
class Excerpt {
 public:
  // The whole file.
  explicit Excerpt(const Annotated& text);
  // One definition with its leading comment, and if asked all those that it needs.
  Excerpt(const Annotated& text, DefinitionId definition, bool with_dependencies);

  const std::vector<Piece>& pieces() const { return pieces_; }
  DefinitionId subject() const { return subject_; }  // kNone for the whole file
  bool shows(std::uint32_t offset) const;

 private:
  std::vector<Piece> pieces_;
  DefinitionId subject_ = kNone;
};

// The first token that starts at or after an offset.
TokenId token_from(const Annotated& text, std::uint32_t offset);

// By its anchor, or by an ending of it that no other has. Raises `unknown-definition`.
DefinitionId find_definition(const Annotated& text, std::string_view name);

// Calls `visit(offset, text, range)` for each token, with a null range for the space between
// them. Glue has a range of no length, with Aspect::markup.
template <class Visit>
void for_each_run(const Annotated& text, const Excerpt& excerpt, Visit visit) {
  for (const Piece& piece : excerpt.pieces()) {
    std::uint32_t at = piece.begin;
    if (piece.in_comment) {
      const Range line{piece.begin, piece.end, kNone, TokenKind::comment, Aspect::comment};
      visit(at, text.source.substr(at, piece.end - at), &line);
      at = piece.end;
    }
    const auto space_until = [&](std::uint32_t end) {
      if (at < end) visit(at, text.source.substr(at, end - at), nullptr);
    };
    for (TokenId token = token_from(text, at);
         token < text.ranges.size() && text.ranges[token].begin < piece.end; ++token) {
      space_until(text.ranges[token].begin);
      visit(text.ranges[token].begin, text.text(token), &text.ranges[token]);
      at = text.ranges[token].end;
    }
    space_until(piece.end);
    const Range glue{piece.end, piece.end, kNone, TokenKind::end, Aspect::markup};
    if (!piece.glue.empty()) visit(piece.end, piece.glue, &glue);
  }
}

// As plain text.
std::string text_of(const Annotated& text, const Excerpt& excerpt);

}  // namespace hopstage::highlight
