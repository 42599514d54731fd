// Writes the source again, byte for byte but for the splices that edits call for. It hands the
// printer whatever has no text to keep, and the printer hands back the original parts within that.
#pragma once

#include <vector>

#include "schema/keep/patchwork.hpp"
#include "schema/keep/planner.hpp"
#include "schema/keep/style.hpp"

namespace hopstage::print {

class Keeper final : KeptText {
 public:
  Keeper(Program& program, const SourceRecord& record, Buffer& out, std::vector<Mapping>* mappings);
  void print();

 private:
  bool expression(Node node, Level level) override;
  bool function_body(Node function) override;
  bool block(Node node) override;
  bool class_element(Node node) override;
  void statement(Node node) override;
  bool has_text(Node node) const override { return planner_.span(node).end != 0; }
  bool follows_blank_line(Node statement) const override;
  Style style() const override { return style_of(program_, layout_); }
  std::string_view margin() const override { return margin_at(layout_.source, margin_); }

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
  Offset margin_ = 0;                 // new lines are indented like the line of this place
  std::size_t noted_end_ = SIZE_MAX;  // the statements that end here have been seen to
};

}  // namespace hopstage::print
