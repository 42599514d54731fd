// The output, made of pieces of the source and new text. What a piece needs depends on what comes
// to follow it, so spaces, semicolons and stray comments go in at the end.
#pragma once

#include <string>
#include <vector>

#include "schema/keep/layout.hpp"
#include "schema/print/printer.hpp"

namespace hopstage::print {

class Patchwork {
 public:
  Patchwork(const Layout& layout, Buffer& out, std::vector<Mapping>* mappings)
      : layout_(layout),
        out_(out),
        mappings_(mappings),
        start_(out.size()),
        copied_(layout.record.comments.size()) {}

  void copy(Offset begin, Offset end);
  // Says that the output is at what was this place of the source, so that comments can find it.
  void pass(Offset place) { pieces_.push_back({place, place, out_.size()}); }
  // Says that the next token stands for the one at this place.
  void map_to(Offset place, Node node = {}) { add_mapping({out_.size() - start_, place, 0, node}); }
  // Says that a statement has just ended with no semicolon.
  void end_open() {
    if (!has_ended_open()) open_ends_.push_back(out_.size());
  }
  bool has_ended_open() const { return !open_ends_.empty() && open_ends_.back() == out_.size(); }

  // The comments that no piece holds.
  std::vector<Token> stray_comments() const;
  // Puts the comments back, each as near to its neighbours as can be.
  void finish(const std::vector<Token>& comments, std::string_view line_end);

 private:
  struct Piece {
    Offset begin, end;
    std::size_t printed;
    std::size_t printed_end() const { return printed + (end - begin); }
  };
  struct Insertion {
    enum class What : std::uint8_t { semicolon, comment_after, comment_before, space };
    std::size_t at;
    What what;
    Token comment;
  };

  void add_mapping(const Mapping& mapping);
  void shift_mappings(std::span<const Buffer::Insertion> texts);
  void note_comments(Offset begin, Offset end);
  void place_comments(const std::vector<Token>& comments, std::vector<Insertion>& insertions);
  std::string spell_comment(const Insertion& insertion, bool is_last_there,
                            std::string_view line_end) const;

  const Layout& layout_;
  Buffer& out_;
  std::vector<Mapping>* mappings_;
  std::size_t start_;
  std::vector<Piece> pieces_;
  std::vector<std::size_t> open_ends_;
  std::vector<bool> copied_;  // by comment
  std::size_t next_comment_ = 0;
};

}  // namespace hopstage::print
