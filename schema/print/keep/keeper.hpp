// Writes the source again, byte for byte but for the splices that edits call for. It hands the
// printer whatever has no text to keep, and the printer hands back the original parts within that.
#pragma once

#include <vector>

#include "schema/print/keep/patchwork.hpp"
#include "schema/print/keep/planner.hpp"

namespace hopstage::print {

class Keeper {
 public:
  Keeper(Program& program, const SourceRecord& record, Buffer& out, std::vector<Mapping>* mappings);
  void print();

  // For the printer. Those that return false have written nothing.
  bool expression(Node node, Level level);
  bool function_body(Node function);
  bool block(Node node);
  bool class_element(Node node);
  void statement(Node node);
  bool has_text(Node node) const { return planner_.span(node).end != 0; }
  bool follows_blank_line(Node statement) const;
  std::string_view margin() const { return margin_at(layout_.source, margin_); }

 private:
  // A node whose text is being written.
  struct Frame {
    Offset done, end;
    std::size_t first, next, last;  // its splices
    std::size_t depth;
    Node statement;  // null for anything else
    bool parenthesised;
  };

  // Each `open` starts a frame, unless it returns false.
  void open(Span text, std::size_t first, Node statement = {}, bool parenthesised = false);
  bool open(Node node, bool is_statement = false);
  bool open_expression(Node node, Level level, bool at_home, bool opens_place);
  bool open_statement(Node node, bool at_home);
  void write_frames(std::size_t outer);
  bool finished(bool opened);

  void fill(const Splice& splice);
  void fill_expression(const Splice& splice);
  void fill_statement(const Splice& splice);
  void fill_item(const Splice& splice);
  void print_statement(Node node);
  void note_end(Node statement);
  bool is_misread(Node node);
  std::vector<Token> comments_to_rescue();

  Program& program_;
  Buffer& out_;
  Layout layout_;
  SourcePrinter printer_;
  Planner planner_;
  Patchwork patchwork_;
  std::vector<Frame> frames_;
  Offset margin_ = 0;  // new lines are indented like the line of this place
  std::size_t noted_end_ = SIZE_MAX;  // so that a chain of `else if` is searched once
};

}  // namespace hopstage::print
