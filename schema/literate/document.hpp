// A Markdown document whose `js` blocks form one program.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/parse/file_kind.hpp"
#include "schema/source/record.hpp"

namespace hopstage::literate {

// A fenced block of any language.
struct Block {
  // What follows `name=` after the language; empty for the bare word.
  std::optional<std::string_view> setting(std::string_view name) const;
  bool is_javascript() const;
  bool is_in_program() const {
    return is_javascript() && !setting("ignore") && !setting("excerpt");
  }

  std::string info;    // what follows the opening fence
  std::string margin;  // what starts each of its lines, in a list or a quotation
  Span opening;        // the fence's signs
  Span body;           // the whole lines between the fences
  std::optional<Span> closing;
  std::size_t first_line;   // of the body, from 1
  std::vector<Span> lines;  // without the margin, with the line end
};

class Document {
 public:
  explicit Document(std::string_view text);

  std::string_view text() const { return text_; }
  std::string_view text(Span span) const {
    return text().substr(span.begin, span.end - span.begin);
  }
  const std::vector<Block>& blocks() const { return blocks_; }
  std::string code_of(const Block& block) const;

  // From fence to fence, with other code: in the block's margin and line ends. It must be closed.
  std::string block_holding(const Block& block, std::string_view code) const;

  // The text with spaces for all else, so that each offset, line and column is the document's.
  std::string program_text() const;
  // As `intern`, for that text.
  void read_program(Program& program, std::string_view file, const KindClues& clues) const;
  // The document whose program is `edited`. Raises `edit-outside-block` if there is none.
  std::string with_program(std::string_view edited, std::string_view file) const;

 private:
  std::string text_;
  std::vector<Block> blocks_;
};

bool has_markdown_extension(std::string_view name);

}  // namespace hopstage::literate
